# The thesis's tables, on any study:  asd-vam compare docs/thesis-grid.yaml --study STUDY --out thesis
# A subgroup whose column the study lacks is listed as not run. The run can be stopped and resumed.
subgroups:
  I:
  II: not missing(age_years) and age_years >= 4
  III: missing(cars) or cars >= 36
  IV: missing(iq) or iq >= 80
settings: {protocol: thesis}
grid:
# The forest on each feature set, with and without scaling.
- features: [thesis28, thesis34, thesis26, thesis32, semantic]
  min_max_scaling: [false, true]
# The other learners, with and without a selector.
- features: thesis34
  learner: [network, svm]
  selector: [none, relieff, genetic]
# The same features with people held out.
- features: thesis34
  protocol: default

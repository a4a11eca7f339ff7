# asd-vam compare benchmarks/children-grid.yaml --study smi-children
subgroups:
  everyone:
  aged 4 and over: age_years >= 4
  under 8: age_years < 8
  aged 8 and over: age_years >= 8
  CARS 30 and over: "ASD: cars >= 30"
  CARS 36 and over: "ASD: cars >= 36"
settings: {learner: observed, repeats: 3}

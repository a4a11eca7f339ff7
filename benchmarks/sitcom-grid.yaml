# asd-vam compare benchmarks/sitcom-grid.yaml --study sitcom-adults
grid:
  features: [default, thesis28, thesis34, thesis26, thesis32, semantic]
  learner: [forest, network, svm]
importance: false

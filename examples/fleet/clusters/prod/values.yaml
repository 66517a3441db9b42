# What only prod gets. `promote dev prod` adds its pins here.
commonLabels:
  stage: prod

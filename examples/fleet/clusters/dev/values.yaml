# What only dev gets. `update --cluster dev` adds its pins here.
commonLabels:
  stage: dev

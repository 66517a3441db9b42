# A namespace that the release makes, with a group for all namespaces.
operatorGroups:
  - name: ci-created
    createNamespace: true
    keepNamespace: false  # ct gives each release a new name, which could not adopt a namespace that was kept
    namespaceAnnotations:
      example.com/owner: platform
    namespaceLabels:
      team: platform
operators:
  - name: demo
    channel: stable
    source: ci-catalog
    sourceNamespace: olm
    installPlanApproval: Manual
    csv: demo.v1.1.0
    namespace: ci-created

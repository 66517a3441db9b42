# The release brings a catalog.
catalogSources:
  - name: pinned
    image: registry.test/index@sha256:0000000000000000000000000000000000000000000000000000000000000000
operatorGroups:
  - targetOwnNamespace: true
operators:
  - name: demo
    channel: stable
    source: ci-catalog
    sourceNamespace: olm
    installPlanApproval: Manual
    csv: demo.v1.1.0

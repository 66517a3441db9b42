# The release brings a catalog. Its image never starts, which would stop OLM in the operator's namespace.
catalogSources:
  - name: pinned
    namespace: default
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

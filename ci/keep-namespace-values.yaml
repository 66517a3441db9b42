# A namespace that goes with the release.
operatorGroups:
  - name: ci-disposable
    createNamespace: true
    keepNamespace: false
operators:
  - name: demo
    channel: stable
    source: ci-catalog
    sourceNamespace: olm
    installPlanApproval: Manual
    csv: demo.v1.1.0
    namespace: ci-disposable

# The Jobs run in another namespace than the operator. The release makes it here; usually it exists already.
jobNamespace: ci-jobs
operatorGroups:
  - targetOwnNamespace: true
  - name: ci-jobs
    createNamespace: true
    keepNamespace: false
    targetOwnNamespace: true
operators:
  - name: demo
    channel: stable
    source: ci-catalog
    sourceNamespace: olm
    installPlanApproval: Manual
    csv: demo.v1.1.0

# No test hook, although hooks are on.
helmTest: false
operatorGroups:
  - targetOwnNamespace: true
operators:
  - name: demo
    channel: stable
    source: ci-catalog
    sourceNamespace: olm
    installPlanApproval: Manual
    csv: demo.v1.1.0

# An approver that may pass over versions when OLM has no upgrade to the pin.
operatorGroups:
  - targetOwnNamespace: true
operators:
  - name: demo
    channel: stable
    source: ci-catalog
    sourceNamespace: olm
    installPlanApproval: Manual
    csv: demo.v1.1.0
    holdAtPin: true
    allowReinstall: true

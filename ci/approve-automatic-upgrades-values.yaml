# An Automatic operator gets an approver, for when a Manual neighbour makes its InstallPlans wait.
operatorGroups:
  - targetOwnNamespace: true
operators:
  - name: demo
    channel: stable
    source: ci-catalog
    sourceNamespace: olm
    installPlanApproval: Automatic
    approveAutomaticUpgrades: true

# kubectl knows no hooks. Ordinary Jobs get a new name whenever they must run again.
preset: recommended
approveManualInstallPlanViaHook: false

operatorGroups:
  - name: cert-manager
    createNamespace: true
operators:
  - name: cert-manager
    channel: stable
    source: operatorhubio-catalog
    sourceNamespace: olm
    csv: cert-manager.v1.16.5

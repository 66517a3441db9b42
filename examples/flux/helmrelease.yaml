# One pinned operator, from a copy of the chart in your own Git repository.
apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata:
  name: cluster
  namespace: flux-system
spec:
  interval: 5m
  url: https://git.example.com/platform/cluster.git
  ref:
    branch: main
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: operators
  namespace: flux-system
spec:
  interval: 30m
  # Longer than each Job's deadline plus startupGraceSeconds (5m), so that the Job can say why it failed.
  timeout: 16m
  chart:
    spec:
      chart: ./charts/operators-installer
      sourceRef:
        kind: GitRepository
        name: cluster
  # Try again with an upgrade. Remediation would uninstall or roll back, and neither undoes what OLM has installed.
  install:
    strategy:
      name: RetryOnFailure
  upgrade:
    strategy:
      name: RetryOnFailure
  driftDetection:
    mode: enabled
  values:
    preset: recommended
    operatorGroups:
      - name: cert-manager
        createNamespace: true
    operators:
      - name: cert-manager
        namespace: cert-manager
        channel: stable
        source: operatorhubio-catalog
        sourceNamespace: olm
        csv: cert-manager.v1.16.5
    operatorDefaults:
      installPlanApproverActiveDeadlineSeconds: 10m
      installPlanVerifierActiveDeadlineSeconds: 10m

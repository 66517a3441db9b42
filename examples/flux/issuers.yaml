# The operator's custom resources, in a release that starts once the operator runs.
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: issuers
  namespace: flux-system
spec:
  interval: 30m
  dependsOn:
    - name: operators
  targetNamespace: cert-manager
  chart:
    spec:
      chart: ./examples/flux/issuers
      sourceRef:
        kind: GitRepository
        name: cluster

apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: operators
  namespace: openshift-gitops
spec:
  project: default
  destination:
    server: https://kubernetes.default.svc
    namespace: openshift-gitops
  source:
    repoURL: https://git.example.com/platform/fleet.git
    targetRevision: main
    path: charts/operators-installer
    helm:
      valueFiles:
        - /common.yaml
        - /clusters/prod/values.yaml
  syncPolicy:
    automated:
      prune: true
    retry:
      limit: 5

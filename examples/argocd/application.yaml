# One pinned operator, from a copy of the chart in your own Git repository.
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: operators
  namespace: argocd  # on OpenShift GitOps: openshift-gitops
spec:
  project: default
  destination:
    server: https://kubernetes.default.svc
    namespace: cert-manager
  source:
    repoURL: https://git.example.com/platform/cluster.git
    targetRevision: main
    path: charts/operators-installer
    helm:
      values: |
        preset: recommended
        operatorGroups:
          - name: cert-manager
            createNamespace: true
            # Lets the default instance of OpenShift GitOps create Jobs there. Other instances ignore it.
            namespaceLabels:
              argocd.argoproj.io/managed-by: openshift-gitops
        operators:
          - name: cert-manager
            channel: stable
            source: operatorhubio-catalog
            sourceNamespace: olm
            csv: cert-manager.v1.16.5
  syncPolicy:
    automated:
      # With hooks off, this removes the Jobs of earlier pins.
      prune: true
    # The built-in check fails a sync on a fault that passes by itself, such as a catalog that is starting.
    retry:
      limit: 5
      backoff:
        duration: 10s
        factor: 2
        maxDuration: 3m

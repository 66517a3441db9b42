# For the default instance of OpenShift GitOps, with no further permission:
# one operator in a namespace of its own, and one in openshift-operators. Take channels and pins from your catalog.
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
    repoURL: https://git.example.com/platform/cluster.git
    targetRevision: main
    path: charts/operators-installer
    helm:
      values: |
        preset: recommended
        # That instance may create Jobs and ServiceAccounts only in namespaces that it manages, such as its own.
        jobNamespace: openshift-gitops
        # openshift-operators has its OperatorGroup already.
        operatorGroups:
          - name: cert-manager-operator
            createNamespace: true
            targetOwnNamespace: true
        operators:
          - name: openshift-cert-manager-operator
            namespace: cert-manager-operator
            channel: stable-v1
            csv: cert-manager-operator.v1.16.1
          - name: devworkspace-operator
            namespace: openshift-operators
            channel: fast
            csv: devworkspace-operator.v0.35.1
        operatorDefaults:
          source: redhat-operators
          sourceNamespace: openshift-marketplace
  syncPolicy:
    automated:
      prune: true
    retry:
      limit: 5
      backoff:
        duration: 10s
        factor: 2
        maxDuration: 3m

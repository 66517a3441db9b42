# OpenShift Data Foundation with all its children, as docs/guides/child-operators.md explains. Give Helm --timeout 26m.
preset: recommended
operatorDefaults:
  namespace: openshift-storage
  source: redhat-operators
  sourceNamespace: openshift-marketplace
  installPlanApproverActiveDeadlineSeconds: 20m
  installPlanVerifierActiveDeadlineSeconds: 20m

operators:
  - name: odf-operator
    channel: stable-4.18
    csv: odf-operator.v4.18.3-rhodf
    # Deleting this Subscription removes the storage operators.
    annotations:
      helm.sh/resource-policy: keep
      argocd.argoproj.io/sync-options: Prune=false,Delete=false
  - name: odf-dependencies
    createSubscription: false
    csv: odf-dependencies.v4.18.3-rhodf

operatorGroups:
  - name: openshift-storage
    targetOwnNamespace: true
    annotations:
      helm.sh/resource-policy: keep
      argocd.argoproj.io/sync-options: Prune=false,Delete=false

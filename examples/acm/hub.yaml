apiVersion: operator.open-cluster-management.io/v1
kind: MultiClusterHub
metadata:
  name: multiclusterhub
  namespace: open-cluster-management
  annotations:
    # Keep startingCSV equal to the pin in engine-values.yaml. Without a source, ACM picks a catalog itself.
    installer.open-cluster-management.io/mce-subscription-spec: >-
      {"channel": "stable-2.8", "installPlanApproval": "Manual", "startingCSV": "multicluster-engine.v2.8.2",
      "source": "redhat-operators", "sourceNamespace": "openshift-marketplace"}
    argocd.argoproj.io/sync-options: SkipDryRunOnMissingResource=true
spec: {}

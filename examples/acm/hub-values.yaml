# Advanced Cluster Management itself, as docs/acm.md explains. Give Helm --timeout 26m.
# These are maps, so that Argo CD can merge this file with engine-values.yaml.
operatorDefaults:
  source: redhat-operators
  sourceNamespace: openshift-marketplace
  holdAtPin: true
  automaticIntermediateManualUpgrades: true
  installPlanApproverWaitLoopInsideJob: true
  installPlanApproverActiveDeadlineSeconds: 20m
  installPlanVerifierWaitLoopInsideJob: true
  installPlanVerifierActiveDeadlineSeconds: 20m

operators:
  hub:
    name: advanced-cluster-management
    namespace: open-cluster-management
    installPlanApproval: Manual
    channel: release-2.13
    csv: advanced-cluster-management.v2.13.3

operatorGroups:
  hub:
    name: open-cluster-management
    createNamespace: true
    targetOwnNamespace: true
  engine:
    name: multicluster-engine
    createNamespace: true
    targetOwnNamespace: true

# Advanced Cluster Management itself, as docs/guides/child-operators.md explains. Give Helm --timeout 26m.
# These are maps, so that Argo CD can merge this file with engine-values.yaml.
preset: recommended
operatorDefaults:
  source: redhat-operators
  sourceNamespace: openshift-marketplace
  installPlanApproverActiveDeadlineSeconds: 20m
  installPlanVerifierActiveDeadlineSeconds: 20m

operators:
  hub:
    name: advanced-cluster-management
    namespace: open-cluster-management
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

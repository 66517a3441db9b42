# What every cluster gets, unless its own values say otherwise. Take channels and pins from your catalog.
preset: recommended
jobNamespace: openshift-gitops

operatorDefaults:
  source: redhat-operators
  sourceNamespace: openshift-marketplace

operatorGroups:
  cert-manager:
    name: cert-manager-operator
    createNamespace: true
    targetOwnNamespace: true

# A map, so that a cluster can override one key of one operator.
operators:
  cert-manager:
    name: openshift-cert-manager-operator
    namespace: cert-manager-operator
    channel: stable-v1
    csv: cert-manager-operator.v1.15.0

# The engine, whose Subscription ACM creates once hub.yaml is applied. Give Helm --timeout 26m.
preset: recommended
operatorDefaults:
  source: redhat-operators
  sourceNamespace: openshift-marketplace
  installPlanApproverActiveDeadlineSeconds: 20m
  installPlanVerifierActiveDeadlineSeconds: 20m

operators:
  engine:
    name: multicluster-engine
    namespace: multicluster-engine
    createSubscription: false
    csv: multicluster-engine.v2.8.2
    annotations:
      argocd.argoproj.io/sync-wave: "1"

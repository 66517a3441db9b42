# Every key is described in values.schema.json, and an unknown one is refused.

# The operators, as a list or as a map with free keys. Helm merges maps across values files, and replaces lists.
operators:
#   - name: cert-manager              # the package, and the Subscription's name
#     namespace: cert-manager         # default: the release's
#     channel: stable                 # quote one that looks like a number: "4.10"
#     source: operatorhubio-catalog
#     sourceNamespace: olm
#     installPlanApproval: Manual     # Automatic gets no Jobs, and drifts
#     csv: cert-manager.v1.16.5       # the pin

# Any key of an operator, set once for all. An operator's own value replaces it, also when that is false or 0.
operatorDefaults:
#   installPlanApproverWaitLoopInsideJob: true    # wait in one pod, so that a slow cluster leaves no failed ones
#   installPlanVerifierWaitLoopInsideJob: true
#   automaticIntermediateManualUpgrades: true     # pass through the versions before the pin
#   holdAtPin: true                               # for operators that share a namespace

# OLM needs exactly one OperatorGroup in an operator's namespace. A list, or a map with free keys.
operatorGroups:
#   - name: cert-manager              # of the group and of its namespace; default: the release's namespace
#     createNamespace: true           # that namespace, and all in it, then goes with the release
#     targetOwnNamespace: false       # with no targets at all, the group covers every namespace

# true: the Jobs and their permissions are hooks, which Helm and Argo CD run on each install and upgrade.
# false: they are ordinary resources, for kustomize and `kubectl apply`. They get no TTL, since a GitOps tool
# would create a removed Job again.
approveManualInstallPlanViaHook: true

# Any image with Python 3.9 or newer: the code arrives in a ConfigMap, and nothing is downloaded.
installPlanApproverAndVerifyJobsImage: registry.access.redhat.com/ubi9/python-312-minimal:9.7
# Only for the project's own image, which holds the code. No ConfigMap is rendered then.
codeFromImage: false
# One Secret's name, in each operator's namespace.
installPlanApproverAndVerifyJobsImagePullSecret:
installPlanApproverAndVerifyJobsTolerations: []
installPlanApproverAndVerifyJobsExtraEnv: []

imagePullPolicy: IfNotPresent
resources:
  requests:
    cpu: 50m
    memory: 64Mi
  # No CPU limit: throttling would only slow the start.
  limits:
    memory: 256Mi
nodeSelector: {}
affinity: {}
priorityClassName: ""
podLabels: {}
podAnnotations: {}

# These pass the `restricted` Pod Security level. There is no UID, because OpenShift assigns one.
# Elsewhere, add runAsUser if your image runs as root.
podSecurityContext:
  runAsNonRoot: true
  seccompProfile:
    type: RuntimeDefault
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop:
      - ALL

# Labels for everything that the chart renders.
commonLabels:
nameOverride: ""
fullnameOverride: ""

# Every key is described in values.schema.json, and an unknown one is refused.

# recommended: every operator is Manual, is held at its pin, and gets there through any versions between, with Jobs
# that wait in one pod. operatorDefaults, and then an operator's own keys, replace any of that.
preset:

# The operators, as a list or as a map with free keys. Helm merges maps across values files, and replaces lists.
operators:
#   - name: cert-manager              # the package, and the Subscription's name
#     namespace: cert-manager         # default: the release's
#     channel: stable                 # quote one that looks like a number: "4.10"
#     source: operatorhubio-catalog
#     sourceNamespace: olm
#     installPlanApproval: Manual     # the preset's; Automatic is not pinned
#     csv: cert-manager.v1.16.5       # the pin
#     state: present                  # absent removes the operator, and leaves its CRDs

# Any key of an operator, set once for all. An operator's own value replaces it, also when that is false or 0.
operatorDefaults:
#   source: redhat-operators
#   sourceNamespace: openshift-marketplace

# OLM needs exactly one OperatorGroup in an operator's namespace. A list, or a map with free keys.
operatorGroups:
#   - name: cert-manager              # of the group and of its namespace; default: the release's namespace
#     createNamespace: true           # it outlives the release, unless keepNamespace is false
#     targetOwnNamespace: false       # with no targets at all, the group covers every namespace

# Catalogs of your own. An index image that is pinned by digest never drops a pin. A list, or a map with free keys.
catalogSources:
#   - name: pinned-catalog
#     namespace: olm                  # default: the release's
#     image: registry.example.com/index@sha256:...

# A cron expression, such as "*/15 * * * *": a CronJob then looks for drift, and reports it on the Subscriptions.
checkSchedule:
# Such as Europe/Berlin. Unset: that of the cluster's controller manager.
checkTimeZone:
# Whether `helm test` looks for drift. Unset: with hooks on. kustomize would apply the test as an ordinary Job.
helmTest:

# true: the Jobs and their permissions are hooks, which Helm and Argo CD run on each install and upgrade.
# false: they are ordinary resources, for kustomize and `kubectl apply`. They get no TTL, since a GitOps tool
# would create a removed Job again.
approveManualInstallPlanViaHook: true

# Unset: each operator's namespace has its own approver and verifier. Set: the whole release shares them, in this
# namespace, which must exist. That is quicker for many namespaces, but whoever can start a pod there can borrow the
# Jobs' rights in all of them.
jobNamespace:

# Any image with Python 3.9 or newer: the code arrives in ConfigMaps, and nothing is downloaded.
installPlanApproverAndVerifyJobsImage: registry.access.redhat.com/ubi9/python-312-minimal:9.7
# Only for the project's own image, which holds the code. No ConfigMap is rendered then.
codeFromImage: false
# One Secret's name, in each namespace that has Jobs.
installPlanApproverAndVerifyJobsImagePullSecret:
installPlanApproverAndVerifyJobsTolerations: []
installPlanApproverAndVerifyJobsExtraEnv: []

imagePullPolicy: IfNotPresent
resources:
  requests:
    cpu: 50m
    memory: 64Mi
  # A quota on limits admits no pod without them. Python uses one core at a time, so a whole one is never throttled.
  # A limit that is below its request is raised to it.
  limits:
    cpu: "1"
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

# The least that installs, upgrades, rolls back and uninstalls the chart with Helm 3 or 4 and default values.
# Bind it with a RoleBinding in the release's namespace, in each operator's, and in jobNamespace:
#   kubectl create rolebinding installer --clusterrole operators-installer --user USER --namespace NAMESPACE
# additions.yaml has what some values need on top.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: operators-installer
rules:
  # Helm's record of the release. Only the release's namespace needs it.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, list, create, update, delete]

  # What the chart renders. Helm watches it until it is ready, or gone.
  - apiGroups: [operators.coreos.com]
    resources: [subscriptions, operatorgroups]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [batch]
    resources: [jobs]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [roles, rolebindings]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [""]
    resources: [serviceaccounts, configmaps]
    verbs: [get, list, watch, create, patch, delete]

  # For the chart to find a guard that an Automatic operator has left.
  - apiGroups: [operators.coreos.com]
    resources: [clusterserviceversions]
    verbs: [get]

  # For Helm to print a failed Job's log.
  - apiGroups: [""]
    resources: [pods]
    verbs: [list]
  - apiGroups: [""]
    resources: [pods/log]
    verbs: [get]

  # What else the Jobs' Roles grant: Kubernetes lets nobody grant more than they hold.
  - apiGroups: [operators.coreos.com]
    resources: [installplans, clusterserviceversions]
    verbs: [list, watch]
  - apiGroups: [apps]
    resources: [deployments]
    verbs: [list, watch]
  - apiGroups: [packages.operators.coreos.com]
    resources: [packagemanifests]
    verbs: [list]
  - apiGroups: [operators.coreos.com]
    resources: [installplans, subscriptions/status]
    verbs: [patch]
  - apiGroups: [""]
    resources: [events]
    verbs: [create]
  # To narrow it, add resourceNames: [PACKAGE-pin-guard] for each operator.
  # allowDowngrade, allowReinstall, deleteCSVOnUninstall and `state: absent` need it as it is.
  - apiGroups: [operators.coreos.com]
    resources: [clusterserviceversions]
    verbs: [delete]
  # Not needed with selfRepair: false, unless holdAtPin, allowDowngrade or allowReinstall is on.
  - apiGroups: [operators.coreos.com]
    resources: [installplans]
    verbs: [delete]

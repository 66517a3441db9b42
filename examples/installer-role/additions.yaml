# For holdAtPin. Bind it beside operators-installer, in the namespaces of the held operators.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: operators-installer-hold-at-pin
rules:
  - apiGroups: [operators.coreos.com]
    resources: [clusterserviceversions]
    verbs: [create, patch]
---
# For allowDowngrade and allowReinstall. Bind it in the namespaces of those operators.
# Whoever can write an InstallPlan's status can have OLM create anything: see docs/reference/permissions.md.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: operators-installer-handover
rules:
  - apiGroups: [operators.coreos.com]
    resources: [clusterserviceversions, clusterserviceversions/status, installplans/status]
    verbs: [patch]
  - apiGroups: [operators.coreos.com]
    resources: [operatorconditions]
    verbs: [list]
---
# For approveManualInstallPlanViaHook: false, which renders an empty Secret beside the Jobs.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: operators-installer-no-hooks
rules:
  - apiGroups: [""]
    resources: [secrets]
    verbs: [watch, patch]
---
# For createNamespace. A namespace that does not exist yet can hold no RoleBinding,
# so this role and all the others then need a ClusterRoleBinding.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: operators-installer-create-namespace
rules:
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [get, list, watch, create, patch, delete]
---
# For checkSchedule.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: operators-installer-check-schedule
rules:
  - apiGroups: [batch]
    resources: [cronjobs]
    verbs: [get, list, watch, create, patch, delete]
---
# For catalogSources. Bind it in the catalogs' namespaces.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: operators-installer-catalog-sources
rules:
  - apiGroups: [operators.coreos.com]
    resources: [catalogsources]
    verbs: [get, list, watch, create, patch, delete]

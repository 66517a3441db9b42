{{/* These take a dict of root, job, namespace and annotations. */}}

{{- define "operators-installer.permissionMetadata" -}}
metadata:
  name: {{ .job.account }}
  namespace: {{ toJson .namespace }}
  labels:
    {{- get .root.resolved.labels .job.role | nindent 4 }}
  annotations:
    {{- .annotations | nindent 4 }}
{{- end -}}

{{- define "operators-installer.account" -}}
apiVersion: v1
kind: ServiceAccount
{{ include "operators-installer.permissionMetadata" . }}
{{- end -}}

{{- define "operators-installer.binding" -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
{{ include "operators-installer.permissionMetadata" . }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: {{ .job.account }}
subjects:
  - kind: ServiceAccount
    name: {{ .job.account }}
    namespace: {{ toJson .job.namespace }}
{{- end -}}

{{/* What one Job may do in one namespace: only what its operators there need, by name where Kubernetes allows that. */}}
{{- define "operators-installer.role" -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
{{ include "operators-installer.permissionMetadata" . }}
rules:
{{- with get .job.served .namespace }}
  {{- if has $.job.role (list "remover" "uninstall") }}
    {{- include "operators-installer.removeRules" . | nindent 2 }}
  {{- else }}
    {{- include "operators-installer.watchAndReportRules" . | nindent 2 }}
  {{- end }}
  {{- if not (or $.root.resolved.runs.namespace (eq $.job.role "uninstall")) }}
    {{- include "operators-installer.runsRule" $.root | nindent 2 }}
  {{- end }}
  {{- if eq $.job.role "approver" }}
    {{- include "operators-installer.approveRules" (dict "served" . "all" (get $.root.resolved.operatorsIn $.namespace)) | nindent 2 }}
  {{- end }}
{{- end }}
{{- if and .job.needsOwnJob (eq .namespace .job.namespace) }}
  {{- /* To know its last attempt, or a remover its release's marks. The uninstall also notes there what is left to remove. */}}
  - apiGroups: [batch]
    resources: [jobs]
    resourceNames: [{{ .job.name }}]
    verbs: [get{{ if eq .job.role "uninstall" }}, patch{{ end }}]
{{- end }}
{{- if and .job.syncJobs (eq .namespace .job.namespace) }}
  {{- /* To tell a sync from drift. */}}
  - apiGroups: [batch]
    resources: [jobs{{ if eq .job.role "check" }}, cronjobs{{ end }}]
    resourceNames: {{ append .job.syncJobs .job.name | toJson }}
    verbs: [get]
{{- end }}
{{- end -}}

{{/* Takes the root. */}}
{{- define "operators-installer.runsRule" -}}
- apiGroups: [""]
  resources: [configmaps]
  resourceNames: [{{ .resolved.runs.name }}]
  verbs: [get]
{{- end -}}

{{/* Takes the operators that the Job serves in the namespace. */}}
{{- define "operators-installer.watchAndReportRules" -}}
- apiGroups: [operators.coreos.com]
  resources: [subscriptions, installplans, clusterserviceversions]
  verbs: [list, watch]
- apiGroups: [apps]
  resources: [deployments]
  verbs: [list, watch]
- apiGroups: [operators.coreos.com]
  resources: [operatorgroups]
  verbs: [list]
- apiGroups: [packages.operators.coreos.com]
  resources: [packagemanifests]
  verbs: [list]
{{- $foreign := false }}
{{- $handsOver := false }}
{{- range . }}
  {{- $foreign = or $foreign .foreign }}
  {{- $handsOver = or $handsOver (and .pinned (or .allowDowngrade .allowReinstall)) }}
{{- end }}
{{- if $handsOver }}
- apiGroups: [operators.coreos.com]
  resources: [operatorconditions]
  verbs: [list]
{{- end }}
{{- /* For annotations and the Pinned condition. A foreign Subscription may have any name. */}}
- apiGroups: [operators.coreos.com]
  resources: [subscriptions, subscriptions/status]
  {{- if not $foreign }}
  resourceNames:
    {{- range . }}
    - {{ toJson .subscriptionName }}
    {{- end }}
  {{- end }}
  verbs: [patch]
- apiGroups: [""]
  resources: [events]
  verbs: [create]
{{- end -}}

{{/* Takes a dict of two lists of the namespace's operators: served, and all of the release. */}}
{{- define "operators-installer.approveRules" -}}
{{- $replans := false -}}
{{- $handovers := list -}}
{{- $holds := false -}}
{{- range .served -}}
  {{- if and .pinned (or .allowDowngrade .allowReinstall) -}}
    {{- $handovers = append $handovers (printf "%s-handover" .name) -}}
  {{- end -}}
  {{- $replans = or $replans .selfRepair .holdAtPin $handovers -}}
  {{- $holds = or $holds .holdAtPin -}}
{{- end -}}
- apiGroups: [operators.coreos.com]
  resources: [installplans]
  verbs: [patch{{ if $replans }}, delete{{ end }}]
{{- /* Even with holdAtPin off, since switching it off must remove the guard. */}}
- apiGroups: [operators.coreos.com]
  resources: [clusterserviceversions]
  {{- if not $handovers }}
  resourceNames:
    {{- range .served }}
    - {{ include "operators-installer.guardName" .name | toJson }}
    {{- end }}
  {{- end }}
  verbs: [delete]
{{- with $handovers }}
{{- /* Kubernetes cannot limit `create` to a name, and the names of CSVs and plans are not known here. */}}
- apiGroups: [operators.coreos.com]
  resources: [subscriptions]
  verbs: [create]
- apiGroups: [operators.coreos.com]
  resources: [subscriptions]
  resourceNames: {{ toJson . }}
  verbs: [delete]
- apiGroups: [operators.coreos.com]
  resources: [subscriptions/status]
  resourceNames: {{ toJson . }}
  verbs: [patch]
- apiGroups: [operators.coreos.com]
  resources: [clusterserviceversions, clusterserviceversions/status, installplans/status]
  verbs: [patch]
{{- end }}
{{- if $holds }}
- apiGroups: [operators.coreos.com]
  resources: [clusterserviceversions]
  verbs: [create]
- apiGroups: [operators.coreos.com]
  resources: [clusterserviceversions]
  resourceNames:
    {{- range .all }}
    {{- if .holdAtPin }}
    - {{ include "operators-installer.guardName" .name | toJson }}
    {{- end }}
    {{- end }}
  verbs: [patch]
{{- end }}
{{- end -}}

{{/* Takes the operators to remove. The Subscription that OLM has made for a child may have any name. */}}
{{- define "operators-installer.removeRules" -}}
{{- $names := list -}}
{{- $foreign := false -}}
{{- range . -}}
  {{- $names = append $names .subscriptionName -}}
  {{- $foreign = or $foreign .foreign -}}
{{- end -}}
- apiGroups: [operators.coreos.com]
  resources: [subscriptions, installplans, clusterserviceversions]
  verbs: [list, watch]
- apiGroups: [operators.coreos.com]
  resources: [subscriptions]
  {{- if not $foreign }}
  resourceNames: {{ toJson $names }}
  {{- end }}
  verbs: [delete]
- apiGroups: [operators.coreos.com]
  resources: [clusterserviceversions]
  verbs: [delete]
{{- end -}}

{{/* What one Job may do: only what its values need, by name where Kubernetes allows that. */}}
{{- define "operators-installer.rules" -}}
{{- $operator := .operator -}}
{{- $job := include "operators-installer.jobName" . -}}
{{- if eq .role "uninstall" -}}
- apiGroups: [operators.coreos.com]
  resources: [subscriptions, clusterserviceversions]
  verbs: [list, watch]
- apiGroups: [operators.coreos.com]
  resources: [subscriptions]
  resourceNames: [{{ toJson $operator.name }}]
  verbs: [delete]
- apiGroups: [operators.coreos.com]
  resources: [clusterserviceversions]
  verbs: [delete]
{{- /* It notes on its own Job what is left to remove. */}}
- apiGroups: [batch]
  resources: [jobs]
  resourceNames: [{{ $job }}]
  verbs: [get, patch]
{{- else -}}
- apiGroups: [operators.coreos.com]
  resources: [subscriptions, installplans, clusterserviceversions]
  verbs: [list, watch]
- apiGroups: [operators.coreos.com]
  resources: [operatorgroups]
  verbs: [list]
- apiGroups: [packages.operators.coreos.com]
  resources: [packagemanifests]
  verbs: [list]
{{- /* For annotations and the Pinned condition. */}}
- apiGroups: [operators.coreos.com]
  resources: [subscriptions, subscriptions/status]
  resourceNames: [{{ toJson $operator.name }}]
  verbs: [patch]
- apiGroups: [""]
  resources: [events]
  verbs: [create]
{{- if not (include "operators-installer.budget" . | fromJson).loop }}
{{- /* To know its last attempt. */}}
- apiGroups: [batch]
  resources: [jobs]
  resourceNames: [{{ $job }}]
  verbs: [get]
{{- end }}
{{- end }}

{{- if eq .role "approver" }}
- apiGroups: [operators.coreos.com]
  resources: [installplans]
  verbs: [patch{{ if or $operator.selfRepair $operator.holdAtPin $operator.allowDowngrade }}, delete{{ end }}]
{{- /* Even with holdAtPin off, since switching it off must remove the guard. */}}
- apiGroups: [operators.coreos.com]
  resources: [clusterserviceversions]
  {{- if not $operator.allowDowngrade }}
  resourceNames: [{{ include "operators-installer.guardName" $operator.name | toJson }}]
  {{- end }}
  verbs: [delete]
{{- if $operator.holdAtPin }}
- apiGroups: [operators.coreos.com]
  resources: [clusterserviceversions]
  verbs: [create]
- apiGroups: [operators.coreos.com]
  resources: [clusterserviceversions]
  resourceNames:
    {{- range prepend $operator.siblings $operator.name }}
    - {{ include "operators-installer.guardName" . | toJson }}
    {{- end }}
  verbs: [patch]
{{- end }}
{{- end }}
{{- end -}}

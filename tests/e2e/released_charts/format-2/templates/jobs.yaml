{{- include "operators-installer.resolve" . }}
{{- range concat .resolved.syncJobs .resolved.uninstallJobs .resolved.testJobs .resolved.unmarkJobs }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ .name }}
  namespace: {{ toJson .namespace }}
  labels:
    {{- get $.resolved.labels .role | nindent 4 }}
  annotations:
    {{- $lifecycle := dict "root" $ "event" .event "wave" .wave "weight" .weight "keep" (has .event (list "sync" "test")) }}
    {{- include "operators-installer.lifecycle" $lifecycle | nindent 4 }}
    {{- /* Flux's controller panics on this annotation. Only the helm program has a GitCommit; Helm as a library has none. */}}
    {{- if and (or (ne .event "sync") $.resolved.hooks) $.Capabilities.HelmVersion.GitCommit }}
    helm.sh/hook-output-log-policy: hook-failed{{ if has .event (list "uninstall" "test") }},hook-succeeded{{ end }}
    {{- end }}
spec:
  {{- include "operators-installer.jobSpec" (dict "root" $ "job" .) | nindent 2 }}
{{- end }}
{{- /* Argo CD does not wait for a sync's last wave unless that has hooks, so this empty object follows the verifiers. */}}
{{- if not .resolved.hooks }}
{{- with .resolved.lastJob }}
---
apiVersion: v1
kind: Secret
metadata:
  name: {{ include "operators-installer.name" (list $ "operators" "last-wave" $.Template.BasePath) }}
  namespace: {{ toJson .namespace }}
  labels:
    {{- $.resolved.labels.common | nindent 4 }}
  annotations:
    argocd.argoproj.io/sync-wave: {{ add1 .wave | quote }}
{{- end }}
{{- end }}

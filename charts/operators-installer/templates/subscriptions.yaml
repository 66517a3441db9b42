{{- include "operators-installer.resolve" . }}
{{- range .resolved.operators }}
{{- if not .foreign }}
{{- $ours := include "operators-installer.keepIfFound" (list $ (lookup "operators.coreos.com/v1alpha1" "Subscription" .namespace .subscriptionName)) | fromJson }}
{{- $_ := set $ours "argocd.argoproj.io/sync-wave" .wave }}
{{- if ne .subscriptionName .name }}
  {{- /* Whoever reads it must know it by its package, as its guard is named after that. */}}
  {{- $_ := set $ours "operators-installer/package" .name }}
{{- end }}
{{- if .run }}
  {{- $_ := set $ours "operators-installer/run" .run }}
  {{- /* Each sync runs hooks again, so it starts clean. An ordinary Job does not run again, so its refusal stands. */}}
  {{- if $.resolved.hooks }}
    {{- $_ := set $ours "operators-installer/refused" "" }}
  {{- end }}
{{- end }}
{{- if .pinned }}
  {{- /* For the approvers of other releases in this namespace, and for the command line. */}}
  {{- range $name, $text := .rules }}
    {{- $_ := set $ours (print "operators-installer/" $name) $text }}
  {{- end }}
{{- else if .approves }}
  {{- $_ := set $ours "operators-installer/approves" .approves }}
{{- end }}
---
apiVersion: operators.coreos.com/v1alpha1
kind: Subscription
metadata:
  name: {{ toJson .subscriptionName }}
  namespace: {{ toJson .namespace }}
  labels:
    {{- include "operators-installer.labels" (list $ .labels) | nindent 4 }}
  annotations:
    {{- include "operators-installer.textMap" (list .annotations $ours) | nindent 4 }}
spec:
  {{- omit .spec "startingCSV" | toYaml | nindent 2 }}
  {{- /* Last, as Helm trims the end of a document, and with it the end of a text of several lines. */}}
  startingCSV: {{ toJson .csv }}
{{- end }}
{{- end }}

{{- include "operators-installer.resolve" . }}
{{- range .resolved.operatorGroups }}
{{- $keep := include "operators-installer.keepIfFound" (list $ (lookup "operators.coreos.com/v1" "OperatorGroup" .namespace .name)) | fromJson }}
---
apiVersion: operators.coreos.com/v1
kind: OperatorGroup
metadata:
  labels:
    {{- $.resolved.labels.common | nindent 4 }}
  annotations:
    {{- include "operators-installer.textMap" (list (dict "argocd.argoproj.io/sync-wave" "-50") .annotations $keep) | nindent 4 }}
  {{- /* Last, as Helm trims the end of a document, and with it the end of a text of several lines. */}}
  name: {{ toJson .name }}
  namespace: {{ toJson .namespace }}
{{- if or .targets .upgradeStrategy }}
spec:
  {{- with .targets }}
  targetNamespaces:
    {{- toYaml . | nindent 4 }}
  {{- end }}
  {{- with .upgradeStrategy }}
  upgradeStrategy: {{ . }}
  {{- end }}
{{- end }}
{{- end }}

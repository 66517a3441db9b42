{{- include "operators-installer.resolve" . }}
{{- range .resolved.operatorGroups }}
---
apiVersion: operators.coreos.com/v1
kind: OperatorGroup
metadata:
  labels:
    {{- $.resolved.labels.common | nindent 4 }}
  annotations:
    {{- include "operators-installer.textMap" (list (dict "argocd.argoproj.io/sync-wave" "-50") .annotations) | nindent 4 }}
  {{- /* Last, as Helm trims the end of a document, and with it the end of a text of several lines. */}}
  name: {{ toJson .name }}
  namespace: {{ toJson .name }}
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

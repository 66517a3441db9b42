{{- include "operators-installer.resolve" . }}
{{- range .resolved.operatorGroups }}
{{- if .createNamespace }}
---
apiVersion: v1
kind: Namespace
metadata:
  name: {{ toJson .name }}
  labels:
    {{- include "operators-installer.labels" (list $ .namespaceLabels) | nindent 4 }}
  annotations:
    argocd.argoproj.io/sync-wave: "-60"
{{- end }}
{{- end }}

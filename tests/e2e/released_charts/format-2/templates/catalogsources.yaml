{{- include "operators-installer.resolve" . }}
{{- range .resolved.catalogSources }}
---
apiVersion: operators.coreos.com/v1alpha1
kind: CatalogSource
metadata:
  name: {{ toJson .name }}
  namespace: {{ toJson .namespace }}
  labels:
    {{- include "operators-installer.labels" (list $ .labels) | nindent 4 }}
  annotations:
    {{- include "operators-installer.textMap" (list (dict "argocd.argoproj.io/sync-wave" "-55") .annotations) | nindent 4 }}
spec:
  {{- with omit .spec "sourceType" }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
  {{- /* Last, as Helm trims the end of a document, and with it the end of a text of several lines. */}}
  sourceType: {{ .spec.sourceType }}
{{- end }}

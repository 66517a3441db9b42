{{- include "operators-installer.resolve" . }}
{{- range .resolved.catalogSources }}
{{- $keep := include "operators-installer.keepIfFound" (list $ (lookup "operators.coreos.com/v1alpha1" "CatalogSource" .namespace .name)) | fromJson }}
---
apiVersion: operators.coreos.com/v1alpha1
kind: CatalogSource
metadata:
  name: {{ toJson .name }}
  namespace: {{ toJson .namespace }}
  labels:
    {{- include "operators-installer.labels" (list $ .labels) | nindent 4 }}
  annotations:
    {{- include "operators-installer.textMap" (list (dict "argocd.argoproj.io/sync-wave" "-55") .annotations $keep) | nindent 4 }}
spec:
  {{- with omit .spec "sourceType" }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
  {{- /* Last, as Helm trims the end of a document, and with it the end of a text of several lines. */}}
  sourceType: {{ .spec.sourceType }}
{{- end }}

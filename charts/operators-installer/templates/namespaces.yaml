{{- include "operators-installer.resolve" . }}
{{- range .resolved.operatorGroups }}
{{- if .createNamespace }}
{{- $own := .namespaceAnnotations | default dict }}
{{- $keep := dict }}
{{- if eq (toString .keepNamespace) "false" }}
  {{- $keep = include "operators-installer.keepIfFound" (list $ (lookup "v1" "Namespace" "" .namespace)) | fromJson }}
{{- else }}
  {{- $_ := set $keep "helm.sh/resource-policy" "keep" }}
  {{- /* Argo CD's options are lists, which keep the user's entries. */}}
  {{- range $key, $options := dict "argocd.argoproj.io/sync-options" "Prune=false,Delete=false" "argocd.argoproj.io/compare-options" "IgnoreExtraneous" }}
    {{- $entries := printf "%s,%s" $options (include "operators-installer.text" (get $own $key)) | nospace | splitList "," }}
    {{- $_ := set $keep $key ($entries | compact | uniq | join ",") }}
  {{- end }}
{{- end }}
---
apiVersion: v1
kind: Namespace
metadata:
  labels:
    {{- include "operators-installer.labels" (list $ .namespaceLabels) | nindent 4 }}
  annotations:
    {{- include "operators-installer.textMap" (list (dict "argocd.argoproj.io/sync-wave" "-60") $own $keep) | nindent 4 }}
  {{- /* Last, as Helm trims the end of a document, and with it the end of a text of several lines. */}}
  name: {{ toJson .namespace }}
{{- end }}
{{- end }}

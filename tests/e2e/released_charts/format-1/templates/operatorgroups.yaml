{{- range include "operators-installer.groups" . | fromJsonArray }}
{{- $targets := list }}
{{- range concat (ternary (list .name) list (not (not .targetOwnNamespace))) (.otherTargetNamespaces | default list) }}
  {{- $targets = append $targets (include "operators-installer.text" .) }}
{{- end }}
{{- $targets = $targets | compact | uniq }}
---
apiVersion: operators.coreos.com/v1
kind: OperatorGroup
metadata:
  labels:
    {{- include "operators-installer.labels" (list $) | nindent 4 }}
  annotations:
    {{- include "operators-installer.textMap" (list (dict "argocd.argoproj.io/sync-wave" "-50") .annotations) | fromJson | toYaml | nindent 4 }}
  {{- /* Last, as Helm trims the end of a document, and with it the end of a text of several lines. */}}
  name: {{ toJson .name }}
  namespace: {{ toJson .name }}
{{- if or $targets .upgradeStrategy }}
spec:
  {{- with $targets }}
  targetNamespaces:
    {{- toYaml . | nindent 4 }}
  {{- end }}
  {{- with .upgradeStrategy }}
  upgradeStrategy: {{ . }}
  {{- end }}
{{- end }}
{{- end }}

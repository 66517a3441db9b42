{{- if not .Values.codeFromImage }}
{{- $uses := dict }}
{{- range include "operators-installer.operators" . | fromJsonArray }}
  {{- if or .manual .deleteCSVOnUninstall }}
    {{- $use := get $uses .namespace | default (dict "root" $ "wave" -45 "name" .codeName) }}
    {{- $_ := set $use "sync" (or $use.sync .manual) }}
    {{- $_ := set $use "uninstall" (or $use.uninstall .deleteCSVOnUninstall) }}
    {{- $_ := set $uses .namespace $use }}
  {{- end }}
{{- end }}
{{- $code := .Files.Get "files/job-code.yaml" | fromYaml }}
{{- if not $code.parts }}
  {{- fail "files/job-code.yaml is missing from the chart: copy the whole chart folder." }}
{{- end }}
{{- $order := until (len $code.parts) }}
{{- range $namespace, $use := $uses }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $use.name }}
  namespace: {{ toJson $namespace }}
  labels:
    {{- include "operators-installer.labels" (list $) | nindent 4 }}
  annotations:
    {{- include "operators-installer.lifecycle" $use | nindent 4 }}
data:
  {{- toYaml (dict "operators_installer.py" $code.loader) | nindent 2 }}
binaryData:
  {{- /*
  Helm gzips the release, and gzip sees only 32 KiB back, which is less than one copy of the code.
  Starting each copy one part further on brings all parts but one within reach of the copy before.
  */}}
  {{- range $order }}
  code.bz2.{{ . }}: {{ index $code.parts . }}
  {{- end }}
  {{- $order = append (rest $order) (first $order) }}
{{- end }}
{{- end }}

{{- include "operators-installer.resolve" . }}
{{- /*
Helm gzips the release, and gzip sees only 32 KiB back. A part is smaller than that, and all its copies come
side by side, so each further copy costs little. Under Helm 3 the copies in a List are aliases, which cost
next to nothing. Helm 4 cuts a List up for a post-renderer, as under Flux, and that would break them.
*/}}
{{- $mayAlias := hasPrefix "v3." .Capabilities.HelmVersion.Version }}
{{- range $index, $part := .resolved.code.parts }}
{{- $key := printf "code.bz2.%02d" $index }}
{{- range $jobs := compact (list $.resolved.syncJobs $.resolved.uninstallJobs $.resolved.testJobs $.resolved.checkJobs) }}
{{- $event := (first $jobs).event }}
{{- $annotations := include "operators-installer.supportLifecycle" (dict "root" $ "event" $event) }}
{{- $namespaces := dict }}
{{- range $jobs }}
  {{- $_ := set $namespaces .namespace true }}
{{- end }}
{{- if and (gt (len $namespaces) 1) (include "operators-installer.usesLists" (list $ $jobs)) }}
---
apiVersion: v1
kind: List
metadata:
  name: {{ get $part $event }}
  annotations:
    {{- $annotations | nindent 4 }}
items:
  {{- range $place, $namespace := keys $namespaces | sortAlpha }}
  - apiVersion: v1
    kind: ConfigMap
    metadata:
      name: {{ get $part $event }}
      namespace: {{ toJson $namespace }}
      labels:
        {{- $.resolved.labels.common | nindent 8 }}
      annotations:
        {{- $annotations | nindent 8 }}
    binaryData:
      {{ $key }}: {{ if not $mayAlias }}{{ $part.data }}{{ else if $place }}*code{{ else }}&code {{ $part.data }}{{ end }}
  {{- end }}
{{- else }}
{{- range $namespace, $_ := $namespaces }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ get $part $event }}
  namespace: {{ toJson $namespace }}
  labels:
    {{- $.resolved.labels.common | nindent 4 }}
  annotations:
    {{- $annotations | nindent 4 }}
binaryData:
  {{ $key }}: {{ $part.data }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}

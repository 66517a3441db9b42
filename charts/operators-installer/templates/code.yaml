{{- include "operators-installer.resolve" . }}
{{- $copies := dict }}
{{- range concat .resolved.syncJobs .resolved.uninstallJobs .resolved.testJobs .resolved.checkJobs }}
  {{- $_ := set $copies (printf "%s/%s" .event .namespace) (pick . "event" "namespace") }}
{{- end }}
{{- /*
Helm gzips the release, and gzip sees only 32 KiB back. A part is smaller than that, and all its copies come
side by side, so each further copy costs next to nothing.
*/}}
{{- range $index, $part := .resolved.code.parts }}
{{- range $copies }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ get $part .event }}
  namespace: {{ toJson .namespace }}
  labels:
    {{- $.resolved.labels.common | nindent 4 }}
  annotations:
    {{- include "operators-installer.supportLifecycle" (dict "root" $ "event" .event) | nindent 4 }}
binaryData:
  code.bz2.{{ printf "%02d" $index }}: {{ $part.data }}
{{- end }}
{{- end }}

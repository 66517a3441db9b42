{{- include "operators-installer.resolve" . }}
{{- $uses := dict }}
{{- range concat .resolved.syncJobs .resolved.uninstallJobs }}
  {{- $_ := set $uses .namespace (merge (get $uses .namespace | default dict) (pick . "sync" "uninstall")) }}
{{- end }}
{{- /*
Helm gzips the release, and gzip sees only 32 KiB back. A part is smaller than that, and all its copies come
side by side, so each further copy costs next to nothing.
*/}}
{{- range $index, $configMap := .resolved.code.configMaps }}
{{- range $namespace, $use := $uses }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $configMap.name }}
  namespace: {{ toJson $namespace }}
  labels:
    {{- $.resolved.labels.common | nindent 4 }}
  annotations:
    {{- include "operators-installer.supportLifecycle" (dict "root" $ "sync" $use.sync "uninstall" $use.uninstall) | nindent 4 }}
{{- if eq $index 0 }}
data:
  operators_installer.py: |
    {{- trim $.resolved.code.loader | nindent 4 }}
{{- end }}
binaryData:
  code.bz2.{{ printf "%02d" $index }}: {{ $configMap.part }}
{{- end }}
{{- end }}

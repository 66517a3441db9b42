{{- include "operators-installer.resolve" . }}
{{- $home := .resolved.runs.namespace }}
{{- $lists := ternary dict (dict $home list) (empty $home) }}
{{- range concat .resolved.operators .resolved.absent }}
  {{- include "operators-installer.addTo" (list $lists ($home | default .namespace) .) }}
{{- end }}
{{- range $namespace, $operators := $lists }}
{{- $runs := dict }}
{{- range $operators }}
  {{- $_ := set $runs (.run | default "") true }}
{{- end }}
---
apiVersion: v1
kind: ConfigMap
{{ include "operators-installer.runsMetadata" (list $ $namespace) }}
data:
  {{- /* One key, since Helm 3 leaves the keys that only a failed revision had. */}}
  runs: {{ keys $runs | compact | sortAlpha | join " " | toJson }}
{{- end }}

{{- /* In an operator's namespace, each Job's own Role lets it read the list. */}}
{{- $readers := concat .resolved.syncJobs .resolved.testJobs .resolved.checkJobs }}
{{- if and $home $readers }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
{{ include "operators-installer.runsMetadata" (list $ $home) }}
rules:
  {{- include "operators-installer.runsRule" $ | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
{{ include "operators-installer.runsMetadata" (list $ $home) }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: {{ .resolved.runs.name }}
subjects:
  {{- range $readers }}
  - {kind: ServiceAccount, name: {{ .account }}, namespace: {{ toJson .namespace }}}
  {{- end }}
{{- end }}

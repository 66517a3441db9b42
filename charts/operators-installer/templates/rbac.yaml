{{- include "operators-installer.resolve" . }}
{{- range $jobs := compact (list .resolved.syncJobs .resolved.uninstallJobs .resolved.testJobs .resolved.checkJobs) }}
{{- $first := first $jobs }}
{{- $annotations := include "operators-installer.supportLifecycle" (dict "root" $ "event" $first.event) }}

{{- /* Each account gets a Role and a binding wherever it has work, and beside its Job if it reads Jobs. */}}
{{- $accounts := list }}
{{- $grants := list }}
{{- range $job := $jobs }}
  {{- $places := keys .served }}
  {{- if and (or .needsOwnJob .syncJobs) (not (hasKey .served .namespace)) }}
    {{- $places = append $places .namespace }}
  {{- end }}
  {{- $accounts = append $accounts (dict "root" $ "job" $job "annotations" $annotations "namespace" .namespace) }}
  {{- range sortAlpha $places }}
    {{- $grants = append $grants (dict "root" $ "job" $job "annotations" $annotations "namespace" .) }}
  {{- end }}
{{- end }}

{{- if include "operators-installer.usesLists" (list $ $jobs) }}
{{- /* Helm creates neighbours of one kind side by side. */}}
---
apiVersion: v1
kind: List
metadata:
  name: {{ include "operators-installer.name" (list $ "operators" "permissions" $.Template.BasePath $first.role) }}
  annotations:
    {{- $annotations | nindent 4 }}
items:
  {{- range $accounts }}
  - {{ include "operators-installer.account" . | indent 4 | trim }}
  {{- end }}
  {{- range $grants }}
  - {{ include "operators-installer.role" . | indent 4 | trim }}
  {{- end }}
  {{- range $grants }}
  - {{ include "operators-installer.binding" . | indent 4 | trim }}
  {{- end }}
{{- else }}
{{- range $accounts }}
---
{{ include "operators-installer.account" . }}
{{- end }}
{{- range $grants }}
---
{{ include "operators-installer.role" . }}
---
{{ include "operators-installer.binding" . }}
{{- end }}
{{- end }}
{{- end }}

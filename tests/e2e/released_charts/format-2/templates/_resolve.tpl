{{/*
Checks the values, and works out all that the manifests need. Takes the root, and leaves the result in its `resolved`.
A chart's templates share one root, so only the first call does the work. Each copy of a subchart has its own.
*/}}
{{- define "operators-installer.resolve" -}}
{{- if not (hasKey . "resolved") -}}
  {{- /* A null removes the default of values.yaml, and must not switch the hooks off. */ -}}
  {{- $_ := set . "resolved" (dict
    "hooks" (ne (toString .Values.approveManualInstallPlanViaHook) "false")
    "jobNamespace" (include "operators-installer.text" .Values.jobNamespace)) -}}
  {{- include "operators-installer.resolveLabels" . -}}
  {{- include "operators-installer.resolveOperatorGroups" . -}}
  {{- include "operators-installer.resolveCatalogSources" . -}}
  {{- include "operators-installer.resolveOperators" . -}}
  {{- include "operators-installer.resolveCode" . -}}
  {{- include "operators-installer.resolvePods" . -}}
  {{- include "operators-installer.resolveJobs" . -}}
  {{- include "operators-installer.resolveWeights" . -}}
  {{- include "operators-installer.resolveDriftJobs" . -}}
{{- end -}}
{{- end -}}

{{/* Appends to one list in a dict of lists. Takes (list dict key item). */}}
{{- define "operators-installer.addTo" -}}
{{- $lists := index . 0 -}}
{{- $key := index . 1 -}}
{{- $_ := set $lists $key (append (get $lists $key | default list) (index . 2)) -}}
{{- end -}}

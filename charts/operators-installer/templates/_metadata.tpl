{{/* Sets `labels` and `podLabels`: the YAML for each role, and `labels.common` for what has no role. */}}
{{- define "operators-installer.resolveLabels" -}}
{{- $labels := dict "common" (include "operators-installer.labels" (list .)) -}}
{{- $podLabels := dict -}}
{{- range $role := list "approver" "verifier" "remover" "uninstall" "test" "check" "unmark" -}}
  {{- $component := dict "app.kubernetes.io/component" $role -}}
  {{- $_ := set $labels $role (include "operators-installer.labels" (list $ $component)) -}}
  {{- $_ := set $podLabels $role (include "operators-installer.labels" (list $ $.Values.podLabels $component)) -}}
{{- end -}}
{{- $_ := set .resolved "labels" $labels -}}
{{- $_ := set .resolved "podLabels" $podLabels -}}
{{- end -}}

{{/* Takes (list root moreLabels...). */}}
{{- define "operators-installer.labels" -}}
{{- $root := first . -}}
{{- $standard := dict
  "helm.sh/chart" (printf "%s-%s" $root.Chart.Name $root.Chart.Version | replace "+" "_" | trunc 63 | trimAll "-_.")
  "app.kubernetes.io/name" ($root.Values.nameOverride | default $root.Chart.Name | trunc 63 | trimAll "-_.")
  "app.kubernetes.io/instance" $root.Release.Name
  "app.kubernetes.io/version" ($root.Chart.AppVersion | replace "+" "_")
  "app.kubernetes.io/managed-by" $root.Release.Service -}}
{{- $common := list $standard $root.Values.commonLabels ($root.Values.global | default dict).commonLabels -}}
{{- include "operators-installer.textMap" (concat $common (rest .)) -}}
{{- end -}}

{{/*
Takes (list root stem suffix identity...), and gives at most 63 characters, as a Job's name becomes a label.
A CronJob's has at most 52.
The hash keeps releases apart, and keeps a hook from meeting an ordinary resource of the same name.
*/}}
{{- define "operators-installer.name" -}}
{{- $root := index . 0 -}}
{{- $stem := list $root.Values.fullnameOverride (index . 1) | compact | join "-" | lower -}}
{{- $stem = regexReplaceAll "[^a-z0-9]+" $stem "-" | trunc (ternary 35 40 (eq (index . 2) "check")) | trimAll "-" -}}
{{- $identity := list $root.Release.Name $root.Release.Namespace $root.resolved.hooks (rest .) -}}
{{- printf "%s-%s-%s" $stem (index . 2) (include "operators-installer.hash" $identity) -}}
{{- end -}}

{{/* The approver derives the same name, in olm/names.py. */}}
{{- define "operators-installer.guardName" -}}
{{- if gt (len .) 53 -}}
{{- printf "%s-%s-pin-guard" (trunc 44 . | trimAll ".-") (sha256sum . | trunc 8) -}}
{{- else -}}
{{- printf "%s-pin-guard" . -}}
{{- end -}}
{{- end -}}

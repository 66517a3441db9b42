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
{{- include "operators-installer.textMap" (concat $common (rest .)) | fromJson | toYaml -}}
{{- end -}}

{{/*
Takes (list root stem suffix identity), and gives at most 63 characters, as a Job's name becomes a label.
The hash keeps releases apart, and keeps a hook from meeting an ordinary resource of the same name.
*/}}
{{- define "operators-installer.name" -}}
{{- $root := index . 0 -}}
{{- $stem := list $root.Values.fullnameOverride (index . 1) | compact | join "-" | lower -}}
{{- $stem = regexReplaceAll "[^a-z0-9]+" $stem "-" | trunc 40 | trimAll "-" -}}
{{- $identity := list $root.Release.Name $root.Release.Namespace (not (not (include "operators-installer.hooks" $root))) (rest .) -}}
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

{{/* Not empty when the Jobs are hooks. A null removes the default of values.yaml, and must not switch them off. */}}
{{- define "operators-installer.hooks" -}}
{{- if ne (toString .Values.approveManualInstallPlanViaHook) "false" }}true{{ end -}}
{{- end -}}

{{/*
When a Job, or something that it needs, is created. Takes a dict of
  root; wave, and weight if that differs; sync and uninstall, for the Jobs that it serves; keep, for a Job's log.
Helm's weights are below 0, so that a parent chart's hooks find the operators running.
*/}}
{{- define "operators-installer.lifecycle" -}}
{{- $annotations := dict -}}
{{- $events := list -}}
{{- if .sync -}}
  {{- $_ := set $annotations "argocd.argoproj.io/sync-wave" (toString .wave) -}}
  {{- if include "operators-installer.hooks" .root -}}
    {{- $events = list "post-install" "post-upgrade" "post-rollback" -}}
    {{- /* Not PostSync: a first install is Progressing until it is approved, so that phase would never come. */ -}}
    {{- $_ := set $annotations "argocd.argoproj.io/hook" "Sync" -}}
    {{- $_ := set $annotations "argocd.argoproj.io/hook-delete-policy" "BeforeHookCreation,HookSucceeded" -}}
  {{- end -}}
{{- end -}}
{{- if and .uninstall (or $events (not .sync)) -}}
  {{- $events = append $events "pre-delete" -}}
{{- end -}}
{{- if $events -}}
  {{- $_ := set $annotations "helm.sh/hook" (join "," $events) -}}
  {{- $_ := set $annotations "helm.sh/hook-weight" (toString (.weight | default .wave)) -}}
  {{- $_ := set $annotations "helm.sh/hook-delete-policy" (ternary "before-hook-creation" "before-hook-creation,hook-succeeded" (not (not .keep))) -}}
{{- end -}}
{{- toYaml $annotations -}}
{{- end -}}

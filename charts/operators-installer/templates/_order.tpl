{{/*
Gives each approver and verifier its `weight`, so that Helm runs them in Argo CD's order. A weight is the wave, lowered
as far as it takes to end below 0: a parent chart's hooks then find the operators running.
Sets `supportWeight`, for the permissions and the code, and `lastJob`.
*/}}
{{- define "operators-installer.resolveWeights" -}}
{{- $steps := dict -}}
{{- range .resolved.syncJobs -}}
  {{- /*
  Helm runs one hook at a time. Within a wave, verifiers go first, since they end an earlier wave. Then come the approvers
  that make guards, which another copy of this chart in the release may need.
  */ -}}
  {{- $turn := 3 -}}
  {{- $_ := set . "weight" .wave -}}
  {{- if eq .role "verifier" -}}
    {{- $turn = 1 -}}
  {{- else if .holds -}}
    {{- $turn = 2 -}}
    {{- $_ := set . "weight" (sub .wave 1) -}}
  {{- end -}}
  {{- /* Helm sorts only text. No wave is below -45. */ -}}
  {{- include "operators-installer.addTo" (list $steps (printf "%020d/%d" (add .wave 45) $turn) .) -}}
{{- end -}}

{{- $next := 0 -}}
{{- range $step := keys $steps | sortAlpha | reverse -}}
  {{- $jobs := get $steps $step -}}
  {{- $next = min (first $jobs).weight (sub $next 1) -}}
  {{- range $jobs -}}
    {{- $_ := set . "weight" $next -}}
  {{- end -}}
  {{- if not $.resolved.lastJob -}}
    {{- $_ := set $.resolved "lastJob" (first $jobs) -}}
  {{- end -}}
{{- end -}}
{{- $_ := set .resolved "supportWeight" (min -45 (sub $next 1)) -}}
{{- end -}}

{{/*
The annotations that say when a Job, or something that it needs, is created and removed. Takes a dict of
  root, wave and weight; sync and uninstall, for the Jobs that it serves; keep, for a Job's log.
*/}}
{{- define "operators-installer.lifecycle" -}}
{{- $annotations := dict -}}
{{- $events := list -}}
{{- if .sync -}}
  {{- $_ := set $annotations "argocd.argoproj.io/sync-wave" (toString .wave) -}}
  {{- if .root.resolved.hooks -}}
    {{- $events = list "post-install" "post-upgrade" "post-rollback" -}}
    {{- /* Not PostSync: a first install is Progressing until it is approved, so that phase would never come. */ -}}
    {{- $_ := set $annotations "argocd.argoproj.io/hook" "Sync" -}}
    {{- $_ := set $annotations "argocd.argoproj.io/hook-delete-policy" "BeforeHookCreation,HookSucceeded" -}}
  {{- end -}}
{{- end -}}
{{- /* What an ordinary Job needs is an ordinary resource, and is still there at the uninstall. */ -}}
{{- if and .uninstall (or $events (not .sync)) -}}
  {{- $events = append $events "pre-delete" -}}
{{- end -}}
{{- if $events -}}
  {{- $_ := set $annotations "helm.sh/hook" (join "," $events) -}}
  {{- $_ := set $annotations "helm.sh/hook-weight" (toString .weight) -}}
  {{- $_ := set $annotations "helm.sh/hook-delete-policy" (ternary "before-hook-creation,hook-succeeded" "before-hook-creation" (not .keep)) -}}
{{- end -}}
{{- toYaml $annotations -}}
{{- end -}}

{{/* The same for the permissions and the code. Takes a dict of root, sync and uninstall. */}}
{{- define "operators-installer.supportLifecycle" -}}
{{- include "operators-installer.lifecycle" (dict "root" .root "sync" .sync "uninstall" .uninstall "wave" -45 "weight" .root.resolved.supportWeight) -}}
{{- end -}}

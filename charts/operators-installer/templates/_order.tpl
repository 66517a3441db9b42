{{/*
Gives each Job of a sync its `weight`, so that Helm runs them in Argo CD's order. A weight is the wave, lowered
as far as it takes to end below 0: a parent chart's hooks then find the operators running.
Sets `supportWeight`, for the permissions and the code, and `lastJob`.
*/}}
{{- define "operators-installer.resolveWeights" -}}
{{- $steps := dict -}}
{{- range .resolved.syncJobs -}}
  {{- /*
  Helm runs one hook at a time. Within a wave, verifiers go first, since they end an earlier wave. Of each role, Jobs
  that wait for Subscriptions which another operator creates go last. Approvers that make guards go first, as another
  copy of this chart in the release may need those.
  */ -}}
  {{- $shift := 0 -}}
  {{- if .onlyForeign -}}
    {{- $shift = 1 -}}
  {{- else if and .holds (eq .role "approver") -}}
    {{- $shift = -1 -}}
  {{- end -}}
  {{- $_ := set . "weight" (add .wave $shift) -}}
  {{- $turn := add (get (dict "remover" 0 "verifier" 1 "approver" 4) .role) $shift -}}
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
  root, event, wave and weight; keep, for a Job's log.
*/}}
{{- define "operators-installer.lifecycle" -}}
{{- $annotations := dict -}}
{{- $helmEvents := "" -}}
{{- if eq .event "uninstall" -}}
  {{- $helmEvents = "pre-delete" -}}
{{- else if eq .event "test" -}}
  {{- $helmEvents = "test" -}}
{{- else -}}
  {{- $_ := set $annotations "argocd.argoproj.io/sync-wave" (toString .wave) -}}
  {{- if and .root.resolved.hooks (ne .event "check") -}}
    {{- /* Only Argo CD needs `unmark`. Helm takes what has no event for an ordinary resource, so it gets a rare one. */ -}}
    {{- $helmEvents = ternary "post-rollback" "post-install,post-upgrade,post-rollback" (eq .event "unmark") -}}
    {{- /* Not PostSync: a first install is Progressing until it is approved, so that phase would never come. */ -}}
    {{- $_ := set $annotations "argocd.argoproj.io/hook" "Sync" -}}
    {{- /* To Argo CD, HookFailed means that the sync failed. Helm's hook-failed would mean this very resource. */ -}}
    {{- $_ := set $annotations "argocd.argoproj.io/hook-delete-policy" (print "BeforeHookCreation,HookSucceeded" (ternary ",HookFailed" "" (not .keep))) -}}
  {{- end -}}
{{- end -}}
{{- if $helmEvents -}}
  {{- $_ := set $annotations "helm.sh/hook" $helmEvents -}}
  {{- $_ := set $annotations "helm.sh/hook-weight" (toString .weight) -}}
  {{- $_ := set $annotations "helm.sh/hook-delete-policy" (ternary "before-hook-creation,hook-succeeded" "before-hook-creation" (not .keep)) -}}
{{- end -}}
{{- toYaml $annotations -}}
{{- end -}}

{{/* The same for the permissions and the code. Takes a dict of root and event. */}}
{{- define "operators-installer.supportLifecycle" -}}
{{- include "operators-installer.lifecycle" (dict "root" .root "event" .event "wave" -45 "weight" .root.resolved.supportWeight) -}}
{{- end -}}

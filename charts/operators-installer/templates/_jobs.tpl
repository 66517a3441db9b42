{{/*
Sets `syncJobs`, the approvers and verifiers, and `uninstallJobs`. Each Manual operator gets its Jobs' `run`. A Job has:
  role, name, namespace, account      the account's name is also that of its Roles and bindings
  served                              its operators, by namespace
  backoffLimit, deadline              a deadline of 0 is none
  needsOwnJob                         whether its pod reads the Job
  event, wave, weight                 when it runs; the event is sync or uninstall
*/}}
{{- define "operators-installer.resolveJobs" -}}
{{- $_ := set .resolved "syncJobs" list -}}
{{- $_ := set .resolved "uninstallJobs" list -}}
{{- $teams := dict -}}
{{- range $operator := .resolved.operators -}}
  {{- $_ := set . "jobNamespace" ($.resolved.jobNamespace | default .namespace) -}}
  {{- if .manual -}}
    {{- /* The operators of one team share an approver and a verifier. */ -}}
    {{- $_ := set . "team" (printf "%s/%d" .jobNamespace (atoi .wave)) -}}
    {{- include "operators-installer.addTo" (list $teams .team $operator) -}}
  {{- end -}}
  {{- if .deleteCSVOnUninstall -}}
    {{- include "operators-installer.addUninstallJob" (list $ $operator) -}}
  {{- end -}}
{{- end -}}
{{- range $operators := $teams -}}
  {{- include "operators-installer.addSyncJobs" (list $ $operators) -}}
{{- end -}}
{{- end -}}

{{/* The approver and the verifier of one team. Takes (list root operators). */}}
{{- define "operators-installer.addSyncJobs" -}}
{{- $root := first . -}}
{{- $operators := last . -}}
{{- $first := first $operators -}}
{{- $served := dict -}}
{{- $holds := false -}}
{{- range $operators -}}
  {{- include "operators-installer.addTo" (list $served .namespace .) -}}
  {{- $holds = or $holds .holdAtPin -}}
{{- end -}}

{{- $jobs := list -}}
{{- range $role, $wave := dict "approver" (atoi $first.wave) "verifier" (max -10 (add1 (atoi $first.wave))) -}}
  {{- /* A hook keeps its name whoever joins it, so that the next revision replaces it even while it runs. */ -}}
  {{- $account := include "operators-installer.name" (list $root "operators" $role $root.Template.BasePath $first.team) -}}
  {{- if and (eq (len $operators) 1) (not $root.resolved.jobNamespace) -}}
    {{- $account = include "operators-installer.name" (list $root $first.name $role) -}}
  {{- end -}}
  {{- $job := dict
    "role" $role "name" $account "namespace" $first.jobNamespace "account" $account
    "team" $first.team "served" $served "holds" $holds "event" "sync" "wave" $wave "run" "" -}}
  {{- include "operators-installer.addWidestLimits" (list $job $operators) -}}
  {{- $jobs = append $jobs $job -}}
{{- end -}}

{{- $run := include "operators-installer.run" (dict "root" $root "jobs" $jobs "operators" $operators) -}}
{{- range concat $jobs $operators -}}
  {{- $_ := set . "run" $run -}}
{{- end -}}
{{- if not $root.resolved.hooks -}}
  {{- range $jobs -}}
    {{- $_ := set . "name" (regexReplaceAll "[0-9a-f]+$" .account $run) -}}
  {{- end -}}
{{- end -}}
{{- $_ := set $root.resolved "syncJobs" (concat $root.resolved.syncJobs $jobs) -}}
{{- end -}}

{{/* Takes (list job operators). */}}
{{- define "operators-installer.addWidestLimits" -}}
{{- $job := first . -}}
{{- $backoffLimit := 0 -}}
{{- $deadline := 0 -}}
{{- $endless := false -}}
{{- range last . -}}
  {{- $budget := get .budgets $job.role -}}
  {{- $backoffLimit = max $backoffLimit $budget.backoffLimit -}}
  {{- $deadline = max $deadline $budget.deadline -}}
  {{- $endless = or $endless (not $budget.deadline) -}}
  {{- if not $budget.loop -}}
    {{- $_ := set $job "needsOwnJob" true -}}
  {{- end -}}
{{- end -}}
{{- $_ := set $job "backoffLimit" $backoffLimit -}}
{{- $_ := set $job "deadline" (ternary 0 $deadline $endless) -}}
{{- end -}}

{{/* A Job is immutable and runs once, so all that should run it again goes into this hash. Takes root, jobs and operators. */}}
{{- define "operators-installer.run" -}}
{{- $inputs := dict "code" .root.resolved.code.hash -}}
{{- range .operators -}}
  {{- $_ := set $inputs (printf "%s/%s" .namespace .name) (list .rerunToken .spec) -}}
{{- end -}}
{{- range .jobs -}}
  {{- /* A checkout with CRLF must run no Job again. */ -}}
  {{- $_ := set $inputs .role (include "operators-installer.jobSpec" (dict "root" $.root "job" .) | replace "\r" "") -}}
{{- end -}}
{{- include "operators-installer.hash" $inputs -}}
{{- end -}}

{{/* Takes (list root operator). */}}
{{- define "operators-installer.addUninstallJob" -}}
{{- $root := first . -}}
{{- $operator := last . -}}
{{- $name := include "operators-installer.name" (list $root $operator.name "uninstall") -}}
{{- if $root.resolved.jobNamespace -}}
  {{- /* One package may be in two namespaces. */ -}}
  {{- $name = include "operators-installer.name" (list $root $operator.name "uninstall" $operator.namespace) -}}
{{- end -}}
{{- $job := dict
  "role" "uninstall" "name" $name "namespace" $operator.jobNamespace "account" $name
  "served" (dict $operator.namespace (list $operator))
  "backoffLimit" 3 "deadline" 240 "needsOwnJob" true "event" "uninstall" "weight" -40 -}}
{{- $_ := set $root.resolved "uninstallJobs" (append $root.resolved.uninstallJobs $job) -}}
{{- end -}}

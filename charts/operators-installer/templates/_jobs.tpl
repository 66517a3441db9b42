{{/*
Sets `syncJobs`, the removers, approvers and verifiers, and `uninstallJobs`. Each operator that they serve gets their `run`. A Job has:
  role, name, namespace, account      the account's name is also that of its Roles and bindings
  served                              its operators, by namespace
  backoffLimit, deadline              a deadline of 0 is none
  needsOwnJob                         whether its pod reads the Job
  event, wave, weight                 when it runs; the event is sync or uninstall, or one of _drift.tpl
*/}}
{{- define "operators-installer.resolveJobs" -}}
{{- $_ := set .resolved "syncJobs" list -}}
{{- $_ := set .resolved "uninstallJobs" list -}}
{{- $hasPins := dict -}}
{{- range .resolved.operators -}}
  {{- $_ := set $hasPins .namespace (or .pinned (get $hasPins .namespace)) -}}
{{- end -}}
{{- $teams := dict -}}
{{- range $operator := .resolved.operators -}}
  {{- $_ := set . "jobNamespace" ($.resolved.jobNamespace | default .namespace) -}}
  {{- /* Beside a pinned operator, OLM makes an Automatic one's InstallPlans Manual too. */ -}}
  {{- $_ := set . "besidePins" (get $hasPins .namespace) -}}
  {{- if and (not .pinned) (or .approveAutomaticUpgrades .besidePins (include "operators-installer.mayHaveAGuard" .)) -}}
    {{- $_ := set . "approves" (ternary "first-install" "upgrades" (not .approveAutomaticUpgrades)) -}}
  {{- end -}}
  {{- if or .pinned .approves -}}
    {{- /* The operators of one team share an approver, and its pinned ones a verifier. */ -}}
    {{- $_ := set . "team" (printf "%s/%d" .jobNamespace (atoi .wave)) -}}
    {{- include "operators-installer.addTo" (list $teams .team $operator) -}}
  {{- end -}}
  {{- if and .deleteCSVOnUninstall (not .foreign) -}}
    {{- include "operators-installer.addUninstallJob" (list $ $operator) -}}
  {{- end -}}
{{- end -}}
{{- range $operators := $teams -}}
  {{- include "operators-installer.addSyncJobs" (list $ $operators) -}}
{{- end -}}
{{- $absent := dict -}}
{{- range .resolved.absent -}}
  {{- $_ := set . "jobNamespace" ($.resolved.jobNamespace | default .namespace) -}}
  {{- include "operators-installer.addTo" (list $absent .jobNamespace .) -}}
{{- end -}}
{{- range $operators := $absent -}}
  {{- include "operators-installer.addRemover" (list $ $operators) -}}
{{- end -}}
{{- end -}}

{{/*
Not empty if what these Jobs need goes into Lists. Helm stores the release anew for each hook, and a List is one hook.
Argo CD takes a List apart, so its items have the annotations too. Takes (list root jobs).
*/}}
{{- define "operators-installer.usesLists" -}}
{{- $resolved := (first .).resolved -}}
{{- $event := (first (last .)).event -}}
{{- $namespaces := dict -}}
{{- range last . -}}
  {{- $_ := set $namespaces .namespace true -}}
{{- end -}}
{{- $areHooks := ternary $resolved.hooks (ne $event "check") (eq $event "sync") -}}
{{- if and $areHooks (or $resolved.jobNamespace (gt (len $namespaces) 1)) -}}
true
{{- end -}}
{{- end -}}

{{/* Not empty if an Automatic operator may have been held, so that an approver must remove its guard. Takes the operator. */}}
{{- define "operators-installer.mayHaveAGuard" -}}
{{- $guard := include "operators-installer.guardName" .name -}}
{{- if or .mentionsHold (lookup "operators.coreos.com/v1alpha1" "ClusterServiceVersion" .namespace $guard) -}}
true
{{- end -}}
{{- end -}}

{{/* The approver and the verifier of one team. Takes (list root operators). */}}
{{- define "operators-installer.addSyncJobs" -}}
{{- $root := first . -}}
{{- $operators := last . -}}
{{- $first := first $operators -}}
{{- $served := dict "approver" dict "verifier" dict -}}
{{- $pinned := list -}}
{{- $holds := false -}}
{{- $onlyForeign := true -}}
{{- range $operators -}}
  {{- include "operators-installer.addTo" (list $served.approver .namespace .) -}}
  {{- if .pinned -}}
    {{- include "operators-installer.addTo" (list $served.verifier .namespace .) -}}
    {{- $pinned = append $pinned . -}}
    {{- $onlyForeign = and $onlyForeign .foreign -}}
  {{- end -}}
  {{- $holds = or $holds .holdAtPin -}}
{{- end -}}

{{- $waves := dict "approver" (atoi $first.wave) -}}
{{- if $pinned -}}
  {{- $_ := set $waves "verifier" (max -10 (add1 (atoi $first.wave))) -}}
{{- end -}}
{{- $jobs := list -}}
{{- range $role, $wave := $waves -}}
  {{- $job := dict
    "role" $role "namespace" $first.jobNamespace "team" $first.team "served" (get $served $role) "pinned" $pinned
    "holds" $holds "onlyForeign" $onlyForeign "event" "sync" "wave" $wave "run" "" -}}
  {{- include "operators-installer.nameJob" (list $root $job) -}}
  {{- include "operators-installer.addWidestLimits" $job -}}
  {{- $jobs = append $jobs $job -}}
{{- end -}}
{{- include "operators-installer.addRun" (list $root $jobs $operators) -}}
{{- end -}}

{{/* The Job for absent operators. It comes before all Subscriptions' waves, so that no approver meets them. Takes (list root operators). */}}
{{- define "operators-installer.addRemover" -}}
{{- $namespace := (first (last .)).jobNamespace -}}
{{- $job := dict
  "role" "remover" "namespace" $namespace "team" $namespace "served" dict "pinned" list
  "backoffLimit" 3 "deadline" 86400 "needsOwnJob" true "event" "sync" "wave" -44 "run" "" -}}
{{- range last . -}}
  {{- include "operators-installer.addTo" (list $job.served .namespace .) -}}
{{- end -}}
{{- include "operators-installer.nameJob" (list (first .) $job) -}}
{{- include "operators-installer.addRun" (list (first .) (list $job) (last .)) -}}
{{- end -}}

{{/* Gives Jobs and their operators one `run`, and adds the Jobs to `syncJobs`. Takes (list root jobs operators). */}}
{{- define "operators-installer.addRun" -}}
{{- $root := first . -}}
{{- $jobs := index . 1 -}}
{{- $operators := last . -}}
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

{{/* Gives a team's Job its name and its account. Takes (list root job). */}}
{{- define "operators-installer.nameJob" -}}
{{- $root := first . -}}
{{- $job := last . -}}
{{- /* A hook keeps its name whoever joins it, so that the next revision replaces it even while it runs. */ -}}
{{- $name := include "operators-installer.name" (list $root "operators" $job.role $root.Template.BasePath $job.team) -}}
{{- if and (eq (len $job.pinned) 1) (not $root.resolved.jobNamespace) -}}
  {{- $name = include "operators-installer.name" (list $root (first $job.pinned).name $job.role) -}}
{{- end -}}
{{- $_ := set $job "name" $name -}}
{{- $_ := set $job "account" $name -}}
{{- end -}}

{{/* Takes a Job. An Automatic operator only gets the time that the pinned ones leave. */}}
{{- define "operators-installer.addWidestLimits" -}}
{{- $job := . -}}
{{- $backoffLimit := ternary 1 0 (not .pinned) -}}
{{- /* With no deadline set, a day: a Job that has lost its account starts no pod, and would never end. */ -}}
{{- $deadline := ternary 86400 0 (not .pinned) -}}
{{- $endless := false -}}
{{- range .pinned -}}
  {{- $budget := get .budgets $job.role -}}
  {{- $backoffLimit = max $backoffLimit $budget.backoffLimit -}}
  {{- $deadline = max $deadline ($budget.deadline | default 86400) -}}
  {{- $endless = or $endless (and (hasKey $budget.limits "deadline") (not $budget.limits.deadline)) -}}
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
  {{- /* A new index image may be the fix for a run that failed. */ -}}
  {{- with get $.root.resolved.catalogSources (printf "%s/%s" .sourceNamespace .source) -}}
    {{- $_ := set $inputs (printf "catalog %s/%s" .namespace .name) .spec -}}
  {{- end -}}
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

{{/* A Job's arguments. Takes a dict of root and job. */}}
{{- define "operators-installer.arguments" -}}
{{- $root := .root -}}
{{- $job := .job -}}
{{- $flags := dict "transport" (ternary "stdlib" "client" (not $root.Values.codeFromImage)) -}}
{{- with $root.resolved.jobNamespace -}}
  {{- $_ := set $flags "job-namespace" . -}}
{{- end -}}
{{- if and (eq $job.event "sync") $root.Values.checkSchedule $job.pinned -}}
  {{- $_ := set $flags "mark-synced" true -}}
{{- end -}}
{{- with $job.syncJobs -}}
  {{- $_ := set $flags "sync-job" . -}}
{{- end -}}
{{- if eq $job.role "check" -}}
  {{- $_ := set $flags "cron-job" $job.name -}}
{{- end -}}

{{- range $namespace, $served := $job.served -}}
  {{- $operator := first $served -}}
  {{- $neighbours := get $root.resolved.operatorsIn $namespace -}}
  {{- if eq $job.role "uninstall" -}}
    {{- $flags = merge $flags (dict
      "namespace" $namespace
      "subscription" $operator.name
      "release" $root.Release.Name
      "release-namespace" $root.Release.Namespace) -}}
  {{- else if or $root.resolved.jobNamespace (gt (len $neighbours) 1) (not $operator.pinned) -}}
    {{- /* One argument for each namespace, since Linux limits an argument to 128 KiB. */ -}}
    {{- include "operators-installer.addTo" (list $flags "pins" (include "operators-installer.pins" (list $job $neighbours))) -}}
  {{- else -}}
    {{- $budget := get $operator.budgets $job.role | default (dict "flags" dict) -}}
    {{- $flags = merge $flags (dict "run" $job.run) $operator.flags $budget.flags -}}
    {{- if not $budget.loop -}}
      {{- /* The Job's backoffLimit says it. */ -}}
      {{- $_ := unset $flags "retries" -}}
    {{- end -}}
  {{- end -}}
{{- end -}}

- {{ get (dict "approver" "approve" "verifier" "verify" "test" "check") $job.role | default $job.role }}
{{- range $flag, $value := $flags }}
  {{- if kindIs "bool" $value }}
- --{{ $flag }}
  {{- else }}
    {{- range toStrings $value }}
      {{- /* Kubernetes would expand $(NAME). */}}
- {{ printf "--%s=%s" $flag . | replace "$" "$$" | toJson }}
    {{- end }}
  {{- end }}
{{- end }}
{{- end -}}

{{/* All of the release's operators in one namespace, as one Job sees them. Takes (list job operators). */}}
{{- define "operators-installer.pins" -}}
{{- $job := first . -}}
{{- $pins := list -}}
{{- range last . -}}
  {{- $more := dict -}}
  {{- if .pinned -}}
    {{- $budget := get .budgets $job.role | default (dict "flags" dict) -}}
    {{- $more = ternary (merge (dict "run" $job.run) $budget.flags) (dict "other-job" true) (eq .team $job.team) -}}
  {{- else if and (eq $job.role "approver") (eq (toString .team) $job.team) -}}
    {{- $more = dict "approves" .approves "run" $job.run -}}
    {{- if not .selfRepair -}}
      {{- $_ := set $more "no-self-repair" true -}}
    {{- end -}}
  {{- end -}}
  {{- $pins = append $pins (merge $more .flags) -}}
{{- end -}}
{{- toJson $pins -}}
{{- end -}}

{{/* A Job's arguments, which job/arguments.py reads. Takes a dict of root and job. */}}
{{- define "operators-installer.arguments" -}}
{{- $root := .root -}}
{{- $job := .job -}}
{{- $flags := dict
  "job-namespace" $root.resolved.jobNamespace
  "run" $job.run
  "sync-job" $job.syncJobs
  "cron-job" (ternary $job.name "" (eq $job.role "check")) -}}
{{- if $root.Values.codeFromImage -}}
  {{- /* An image of any version looks for these two, to tell whether it fits this chart. */ -}}
  {{- $_ := set $flags "transport" "client" -}}
  {{- $_ := set $flags "chart-version" $root.Chart.AppVersion -}}
{{- end -}}
{{- if has $job.role (list "approver" "remover" "uninstall") -}}
  {{- $_ := set $flags "release" (printf "%s/%s" $root.Release.Namespace $root.Release.Name) -}}
{{- end -}}
{{- if ne $job.role "uninstall" -}}
  {{- $_ := set $flags "runs" $root.resolved.runs.name -}}
  {{- $_ := set $flags "runs-namespace" $root.resolved.runs.namespace -}}
{{- end -}}

- {{ get (dict "approver" "approve" "verifier" "verify" "remover" "remove" "test" "check") $job.role | default $job.role }}
{{- if and (eq $job.event "sync") $root.Values.checkSchedule $job.pinned }}
- --mark-synced
{{- end }}
{{- range $flag, $value := $flags }}
  {{- if $value }}
    {{- range toStrings $value }}
      {{- /* Kubernetes would expand $(NAME). */}}
- {{ printf "--%s=%s" $flag . | replace "$" "$$" | toJson }}
    {{- end }}
  {{- end }}
{{- end }}
{{- /* One for each namespace, since Linux limits an argument to 128 KiB. */}}
{{- range $namespace, $served := $job.served }}
  {{- $operators := ternary $served (get $root.resolved.operatorsIn $namespace) (has $job.role (list "remover" "uninstall")) }}
- {{ include "operators-installer.pins" (list $job $operators) | print "--pins=" | replace "$" "$$" | toJson }}
{{- end }}
{{- end -}}

{{/* Operators of one namespace as one Job sees them, which job/pins.py reads. Takes (list job operators). */}}
{{- define "operators-installer.pins" -}}
{{- $job := first . -}}
{{- $pins := list -}}
{{- range last . -}}
  {{- $isOfTheTeam := eq (toString .team) (toString $job.team) -}}
  {{- $pin := .pin -}}
  {{- if eq $job.role "uninstall" -}}
    {{- $pin = pick .pin "namespace" "subscription" "csv" "automatic" -}}
  {{- else if eq $job.role "remover" -}}
    {{- $pin = merge (dict "automatic" true) (pick .pin "namespace" "subscription" "csv" "foreign") -}}
  {{- else if and $isOfTheTeam .pinned -}}
    {{- with get .budgets $job.role -}}
      {{- $pin = merge (dict) .limits $pin -}}
    {{- end -}}
  {{- else if and $isOfTheTeam (eq $job.role "approver") -}}
    {{- $pin = merge (dict "approves" .approves) (pick .rules "self-repair") .pin -}}
  {{- else -}}
    {{- $pin = merge (dict "other-job" true) .pin -}}
  {{- end -}}
  {{- $pins = append $pins $pin -}}
{{- end -}}
{{- toJson $pins -}}
{{- end -}}

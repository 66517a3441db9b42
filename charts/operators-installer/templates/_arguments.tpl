{{/* A Job's arguments. Takes a dict of root and job. */}}
{{- define "operators-installer.arguments" -}}
{{- $root := .root -}}
{{- $job := .job -}}
{{- $flags := dict "transport" (ternary "stdlib" "client" (not $root.Values.codeFromImage)) -}}
{{- with $root.resolved.jobNamespace -}}
  {{- $_ := set $flags "job-namespace" . -}}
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
  {{- else if or $root.resolved.jobNamespace (gt (len $neighbours) 1) -}}
    {{- /* One argument for each namespace, since Linux limits an argument to 128 KiB. */ -}}
    {{- include "operators-installer.addTo" (list $flags "pins" (include "operators-installer.pins" (list $job $neighbours))) -}}
  {{- else -}}
    {{- $budget := get $operator.budgets $job.role -}}
    {{- $flags = merge $flags (dict "run" $job.run) $operator.flags $budget.flags -}}
    {{- if not $budget.loop -}}
      {{- /* The Job's backoffLimit says it. */ -}}
      {{- $_ := unset $flags "retries" -}}
    {{- end -}}
  {{- end -}}
{{- end -}}

- {{ get (dict "approver" "approve" "verifier" "verify" "uninstall" "uninstall") $job.role }}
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
  {{- if not .manual -}}
    {{- $pins = append $pins .flags -}}
  {{- else if eq .team $job.team -}}
    {{- $pins = append $pins (merge (dict "run" $job.run) .flags (get .budgets $job.role).flags) -}}
  {{- else -}}
    {{- $pins = append $pins (merge (dict "other-job" true) .flags) -}}
  {{- end -}}
{{- end -}}
{{- toJson $pins -}}
{{- end -}}

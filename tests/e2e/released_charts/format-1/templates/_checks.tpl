{{/* What the schema cannot say, or could say only as a regular expression. Each message names the key and the fix. */}}

{{/* The keys of one operator, or of operatorDefaults, as written. Takes a dict of keys and path. */}}
{{- define "operators-installer.checkKeys" -}}
{{- $path := .path -}}
{{- $channel := include "operators-installer.text" .keys.channel -}}
{{- if and (not (kindIs "string" .keys.channel)) (regexMatch "^[0-9]+\\.[0-9]$" $channel) -}}
  {{- fail (printf "%s.channel is the number %s, and YAML reads %s0 as that too. Quote it: channel: \"%s\" or \"%s0\"." $path $channel $channel $channel $channel) -}}
{{- end -}}
{{- range $key, $value := .keys -}}
  {{- /* The Jobs read the same forms, in job/durations.py. */ -}}
  {{- if and (hasSuffix "Seconds" $key) (not (regexMatch "^([0-9]{1,9}|([0-9]{1,5}h)?([0-9]{1,7}m)?([0-9]{1,9}s)?)$" (include "operators-installer.text" $value))) -}}
    {{- fail (printf "%s.%s: %s is not a duration. Give whole seconds, or a form such as 90s or 1h30m." $path $key (toJson $value)) -}}
  {{- end -}}
  {{- if and (hasSuffix "Seconds" $key) (gt (include "operators-installer.seconds" $value | atoi) 999999999) -}}
    {{- fail (printf "%s.%s: %s is more than 999999999 seconds. Give less; a deadline of 0 is no limit." $path $key (toJson $value)) -}}
  {{- end -}}
{{- end -}}
{{- range $key, $value := .keys.annotations -}}
  {{- if hasPrefix "operators-installer/" $key -}}
    {{- fail (printf "%s.annotations: %s belongs to the chart. Remove it, and set the matching value." $path $key) -}}
  {{- end -}}
{{- end -}}
{{- end -}}

{{/* One operator with its defaults, which the schema never sees. Takes a dict of operator, own and path. */}}
{{- define "operators-installer.checkOperator" -}}
{{- $operator := .operator -}}
{{- $path := .path -}}
{{- if not $operator.name -}}
  {{- fail (printf "%s.name is required: give the operator's package." $path) -}}
{{- end -}}
{{- if not $operator.installPlanApproval -}}
  {{- fail (printf "%s.installPlanApproval is required: Manual pins %s, Automatic lets it follow its channel." $path $operator.name) -}}
{{- end -}}
{{- if eq $operator.installPlanApproval "Manual" -}}
  {{- if not $operator.csv -}}
    {{- fail (printf "%s.csv is required with installPlanApproval: Manual. Give the CSV to pin, such as %s.v1.2.3." $path $operator.name) -}}
  {{- end -}}
  {{- if regexMatch "[\\pZ\\pC]" $operator.csv -}}
    {{- fail (printf "%s.csv: %+q has a space or an invisible character, which no CSV's name has. Remove it." (ternary $path "operatorDefaults" (not (not .own.csv))) $operator.csv) -}}
  {{- end -}}
  {{- range $key, $value := pick ($operator.annotations | default dict) "argocd.argoproj.io/sync-wave" -}}
    {{- $wave := include "operators-installer.text" $value -}}
    {{- if or (not (regexMatch "^-?[0-9]+$" $wave)) (le (atoi $wave) -45) -}}
      {{- fail (printf "%s.annotations: %s must be a whole number above -45, the wave of the Jobs' permissions." (ternary $path "operatorDefaults" (not (not $.own.annotations))) $key) -}}
    {{- end -}}
  {{- end -}}
{{- else if .own.holdAtPin -}}
  {{- fail (printf "%s.holdAtPin needs installPlanApproval: Manual, as an Automatic operator has no Job to remove its guard. Switch it off one release before going Automatic." $path) -}}
{{- end -}}
{{- end -}}

{{- define "operators-installer.checkEnv" -}}
{{- range $index, $variable := . -}}
  {{- if eq (toString .name) "JOB_NAME" -}}
    {{- fail (printf "installPlanApproverAndVerifyJobsExtraEnv[%d]: JOB_NAME belongs to the chart, as a pod finds its Job by it. Remove it." $index) -}}
  {{- end -}}
{{- end -}}
{{- end -}}

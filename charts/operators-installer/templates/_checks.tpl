{{/* What the schema cannot say. Each message names the key and the fix. */}}

{{/* The keys of one operator, or of operatorDefaults, as written. Takes a dict of keys and path. */}}
{{- define "operators-installer.checkKeys" -}}
{{- $path := .path -}}
{{- $channel := include "operators-installer.text" .keys.channel -}}
{{- if and (not (kindIs "string" .keys.channel)) (regexMatch "^[0-9]+\\.[0-9]$" $channel) -}}
  {{- fail (printf "%s.channel is the number %s, and YAML reads %s0 as that too. Quote it: channel: \"%s\" or \"%s0\"." $path $channel $channel $channel $channel) -}}
{{- end -}}
{{- range $key, $value := .keys -}}
  {{- if and (hasSuffix "Seconds" $key) (gt (include "operators-installer.seconds" $value | atoi) 999999999) -}}
    {{- fail (printf "%s.%s: %s is more than 999999999 seconds. Give less; a deadline of 0 is no limit." $path $key (toJson $value)) -}}
  {{- end -}}
{{- end -}}
{{- end -}}

{{/* One present operator with its defaults, which the schema never sees. Takes a dict of operator, own and path. */}}
{{- define "operators-installer.checkOperator" -}}
{{- $operator := .operator -}}
{{- $path := .path -}}
{{- if and $operator.createSubscription (not $operator.installPlanApproval) -}}
  {{- fail (printf "%s.installPlanApproval is required: Manual pins %s, as under preset: recommended, and Automatic lets it follow its channel." $path $operator.name) -}}
{{- end -}}
{{- $pinned := or (not $operator.createSubscription) (eq (toString $operator.installPlanApproval) "Manual") -}}
{{- if $pinned -}}
  {{- if not $operator.csv -}}
    {{- $cause := ternary "installPlanApproval: Manual" "createSubscription: false" $operator.createSubscription -}}
    {{- fail (printf "%s.csv is required with %s. Give the CSV to pin: `operators-installer versions %s` lists them." $path $cause $operator.name) -}}
  {{- end -}}
  {{- /* Shown only up to that character: a block of text may have swallowed lines of `config`. */ -}}
  {{- if regexMatch "[\\pZ\\pC]" $operator.csv -}}
    {{- fail (printf "%s.csv: %+q has a space or an invisible character, which no CSV's name has. Remove it." (ternary "operatorDefaults" $path (empty .own.csv)) (regexFind "^[^\\pZ\\pC]*[\\pZ\\pC]" $operator.csv)) -}}
  {{- end -}}
  {{- range $key, $value := pick ($operator.annotations | default dict) "argocd.argoproj.io/sync-wave" -}}
    {{- $wave := include "operators-installer.text" $value -}}
    {{- if or (not (regexMatch "^-?[0-9]{1,18}$" $wave)) (le (atoi $wave) -45) -}}
      {{- fail (printf "%s.annotations: %s must be a whole number above -45, the wave of the Jobs' permissions." (ternary "operatorDefaults" $path (empty $.own.annotations)) $key) -}}
    {{- end -}}
  {{- end -}}
{{- else if .own.holdAtPin -}}
  {{- fail (printf "%s.holdAtPin needs installPlanApproval: Manual, as an Automatic operator has no pin to be held at. Switch it off with holdAtPin: false, which also removes its guard." $path) -}}
{{- end -}}
{{- /* An Automatic operator ignores what operatorDefaults says of pins. */ -}}
{{- $pin := ternary $operator .own $pinned -}}
{{- if and $pin.allowReinstall (not $pin.holdAtPin) -}}
  {{- fail (printf "%s.allowReinstall needs holdAtPin, as only a guard shows that OLM has no upgrade to the pin. Set holdAtPin: true on a Manual operator, as preset: recommended does, or allowReinstall: false." $path) -}}
{{- end -}}
{{- end -}}

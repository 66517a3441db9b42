{{/* Takes the value `resources`. Helm has merged it with the defaults, so a user's request may be above our limit. */}}
{{- define "operators-installer.resources" -}}
{{- $resources := deepCopy . -}}
{{- range $amounts := pick $resources "requests" "limits" -}}
  {{- /* Helm can pass on a parent chart's null, which Kubernetes would read as 0. */ -}}
  {{- range $name, $amount := $amounts -}}
    {{- if kindIs "invalid" $amount -}}
      {{- $_ := unset $amounts $name -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
{{- $limits := $resources.limits | default dict -}}
{{- range $name, $request := $resources.requests -}}
  {{- if hasKey $limits $name -}}
    {{- $limit := include "operators-installer.quantity" (get $limits $name) | float64 -}}
    {{- if lt $limit (include "operators-installer.quantity" $request | float64) -}}
      {{- $_ := set $limits $name $request -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
{{- toYaml $resources -}}
{{- end -}}

{{/* A quantity such as 500m or 1.5Gi, as a plain number. */}}
{{- define "operators-installer.quantity" -}}
{{- $factors := dict
  "n" 1e-9 "u" 1e-6 "m" 1e-3 "k" 1e3 "M" 1e6 "G" 1e9 "T" 1e12
  "Ki" 1024 "Mi" 1048576 "Gi" 1073741824 "Ti" 1099511627776 -}}
{{- $suffix := regexFind "[A-Za-z]*$" (toString .) -}}
{{- mulf (toString . | trimSuffix $suffix) (get $factors $suffix | default 1) -}}
{{- end -}}

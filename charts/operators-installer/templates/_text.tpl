{{/* A scalar as the user wrote it. YAML hands over every number as a float, which would print 1000000 as 1e+06. */}}
{{- define "operators-installer.text" -}}
{{- if kindIs "invalid" . -}}
{{- else if and (kindIs "float64" .) (eq (float64 (int64 .)) (float64 .)) -}}
{{- int64 . -}}
{{- else -}}
{{- toString . -}}
{{- end -}}
{{- end -}}

{{/* A list of maps, merged into one YAML map of strings. Later maps win. */}}
{{- define "operators-installer.textMap" -}}
{{- $merged := dict -}}
{{- range $map := . -}}
  {{- range $key, $value := $map | default dict -}}
    {{- $_ := set $merged $key (include "operators-installer.text" $value) -}}
  {{- end -}}
{{- end -}}
{{- toYaml $merged -}}
{{- end -}}

{{/* Seconds, or a duration such as 1h30m, as seconds. Empty stays empty. */}}
{{- define "operators-installer.seconds" -}}
{{- with include "operators-installer.text" . -}}
  {{- $total := 0 -}}
  {{- range regexFindAll "[0-9]+[hms]?" . -1 -}}
    {{- $unit := get (dict "h" 3600 "m" 60) (regexFind "[hm]" .) | default 1 -}}
    {{- $total = add $total (mul (atoi (regexFind "[0-9]+" .)) $unit) -}}
  {{- end -}}
  {{- $total -}}
{{- end -}}
{{- end -}}

{{/* One shell command that runs another for each NAMESPACE. Takes (list namespaces command). */}}
{{- define "operators-installer.inEach" -}}
{{- if eq (len (first .)) 1 -}}
{{- last . | replace "NAMESPACE" (first (first .)) -}}
{{- else -}}
for namespace in {{ first . | sortAlpha | join " " }}; do {{ last . | replace "NAMESPACE" `"$namespace"` }}; done
{{- end -}}
{{- end -}}

{{- define "operators-installer.hash" -}}
{{- toJson . | sha256sum | trunc 10 -}}
{{- end -}}

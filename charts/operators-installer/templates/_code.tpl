{{/* Sets `code`: its `hash`, its `loader`, and its `configMaps`, each a name and a part. Empty with codeFromImage. */}}
{{- define "operators-installer.resolveCode" -}}
{{- $code := dict -}}
{{- if not .Values.codeFromImage -}}
  {{- $file := .Files.Get "files/job-code.yaml" | fromYaml -}}
  {{- if not $file.parts -}}
    {{- fail "files/job-code.yaml is missing from the chart: copy the whole chart folder." -}}
  {{- end -}}
  {{- $hash := include "operators-installer.hash" $file -}}
  {{- /* Ordinary ConfigMaps get new names with new code, so that no pod mounts parts of two versions. */ -}}
  {{- $identity := list .Template.BasePath (ternary "" $hash .resolved.hooks) -}}
  {{- $configMaps := list -}}
  {{- range $index, $part := $file.parts -}}
    {{- $name := include "operators-installer.name" (list $ "operators-installer" (printf "code-%d" $index) $identity) -}}
    {{- $configMaps = append $configMaps (dict "name" $name "part" $part) -}}
  {{- end -}}
  {{- $code = dict "hash" $hash "loader" $file.loader "configMaps" $configMaps -}}
{{- end -}}
{{- $_ := set .resolved "code" $code -}}
{{- end -}}

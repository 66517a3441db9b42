{{/*
Sets `code`: its `hash`, its `loader`, and its `parts`, each with its `data` and the names of two ConfigMaps, `sync` and
`uninstall`. Argo CD 3.3.0 to 3.3.4 cannot handle one that is a hook of both kinds. Empty with codeFromImage.
*/}}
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
  {{- $parts := list -}}
  {{- range $index, $data := $file.parts -}}
    {{- $suffix := printf "code-%d" $index -}}
    {{- $parts = append $parts (dict
      "data" $data
      "sync" (include "operators-installer.name" (list $ "operators-installer" $suffix $identity))
      "uninstall" (include "operators-installer.name" (list $ "operators-uninstall" $suffix $.Template.BasePath))) -}}
  {{- end -}}
  {{- $code = dict "hash" $hash "loader" $file.loader "parts" $parts -}}
{{- end -}}
{{- $_ := set .resolved "code" $code -}}
{{- end -}}

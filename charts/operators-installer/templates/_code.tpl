{{/*
Sets `code`: its `hash`, the pod's `command`, and its `parts`, each with its `data` and a ConfigMap's name for each event.
Argo CD 3.3.0 to 3.3.4 cannot handle a hook of two kinds, and `--skip-tests` drops whatever is a test hook too.
Empty with codeFromImage.
*/}}
{{- define "operators-installer.resolveCode" -}}
{{- $code := dict -}}
{{- if not .Values.codeFromImage -}}
  {{- $file := .Files.Get "files/job-code.yaml" | fromYaml -}}
  {{- if not (and $file.command $file.parts) -}}
    {{- fail "files/job-code.yaml is missing from the chart: copy the whole chart folder." -}}
  {{- end -}}
  {{- $hash := include "operators-installer.hash" $file -}}
  {{- /* Ordinary ConfigMaps get new names with new code, so that no pod mounts parts of two versions. */ -}}
  {{- $identity := list .Template.BasePath (ternary "" $hash .resolved.hooks) -}}
  {{- $parts := list -}}
  {{- range $index, $data := $file.parts -}}
    {{- $suffix := printf "code-%d" $index -}}
    {{- $part := dict "data" $data "sync" (include "operators-installer.name" (list $ "operators-installer" $suffix $identity)) -}}
    {{- range $event := list "uninstall" "test" "check" -}}
      {{- $_ := set $part $event (include "operators-installer.name" (list $ (print "operators-" $event) $suffix $.Template.BasePath)) -}}
    {{- end -}}
    {{- $parts = append $parts $part -}}
  {{- end -}}
  {{- $code = dict "hash" $hash "command" $file.command "parts" $parts -}}
{{- end -}}
{{- $_ := set .resolved "code" $code -}}
{{- end -}}

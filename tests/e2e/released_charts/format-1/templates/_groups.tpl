{{/* The OperatorGroups as a JSON list, each with its name. */}}
{{- define "operators-installer.groups" -}}
{{- $groups := list -}}
{{- $seen := dict -}}
{{- range $key, $own := .Values.operatorGroups -}}
  {{- if not (kindIs "invalid" $own) -}}
    {{- $path := printf (ternary "operatorGroups[%v]" "operatorGroups.%v" (kindIs "slice" $.Values.operatorGroups)) $key -}}
    {{- $name := include "operators-installer.text" $own.name | default $.Release.Namespace -}}
    {{- if hasKey $seen $name -}}
      {{- fail (printf "%s.name: %s is already %s. A namespace has one OperatorGroup: remove one of them." $path $name (get $seen $name)) -}}
    {{- end -}}
    {{- $_ := set $seen $name $path -}}
    {{- $groups = append $groups (set (deepCopy $own) "name" $name) -}}
  {{- end -}}
{{- end -}}
{{- toJson $groups -}}
{{- end -}}

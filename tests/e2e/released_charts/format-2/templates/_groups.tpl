{{/* Sets `operatorGroups`: a list, in which each has its name and its targets. */}}
{{- define "operators-installer.resolveOperatorGroups" -}}
{{- $groups := list -}}
{{- $paths := dict -}}
{{- range $key, $own := .Values.operatorGroups -}}
  {{- if not (kindIs "invalid" $own) -}}
    {{- $path := printf (ternary "operatorGroups[%v]" "operatorGroups.%v" (kindIs "slice" $.Values.operatorGroups)) $key -}}
    {{- $name := include "operators-installer.text" $own.name | default $.Release.Namespace -}}
    {{- if hasKey $paths $name -}}
      {{- fail (printf "%s.name: %s is already %s. A namespace has one OperatorGroup: remove one of them." $path $name (get $paths $name)) -}}
    {{- end -}}
    {{- $_ := set $paths $name $path -}}

    {{- $targets := list -}}
    {{- if $own.targetOwnNamespace -}}
      {{- $targets = list $name -}}
    {{- end -}}
    {{- range $own.otherTargetNamespaces -}}
      {{- $targets = append $targets (include "operators-installer.text" .) -}}
    {{- end -}}
    {{- $groups = append $groups (merge (dict "name" $name "targets" ($targets | compact | uniq)) $own) -}}
  {{- end -}}
{{- end -}}
{{- $_ := set .resolved "operatorGroups" $groups -}}
{{- end -}}

{{/* Sets `operatorGroups`: a list, in which each has its name, its namespace and its targets. */}}
{{- define "operators-installer.resolveOperatorGroups" -}}
{{- $groups := list -}}
{{- $paths := dict -}}
{{- range $key, $own := .Values.operatorGroups -}}
  {{- if not (kindIs "invalid" $own) -}}
    {{- $path := printf (ternary "operatorGroups[%v]" "operatorGroups.%v" (kindIs "slice" $.Values.operatorGroups)) $key -}}
    {{- $name := include "operators-installer.text" $own.name -}}
    {{- $namespace := include "operators-installer.text" $own.namespace | default $name | default $.Release.Namespace -}}
    {{- if hasKey $paths $namespace -}}
      {{- fail (printf "%s.name: %s is already %s. A namespace has one OperatorGroup: remove one of them." $path $namespace (get $paths $namespace)) -}}
    {{- end -}}
    {{- $_ := set $paths $namespace $path -}}

    {{- $targets := list -}}
    {{- if $own.targetOwnNamespace -}}
      {{- $targets = list $namespace -}}
    {{- end -}}
    {{- range $own.otherTargetNamespaces -}}
      {{- $targets = append $targets (include "operators-installer.text" .) -}}
    {{- end -}}
    {{- $groups = append $groups (merge (dict "name" ($name | default $namespace) "namespace" $namespace "targets" ($targets | compact | uniq)) $own) -}}
  {{- end -}}
{{- end -}}
{{- $_ := set .resolved "operatorGroups" $groups -}}
{{- end -}}

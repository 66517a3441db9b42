{{/* Sets `catalogSources`: by NAMESPACE/NAME, each with its name, namespace, labels, annotations and spec. */}}
{{- define "operators-installer.resolveCatalogSources" -}}
{{- $catalogs := dict -}}
{{- range $key, $own := .Values.catalogSources -}}
  {{- if not (kindIs "invalid" $own) -}}
    {{- $path := printf (ternary "catalogSources[%v]" "catalogSources.%v" (kindIs "slice" $.Values.catalogSources)) $key -}}
    {{- $namespace := include "operators-installer.text" $own.namespace | default $.Release.Namespace -}}
    {{- $id := printf "%s/%s" $namespace $own.name -}}
    {{- with get $catalogs $id -}}
      {{- fail (printf "%s.name: %s is already %s. A namespace has one CatalogSource of each name: remove one of them." $path $id .path) -}}
    {{- end -}}

    {{- $spec := dict "sourceType" (ternary "grpc" "configmap" (not $own.configMap)) -}}
    {{- range $field, $value := omit $own "name" "namespace" "labels" "annotations" -}}
      {{- if $value -}}
        {{- $_ := set $spec $field $value -}}
      {{- end -}}
    {{- end -}}
    {{- $catalog := dict "path" $path "namespace" $namespace "spec" $spec -}}
    {{- $_ := set $catalogs $id (merge $catalog (pick $own "name" "labels" "annotations")) -}}
  {{- end -}}
{{- end -}}
{{- $_ := set .resolved "catalogSources" $catalogs -}}
{{- end -}}

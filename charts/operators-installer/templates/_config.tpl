{{/*
A Subscription's `config` as KEY=DIGEST,... A Job must know whether it has been applied, and its values may be secret.
olm/config.py gives the same digests for the Subscription as the API server has it, and says what they leave out.
*/}}
{{- define "operators-installer.configDigests" -}}
{{- $digests := list -}}
{{- range $key, $value := . -}}
  {{- with include "operators-installer.digest" (list $value $key "") -}}
    {{- $digests = append $digests (printf "%s=%s" (regexReplaceAll "[^A-Za-z]" $key "_") (trunc 10 .)) -}}
  {{- end -}}
{{- end -}}
{{- join "," $digests -}}
{{- end -}}

{{/* Empty for what means nothing. Takes (list value key parentKey). */}}
{{- define "operators-installer.digest" -}}
{{- $value := index . 0 -}}
{{- $key := index . 1 -}}
{{- $parent := index . 2 -}}
{{- if or (kindIs "map" $value) (kindIs "slice" $value) -}}
  {{- $parts := list -}}
  {{- range $name, $item := $value -}}
    {{- $name = ternary $name "" (kindIs "map" $value) -}}
    {{- with include "operators-installer.digest" (list $item $name $key) -}}
      {{- $parts = append $parts (printf "%s=%s" $name .) -}}
    {{- end -}}
  {{- end -}}
  {{- if $parts -}}
    {{- join ";" $parts | sha256sum -}}
  {{- else if eq "affinity" $key $parent -}}
    {{- sha256sum "{}" -}}
  {{- end -}}
{{- else if kindIs "invalid" $value -}}
{{- else if has $parent (list "nodeSelector" "annotations" "matchLabels") -}}
  {{- include "operators-installer.text" $value | sha256sum -}}
{{- else if or (eq (toJson $value) `""` "false") (and (eq $key "divisor") (eq (toString $value) "0")) -}}
{{- else if and (has $parent (list "azureDisk" "iscsi" "rbd" "scaleIO")) (has $key (list "fsType" "iscsiInterface" "keyring" "pool" "storageMode" "user")) -}}
{{- else if or (has $parent (list "limits" "requests")) (eq $key "sizeLimit" "divisor") -}}
  {{- include "operators-installer.quantity" $value | float64 | printf "%.9e" | sha256sum -}}
{{- else -}}
  {{- include "operators-installer.text" $value | sha256sum -}}
{{- end -}}
{{- end -}}

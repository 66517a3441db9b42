{{- range $operator := include "operators-installer.operators" . | fromJsonArray }}
{{- $ours := dict "argocd.argoproj.io/sync-wave" .wave }}
{{- if .manual }}
  {{- $_ := set $ours "operators-installer/run" .run }}
  {{- /* Each sync runs hooks again, so it starts clean. An ordinary Job does not run again, so its refusal stands. */}}
  {{- if include "operators-installer.hooks" $ }}
    {{- $_ := set $ours "operators-installer/refused" "" }}
  {{- end }}
  {{- /* For the approvers of other releases in this namespace, and for the command line. */}}
  {{- range $key, $value := dict
    "version" .version
    "intermediate-upgrades" .automaticIntermediateManualUpgrades
    "allow-upgrades-of" (join "," .allowUpgradesOf)
    "hold-at-pin" .holdAtPin
    "self-repair" (ternary "" "false" .selfRepair)
    "allow-downgrade" .allowDowngrade }}
    {{- if $value }}
      {{- $_ := set $ours (print "operators-installer/" $key) $value }}
    {{- end }}
  {{- end }}
{{- end }}
---
apiVersion: operators.coreos.com/v1alpha1
kind: Subscription
metadata:
  name: {{ toJson .name }}
  namespace: {{ toJson .namespace }}
  labels:
    {{- include "operators-installer.labels" (list $ .labels) | nindent 4 }}
  annotations:
    {{- include "operators-installer.textMap" (list .annotations $ours) | fromJson | toYaml | nindent 4 }}
spec:
  {{- omit (include "operators-installer.subscriptionSpec" . | fromJson) "startingCSV" | toYaml | nindent 2 }}
  startingCSV: {{ toJson .csv }}
{{- end }}

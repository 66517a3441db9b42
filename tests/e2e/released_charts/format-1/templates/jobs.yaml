{{- $last := dict }}
{{- range include "operators-installer.jobs" . | fromJsonArray }}
{{- $job := set . "root" $ }}
{{- $when := dict "root" $ "uninstall" true "wave" -40 }}
{{- if eq .role "approver" }}
  {{- /* Those that make guards go first, as the others may need them. */}}
  {{- $when = dict "root" $ "sync" true "keep" true "wave" .operator.wave "weight" (ternary -41 -40 .operator.holdAtPin) }}
{{- else if eq .role "verifier" }}
  {{- $when = dict "root" $ "sync" true "keep" true "wave" (max -10 (add1 (atoi .operator.wave))) "weight" -10 }}
  {{- if or (not $last) (gt $when.wave $last.wave) }}
    {{- $last = dict "wave" $when.wave "operator" .operator }}
  {{- end }}
{{- end }}
{{- $annotations := include "operators-installer.lifecycle" $when | fromYaml }}
{{- if hasKey $annotations "helm.sh/hook" }}
  {{- $_ := set $annotations "helm.sh/hook-output-log-policy" (ternary "hook-failed,hook-succeeded" "hook-failed" (eq .role "uninstall")) }}
{{- end }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ include "operators-installer.jobName" $job }}
  namespace: {{ toJson .operator.namespace }}
  labels:
    {{- include "operators-installer.labels" (list $ (dict "app.kubernetes.io/component" .role)) | nindent 4 }}
  annotations:
    {{- toYaml $annotations | nindent 4 }}
spec:
  {{- include "operators-installer.jobSpec" $job | nindent 2 }}
{{- end }}
{{- /* Argo CD does not wait for a sync's last wave unless that has hooks, so this empty object follows the verifiers. */}}
{{- if and $last (not (include "operators-installer.hooks" $)) }}
---
apiVersion: v1
kind: Secret
metadata:
  name: {{ include "operators-installer.name" (list $ $last.operator.name "last-wave") }}
  namespace: {{ toJson $last.operator.namespace }}
  labels:
    {{- include "operators-installer.labels" (list $) | nindent 4 }}
  annotations:
    argocd.argoproj.io/sync-wave: {{ add1 $last.wave | quote }}
{{- end }}

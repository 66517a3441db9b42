{{- include "operators-installer.resolve" . }}
{{- range .resolved.checkJobs }}
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: {{ .name }}
  namespace: {{ toJson .namespace }}
  labels:
    {{- $.resolved.labels.check | nindent 4 }}
  annotations:
    operators-installer/run: {{ toJson .run }}
    argocd.argoproj.io/sync-wave: {{ quote .wave }}
    {{- /* Argo CD calls a CronJob Degraded after a failed Job, which would fail the sync that mends the drift. */}}
    argocd.argoproj.io/sync-options: Force=true,Replace=true
spec:
  schedule: {{ toJson $.Values.checkSchedule }}
  {{- with $.Values.checkTimeZone }}
  timeZone: {{ toJson . }}
  {{- end }}
  concurrencyPolicy: Forbid
  failedJobsHistoryLimit: 1
  successfulJobsHistoryLimit: 1
  jobTemplate:
    metadata:
      labels:
        {{- $.resolved.labels.check | nindent 8 }}
    spec:
      {{- include "operators-installer.jobSpec" (dict "root" $ "job" .) | nindent 6 }}
{{- end }}

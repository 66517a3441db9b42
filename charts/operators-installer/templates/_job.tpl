{{/* Takes a dict of root and job. */}}
{{- define "operators-installer.jobSpec" -}}
{{- $resolved := .root.resolved -}}
backoffLimit: {{ .job.backoffLimit }}
{{- /* Kubernetes takes a deadline of 0 for "now". */}}
{{- with .job.deadline }}
activeDeadlineSeconds: {{ . }}
{{- end }}
{{- if or (and (eq .job.event "sync") $resolved.hooks) (has .job.event (list "test" "check")) }}
{{- /* Helm leaves a hook's Job behind for its log, and never removes it on uninstall. */}}
ttlSecondsAfterFinished: 86400
{{- end }}
podFailurePolicy:
  rules:
    - action: Ignore
      onPodConditions:
        - type: DisruptionTarget
          status: "True"
    - action: FailJob
      onExitCodes:
        containerName: {{ .job.role }}
        operator: In
        values: [2, 3]
template:
  metadata:
    labels:
      {{- get $resolved.podLabels .job.role | nindent 6 }}
    {{- with .root.Values.podAnnotations }}
    annotations:
      {{- include "operators-installer.textMap" (list .) | nindent 6 }}
    {{- end }}
  spec:
    restartPolicy: Never
    serviceAccountName: {{ .job.account }}
    {{- $resolved.podSettings | nindent 4 }}
    {{- with $resolved.code.parts }}
    volumes:
      - name: code
        projected:
          sources:
            {{- range . }}
            - configMap:
                name: {{ get . ($.job.code | default $.job.event) }}
            {{- end }}
    {{- end }}
    containers:
      - name: {{ .job.role }}
        image: {{ required "installPlanApproverAndVerifyJobsImage is required: give an image with Python 3.9 or newer." .root.Values.installPlanApproverAndVerifyJobsImage | toJson }}
        {{- $resolved.containerSettings | nindent 8 }}
        args:
          {{- include "operators-installer.arguments" . | nindent 10 }}
{{- end -}}

{{/* Sets `podSettings` and `containerSettings`: the YAML that all Jobs have in common. */}}
{{- define "operators-installer.resolvePods" -}}
{{- $_ := set .resolved "podSettings" (include "operators-installer.podSettings" .) -}}
{{- $_ := set .resolved "containerSettings" (include "operators-installer.containerSettings" .) -}}
{{- end -}}

{{- define "operators-installer.podSettings" -}}
automountServiceAccountToken: true
enableServiceLinks: false
{{- with .Values.installPlanApproverAndVerifyJobsImagePullSecret }}
imagePullSecrets:
  - name: {{ toJson . }}
{{- end }}
{{- with .Values.podSecurityContext }}
securityContext:
  {{- toYaml . | nindent 2 }}
{{- end }}
{{- with .Values.installPlanApproverAndVerifyJobsTolerations }}
tolerations:
  {{- toYaml . | nindent 2 }}
{{- end }}
{{- with .Values.nodeSelector }}
nodeSelector:
  {{- include "operators-installer.textMap" (list .) | nindent 2 }}
{{- end }}
{{- with .Values.affinity }}
affinity:
  {{- toYaml . | nindent 2 }}
{{- end }}
{{- with .Values.priorityClassName }}
priorityClassName: {{ toJson . }}
{{- end }}
{{- end -}}

{{- define "operators-installer.containerSettings" -}}
terminationMessagePolicy: FallbackToLogsOnError
env:
  - name: JOB_NAME
    valueFrom:
      fieldRef:
        fieldPath: metadata.labels['job-name']
  {{- range .Values.installPlanApproverAndVerifyJobsExtraEnv }}
  {{- $variable := deepCopy . }}
  {{- if hasKey . "value" }}
    {{- $_ := set $variable "value" (include "operators-installer.text" .value) }}
  {{- end }}
  - {{ toJson $variable }}
  {{- end }}
{{- with .Values.imagePullPolicy }}
imagePullPolicy: {{ . }}
{{- end }}
{{- with .Values.resources }}
resources:
  {{- include "operators-installer.resources" . | nindent 2 }}
{{- end }}
{{- with .Values.securityContext }}
securityContext:
  {{- toYaml . | nindent 2 }}
{{- end }}
{{- /* -I keeps Python from importing anything that an environment variable or the working directory has. */}}
{{- if not .resolved.code.parts }}
command: [python3, -I, -B, -m, operators_installer]
{{- else }}
command: [python3, -I, -B, -c, {{ toJson .resolved.code.command }}]
volumeMounts:
  - name: code
    mountPath: /opt/operators-installer
    readOnly: true
{{- end }}
{{- end -}}

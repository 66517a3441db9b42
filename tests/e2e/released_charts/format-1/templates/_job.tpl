{{/* Unless they say otherwise, these take a dict of root, operator, role and run. */}}

{{/* The Jobs of all operators, as a JSON list of operator, role and run. Takes the root. */}}
{{- define "operators-installer.jobs" -}}
{{- $jobs := list -}}
{{- range $operator := include "operators-installer.operators" . | fromJsonArray -}}
  {{- if .manual -}}
    {{- range list "approver" "verifier" -}}
      {{- $jobs = append $jobs (dict "operator" $operator "role" . "run" $operator.run) -}}
    {{- end -}}
  {{- end -}}
  {{- if .deleteCSVOnUninstall -}}
    {{- $jobs = append $jobs (dict "operator" . "role" "uninstall" "run" "") -}}
  {{- end -}}
{{- end -}}
{{- toJson $jobs -}}
{{- end -}}

{{/* A Job is immutable and runs once, so all that should run it again goes into this hash. Takes root, operator and code. */}}
{{- define "operators-installer.run" -}}
{{- $inputs := list .code .operator.rerunToken (include "operators-installer.subscriptionSpec" .operator) -}}
{{- range $role := list "approver" "verifier" -}}
  {{- $job := dict "root" $.root "operator" $.operator "role" $role "run" "" -}}
  {{- $inputs = append $inputs (include "operators-installer.jobSpec" $job | fromYaml) -}}
{{- end -}}
{{- include "operators-installer.hash" $inputs -}}
{{- end -}}

{{- define "operators-installer.accountName" -}}
{{- include "operators-installer.name" (list .root .operator.name .role) -}}
{{- end -}}

{{/* A hook keeps its name, so that the next revision replaces it even while it runs. */}}
{{- define "operators-installer.jobName" -}}
{{- if or (include "operators-installer.hooks" .root) (eq .role "uninstall") -}}
{{- include "operators-installer.accountName" . -}}
{{- else -}}
{{- regexReplaceAll "[0-9a-f]+$" (include "operators-installer.accountName" .) .run -}}
{{- end -}}
{{- end -}}

{{/* The waiting values of one role, under short names. */}}
{{- define "operators-installer.budget" -}}
{{- if eq .role "uninstall" -}}
{{- toJson (dict "retries" "3" "deadline" "240") -}}
{{- else -}}
{{- $prefix := printf "installPlan%s" (title .role) -}}
{{- toJson (dict
  "loop" (index .operator (print $prefix "WaitLoopInsideJob"))
  "retries" (index .operator (print $prefix "Retries") | include "operators-installer.text" | atoi | toString)
  "deadline" (index .operator (print $prefix "ActiveDeadlineSeconds") | include "operators-installer.seconds")) -}}
{{- end -}}
{{- end -}}

{{- define "operators-installer.arguments" -}}
{{- $operator := .operator -}}
{{- $flags := dict "namespace" $operator.namespace "subscription" $operator.name -}}
{{- $_ := set $flags "transport" (ternary "client" "stdlib" (not (not .root.Values.codeFromImage))) -}}
{{- if eq .role "uninstall" -}}
  {{- $flags = merge $flags (dict "release" .root.Release.Name "release-namespace" .root.Release.Namespace) -}}
{{- else -}}
  {{- $budget := include "operators-installer.budget" . | fromJson -}}
  {{- $flags = merge $flags (dict
    "csv" $operator.csv
    "version" $operator.version
    "intermediate-upgrades" $operator.automaticIntermediateManualUpgrades
    "allow-upgrades-of" $operator.allowUpgradesOf
    "hold-at-pin" $operator.holdAtPin
    "sibling" $operator.siblings
    "no-self-repair" (not $operator.selfRepair)
    "allow-downgrade" $operator.allowDowngrade
    "run" .run
    "wait-loop" $budget.loop
    "deadline" $budget.deadline) -}}
  {{- if $budget.loop -}}
    {{- $_ := set $flags "retries" $budget.retries -}}
  {{- else -}}
    {{- $limit := $operator.automaticIntermediateManualUpgradesIncrementalInstallBackoffLimit | include "operators-installer.text" | atoi -}}
    {{- $increment := $operator.automaticIntermediateManualUpgradesIncrementalInstallDelayIncrement | include "operators-installer.text" | atoi -}}
    {{- $_ := set $flags "step-seconds" (div (mul $increment $limit (sub $limit 1)) 2 | toString) -}}
    {{- $_ := set $flags "attempt-seconds" (include "operators-installer.seconds" $operator.attemptSeconds) -}}
  {{- end -}}
{{- end -}}

{{- $arguments := list (get (dict "approver" "approve" "verifier" "verify" "uninstall" "uninstall") .role) -}}
{{- range $flag, $value := $flags -}}
  {{- if and $value (kindIs "bool" $value) -}}
    {{- $arguments = append $arguments (print "--" $flag) -}}
  {{- else if $value -}}
    {{- range toStrings $value -}}
      {{- /* Kubernetes would expand $(NAME). */ -}}
      {{- $arguments = append $arguments (printf "--%s=%s" $flag (replace "$" "$$" .)) -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
{{- toYaml $arguments -}}
{{- end -}}

{{- define "operators-installer.jobSpec" -}}
{{- $values := .root.Values -}}
{{- $budget := include "operators-installer.budget" . | fromJson -}}
{{- /* With the loop on, only a crash needs a second pod. */ -}}
backoffLimit: {{ ternary 1 $budget.retries (not (not $budget.loop)) }}
{{- /* Kubernetes takes a deadline of 0 for "now". */}}
{{- with atoi $budget.deadline }}
activeDeadlineSeconds: {{ add . (ternary (include "operators-installer.seconds" $.operator.startupGraceSeconds) 0 (not (not $budget.loop))) }}
{{- end }}
{{- if and (include "operators-installer.hooks" .root) (ne .role "uninstall") }}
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
        containerName: {{ .role }}
        operator: In
        values: [2, 3]
template:
  metadata:
    labels:
      {{- include "operators-installer.labels" (list .root $values.podLabels (dict "app.kubernetes.io/component" .role)) | nindent 6 }}
    {{- with $values.podAnnotations }}
    annotations:
      {{- include "operators-installer.textMap" (list .) | fromJson | toYaml | nindent 6 }}
    {{- end }}
  spec:
    restartPolicy: Never
    serviceAccountName: {{ include "operators-installer.accountName" . }}
    automountServiceAccountToken: true
    enableServiceLinks: false
    {{- with $values.installPlanApproverAndVerifyJobsImagePullSecret }}
    imagePullSecrets:
      - name: {{ toJson . }}
    {{- end }}
    {{- range $field, $value := dict
      "securityContext" $values.podSecurityContext
      "tolerations" $values.installPlanApproverAndVerifyJobsTolerations
      "nodeSelector" (include "operators-installer.textMap" (list $values.nodeSelector) | fromJson)
      "affinity" $values.affinity
      "priorityClassName" $values.priorityClassName }}
    {{- if $value }}
    {{- toYaml (dict $field $value) | nindent 4 }}
    {{- end }}
    {{- end }}
    containers:
      - name: {{ .role }}
        image: {{ required "installPlanApproverAndVerifyJobsImage is required: give an image with Python 3.9 or newer." $values.installPlanApproverAndVerifyJobsImage | toJson }}
        command: [python3, -B, -m, operators_installer]
        args:
          {{- include "operators-installer.arguments" . | nindent 10 }}
        env:
          - name: JOB_NAME
            valueFrom:
              fieldRef:
                fieldPath: metadata.labels['job-name']
          {{- range $values.installPlanApproverAndVerifyJobsExtraEnv }}
          {{- $variable := deepCopy . }}
          {{- if hasKey . "value" }}
            {{- $_ := set $variable "value" (include "operators-installer.text" .value) }}
          {{- end }}
          - {{ toJson $variable }}
          {{- end }}
        terminationMessagePolicy: FallbackToLogsOnError
        {{- range $field, $value := pick $values "imagePullPolicy" "resources" "securityContext" }}
        {{- if $value }}
        {{- toYaml (dict $field $value) | nindent 8 }}
        {{- end }}
        {{- end }}
    {{- if not $values.codeFromImage }}
        workingDir: /opt/operators-installer
        volumeMounts:
          - name: code
            mountPath: /opt/operators-installer
            readOnly: true
    volumes:
      - name: code
        configMap:
          name: {{ .operator.codeName }}
    {{- end }}
{{- end -}}

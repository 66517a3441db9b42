{{/*
Sets the Jobs that look for drift, one of each kind for each verifier. Each one's event is its role.
  testJobs      for `helm test`
  checkJobs     the CronJobs of checkSchedule
  unmarkJobs    take a check's marks off before an Argo CD sync, which a Degraded Subscription would fail at once
A test and a check also have `syncJobs`: the names of the Jobs that show a sync at work.
*/}}
{{- define "operators-installer.resolveDriftJobs" -}}
{{- $jobs := dict "testJobs" list "checkJobs" list "unmarkJobs" list -}}
{{- $tests := ternary .resolved.hooks .Values.helmTest (kindIs "invalid" .Values.helmTest) -}}
{{- $approvers := dict -}}
{{- $verifiers := dict -}}
{{- range $job := .resolved.syncJobs -}}
  {{- if eq .role "approver" -}}
    {{- $_ := set $approvers .team $job -}}
  {{- else if eq .role "verifier" -}}
    {{- $_ := set $verifiers .team $job -}}
  {{- end -}}
{{- end -}}
{{- range $job := $verifiers -}}
  {{- $approver := get $approvers .team -}}
  {{- $syncJobs := list $approver.name .name -}}
  {{- if $tests -}}
    {{- $test := dict "role" "test" "syncJobs" $syncJobs "weight" -1 -}}
    {{- include "operators-installer.completeDriftJob" (list $ $test $job) -}}
    {{- include "operators-installer.addTo" (list $jobs "testJobs" $test) -}}
  {{- end -}}
  {{- if $.Values.checkSchedule -}}
    {{- $check := dict "role" "check" "syncJobs" $syncJobs "wave" $approver.wave -}}
    {{- include "operators-installer.completeDriftJob" (list $ $check $job) -}}
    {{- include "operators-installer.addTo" (list $jobs "checkJobs" $check) -}}
    {{- /* With hooks off only new values run the approver, and they make the marks void. */ -}}
    {{- if $.resolved.hooks -}}
      {{- $unmark := dict "role" "unmark" "code" "check" "wave" (sub $approver.wave 1) "weight" -1 -}}
      {{- include "operators-installer.completeDriftJob" (list $ $unmark $job) -}}
      {{- $_ := set $unmark "account" $check.account -}}
      {{- $_ := set $check "syncJobs" (append $syncJobs $unmark.name) -}}
      {{- include "operators-installer.addTo" (list $jobs "unmarkJobs" $unmark) -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
{{- range $key, $list := $jobs -}}
  {{- $_ := set $.resolved $key $list -}}
{{- end -}}
{{- end -}}

{{/* Takes (list root job verifier). */}}
{{- define "operators-installer.completeDriftJob" -}}
{{- $job := index . 1 -}}
{{- range $key, $value := pick (last .) "namespace" "team" "served" "pinned" "run" -}}
  {{- $_ := set $job $key $value -}}
{{- end -}}
{{- $_ := set $job "event" $job.role -}}
{{- $_ := set $job "backoffLimit" 0 -}}
{{- /* A pod that never starts must not keep later checks from running. This is within Helm's default timeout. */ -}}
{{- $_ := set $job "deadline" 280 -}}
{{- include "operators-installer.nameJob" (list (first .) $job) -}}
{{- end -}}

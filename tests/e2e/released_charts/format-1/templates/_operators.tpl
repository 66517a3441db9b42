{{/* The operators as a JSON list: checked, with every default applied, and with what their Jobs share. */}}
{{- define "operators-installer.operators" -}}
{{- /* Five templates ask for it. They share one root, and each copy of a subchart has its own. */ -}}
{{- if not (hasKey . "resolvedOperators") -}}
  {{- $_ := set . "resolvedOperators" (include "operators-installer.resolveOperators" .) -}}
{{- end -}}
{{- .resolvedOperators -}}
{{- end -}}

{{- define "operators-installer.resolveOperators" -}}
{{- include "operators-installer.checkEnv" .Values.installPlanApproverAndVerifyJobsExtraEnv -}}
{{- include "operators-installer.checkKeys" (dict "keys" (.Values.operatorDefaults | default dict) "path" "operatorDefaults") -}}
{{- $operators := list -}}
{{- $seen := dict -}}
{{- $names := dict -}}
{{- $held := dict -}}
{{- range $key, $own := .Values.operators -}}
  {{- if not (kindIs "invalid" $own) -}}
    {{- $path := printf (ternary "operators[%v]" "operators.%v" (kindIs "slice" $.Values.operators)) $key -}}
    {{- $operator := include "operators-installer.operator" (dict "root" $ "own" $own "path" $path) | fromJson -}}
    {{- $namespace := $operator.namespace -}}
    {{- $id := printf "%s/%s" $namespace $operator.name -}}
    {{- if hasKey $seen $id -}}
      {{- fail (printf "%s.name: %s is already %s. A namespace has one Subscription for each package: remove one of them." $path $id (get $seen $id)) -}}
    {{- end -}}
    {{- $_ := set $seen $id $path -}}
    {{- $_ := set $names $namespace (append (get $names $namespace | default list) $operator.name) -}}
    {{- if $operator.holdAtPin -}}
      {{- $_ := set $held $namespace (append (get $held $namespace | default list) $operator.name) -}}
    {{- end -}}
    {{- $operators = append $operators $operator -}}
  {{- end -}}
{{- end -}}

{{- /* Without white space, so that a checkout with CRLF runs no Job again. */ -}}
{{- $code := ternary "" (.Files.Get "files/job-code.yaml" | nospace | sha256sum) (not (not .Values.codeFromImage)) -}}
{{- range $operator := $operators -}}
  {{- $_ := set . "siblings" (without (ternary (get $held .namespace) list .holdAtPin) .name | sortAlpha) -}}
  {{- /* Two copies of this chart in one release differ only in their operators. */ -}}
  {{- $_ := set . "codeName" (include "operators-installer.name" (list $ "operators-installer" "code" (get $names .namespace | sortAlpha))) -}}
  {{- if .manual -}}
    {{- $_ := set . "run" (include "operators-installer.run" (dict "root" $ "operator" . "code" $code)) -}}
  {{- end -}}
{{- end -}}
{{- toJson $operators -}}
{{- end -}}

{{- define "operators-installer.operator" -}}
{{- include "operators-installer.checkKeys" (dict "keys" .own "path" .path) -}}
{{- $defaults := dict
  "installPlanApproverRetries" 10
  "installPlanVerifierRetries" 10
  "startupGraceSeconds" 300
  "attemptSeconds" 10
  "automaticIntermediateManualUpgradesIncrementalInstallBackoffLimit" 10
  "automaticIntermediateManualUpgradesIncrementalInstallDelayIncrement" 5
  "selfRepair" true -}}
{{- $operator := deepCopy $defaults -}}
{{- /* Not `merge` or `default`, which take false and 0 for unset. */ -}}
{{- range $layer := list .root.Values.operatorDefaults .own -}}
  {{- range $key, $value := $layer | default dict -}}
    {{- if eq (toString $value) "" -}}
      {{- /* As in `--set key=`: back to the chart's own default. */ -}}
      {{- $_ := set $operator $key (get $defaults $key) -}}
    {{- else if not (kindIs "invalid" $value) -}}
      {{- $_ := set $operator $key $value -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
{{- include "operators-installer.checkOperator" (dict "operator" $operator "own" .own "path" .path) -}}

{{- range $key := list "namespace" "channel" "source" "sourceNamespace" "csv" "version" "rerunToken" -}}
  {{- $_ := set $operator $key (include "operators-installer.text" (index $operator $key)) -}}
{{- end -}}
{{- $_ := set $operator "namespace" ($operator.namespace | default .root.Release.Namespace) -}}
{{- $_ := set $operator "manual" (eq $operator.installPlanApproval "Manual") -}}
{{- $_ := set $operator "holdAtPin" (and $operator.manual (not (not $operator.holdAtPin))) -}}
{{- $_ := set $operator "allowUpgradesOf" ($operator.allowUpgradesOf | default list | toStrings) -}}
{{- $_ := set $operator "annotations" (include "operators-installer.textMap" (list $operator.annotations) | fromJson) -}}
{{- $_ := set $operator "wave" (get $operator.annotations "argocd.argoproj.io/sync-wave" | default "-40") -}}
{{- toJson $operator -}}
{{- end -}}

{{- define "operators-installer.subscriptionSpec" -}}
{{- $spec := set (pick . "name" "channel" "source" "sourceNamespace" "installPlanApproval") "startingCSV" .csv -}}
{{- with .config -}}
  {{- $_ := set $spec "config" . -}}
{{- end -}}
{{- toJson $spec -}}
{{- end -}}

{{/* Sets `operators`, a list, and `operatorsIn`, the same by namespace. Those with `state: absent` are only in the list `absent`. */}}
{{- define "operators-installer.resolveOperators" -}}
{{- include "operators-installer.checkKeys" (dict "keys" (.Values.operatorDefaults | default dict) "path" "operatorDefaults") -}}
{{- $operators := list -}}
{{- $operatorsIn := dict -}}
{{- $absent := list -}}
{{- $paths := dict -}}
{{- $groups := dict -}}
{{- range .resolved.operatorGroups -}}
  {{- $_ := set $groups .namespace . -}}
{{- end -}}
{{- $preset := ternary (include "operators-installer.recommended" . | fromYaml) dict (not (empty .Values.preset)) -}}
{{- range $key, $own := .Values.operators -}}
  {{- if not (kindIs "invalid" $own) -}}
    {{- $path := printf (ternary "operators[%v]" "operators.%v" (kindIs "slice" $.Values.operators)) $key -}}
    {{- $operator := dict -}}
    {{- include "operators-installer.checkKeys" (dict "keys" $own "path" $path) -}}
    {{- include "operators-installer.applyValues" (list $operator $preset $.Values.operatorDefaults $own) -}}
    {{- if not $operator.name -}}
      {{- fail (printf "%s.name is required: give the operator's package." $path) -}}
    {{- else if ne $operator.state "absent" -}}
      {{- include "operators-installer.checkOperator" (dict "operator" $operator "own" $own "path" $path) -}}
    {{- end -}}
    {{- $_ := set $operator "hasPreset" (not (empty $preset)) -}}
    {{- $_ := set $operator "mentionsHold" (or $operator.holdAtPin (kindIs "bool" $own.holdAtPin)) -}}
    {{- include "operators-installer.completeOperator" (list $operator $.Release.Namespace) -}}

    {{- /* So that a Job can tell when Helm has left the targets of a failed revision. */ -}}
    {{- with get $groups $operator.namespace -}}
      {{- if $operator.pinned -}}
        {{- $_ := set $operator.pin "targets" (join "," .targets) -}}
      {{- end -}}
    {{- end -}}

    {{- $id := printf "%s/%s" $operator.namespace $operator.name -}}
    {{- if hasKey $paths $id -}}
      {{- fail (printf "%s.name: %s is already %s. A namespace has one Subscription for each package: remove one of them." $path $id (get $paths $id)) -}}
    {{- end -}}
    {{- $_ := set $paths $id $path -}}
    {{- $id = printf "Subscription %s/%s" $operator.namespace $operator.subscriptionName -}}
    {{- if hasKey $paths $id -}}
      {{- fail (printf "%s.subscriptionName: %s is already %s. Give each its own name." $path $id (get $paths $id)) -}}
    {{- end -}}
    {{- $_ := set $paths $id $path -}}
    {{- if eq $operator.state "absent" -}}
      {{- $absent = append $absent $operator -}}
    {{- else -}}
      {{- $operators = append $operators $operator -}}
      {{- include "operators-installer.addTo" (list $operatorsIn $operator.namespace $operator) -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
{{- $_ := set .resolved "operators" $operators -}}
{{- $_ := set .resolved "operatorsIn" $operatorsIn -}}
{{- $_ := set .resolved "absent" $absent -}}
{{- end -}}

{{/* The preset. Users rely on its content never changing. cli/values/preset.py has the same. */}}
{{- define "operators-installer.recommended" -}}
installPlanApproval: Manual
installPlanApproverWaitLoopInsideJob: true
installPlanVerifierWaitLoopInsideJob: true
automaticIntermediateManualUpgrades: true
holdAtPin: true
{{- end -}}

{{/* Fills an operator with the chart's defaults, and then with each layer of values. Takes (list operator layers...). */}}
{{- define "operators-installer.applyValues" -}}
{{- $operator := first . -}}
{{- $defaults := dict
  "state" "present"
  "installPlanApproverRetries" 10
  "installPlanVerifierRetries" 10
  "startupGraceSeconds" 300
  "attemptSeconds" 10
  "automaticIntermediateManualUpgradesIncrementalInstallBackoffLimit" 10
  "automaticIntermediateManualUpgradesIncrementalInstallDelayIncrement" 5
  "createSubscription" true
  "selfRepair" true -}}
{{- /* Not `merge` or `default`, which take false and 0 for unset. */ -}}
{{- range $layer := prepend (rest .) $defaults -}}
  {{- range $key, $value := $layer | default dict -}}
    {{- if eq (toString $value) "" -}}
      {{- /* As in `--set key=`: back to the chart's own default. */ -}}
      {{- $_ := set $operator $key (get $defaults $key) -}}
    {{- else if not (kindIs "invalid" $value) -}}
      {{- $_ := set $operator $key $value -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
{{- end -}}

{{/* Gives an operator's values one form each, and adds what follows from them. Takes (list operator releaseNamespace). */}}
{{- define "operators-installer.completeOperator" -}}
{{- $operator := first . -}}
{{- range $key := list "namespace" "channel" "source" "sourceNamespace" "csv" "version" "rerunToken" -}}
  {{- $_ := set $operator $key (include "operators-installer.text" (index $operator $key)) -}}
{{- end -}}
{{- $wave := get ($operator.annotations | default dict) "argocd.argoproj.io/sync-wave" -}}
{{- $_ := set $operator "wave" (include "operators-installer.text" $wave | default "-40") -}}
{{- $_ := set $operator "namespace" ($operator.namespace | default (last .)) -}}
{{- $_ := set $operator "foreign" (not $operator.createSubscription) -}}
{{- $_ := set $operator "subscriptionName" (ternary "" $operator.subscriptionName $operator.foreign | default $operator.name) -}}
{{- $_ := set $operator "pinned" (or $operator.foreign (eq $operator.installPlanApproval "Manual")) -}}
{{- $_ := set $operator "holdAtPin" (and $operator.pinned $operator.holdAtPin) -}}
{{- $_ := set $operator "allowUpgradesOf" ($operator.allowUpgradesOf | default list | toStrings) -}}

{{- $spec := pick $operator "name" "channel" "source" "sourceNamespace" "installPlanApproval" -}}
{{- $_ := set $spec "startingCSV" $operator.csv -}}
{{- with $operator.config -}}
  {{- $_ := set $spec "config" . -}}
{{- end -}}
{{- $_ := set $operator "spec" (ternary dict $spec $operator.foreign) -}}

{{- include "operators-installer.addRules" $operator -}}
{{- include "operators-installer.addPin" $operator -}}
{{- if $operator.pinned -}}
  {{- include "operators-installer.addBudgets" $operator -}}
{{- end -}}
{{- end -}}

{{/* Sets an operator's `rules`, for its annotations and for --pins: the text of those that are not at their default. olm/rules.py lists the same. */}}
{{- define "operators-installer.addRules" -}}
{{- $rules := dict -}}
{{- range $name, $value := dict
  "version" .version
  "intermediate-upgrades" .automaticIntermediateManualUpgrades
  "allow-upgrades-of" (join "," .allowUpgradesOf)
  "hold-at-pin" .holdAtPin
  "self-repair" (ternary "" "false" .selfRepair)
  "allow-downgrade" .allowDowngrade
  "allow-reinstall" .allowReinstall -}}
  {{- if $value -}}
    {{- $_ := set $rules $name (toString $value) -}}
  {{- end -}}
{{- end -}}
{{- $_ := set . "rules" $rules -}}
{{- end -}}

{{/* Sets an operator's `pin`: what any Job of its namespace is told about it in --pins. */}}
{{- define "operators-installer.addPin" -}}
{{- $pin := dict "foreign" true -}}
{{- if not .foreign -}}
  {{- $pin = dict "channel" .channel "source" .source "source-namespace" .sourceNamespace -}}
  {{- if .pinned -}}
    {{- $_ := set $pin "config" (include "operators-installer.configDigests" .config) -}}
  {{- end -}}
{{- end -}}
{{- $_ := set $pin "namespace" .namespace -}}
{{- $_ := set $pin "subscription" .name -}}
{{- if ne .subscriptionName .name -}}
  {{- $_ := set $pin "name" .subscriptionName -}}
{{- end -}}
{{- if .pinned -}}
  {{- $_ := set $pin "csv" .csv -}}
  {{- $pin = merge $pin .rules -}}
{{- else -}}
  {{- $_ := set $pin "automatic" true -}}
{{- end -}}
{{- $_ := set . "pin" $pin -}}
{{- end -}}

{{/* Sets an operator's `budgets`: for each role, its `limits` in --pins, and what it needs of the Job. */}}
{{- define "operators-installer.addBudgets" -}}
{{- $limit := include "operators-installer.text" .automaticIntermediateManualUpgradesIncrementalInstallBackoffLimit | atoi -}}
{{- $increment := include "operators-installer.text" .automaticIntermediateManualUpgradesIncrementalInstallDelayIncrement | atoi -}}
{{- $deadlines := list .installPlanApproverActiveDeadlineSeconds .installPlanVerifierActiveDeadlineSeconds -}}
{{- $hasDeadline := or (include "operators-installer.text" (first $deadlines)) (include "operators-installer.text" (last $deadlines)) -}}
{{- $budgets := dict -}}
{{- range $role, $prefix := dict "approver" "installPlanApprover" "verifier" "installPlanVerifier" -}}
  {{- $loop := get $ (print $prefix "WaitLoopInsideJob") -}}
  {{- $retries := get $ (print $prefix "Retries") | include "operators-installer.text" | atoi -}}
  {{- $deadline := get $ (print $prefix "ActiveDeadlineSeconds") | include "operators-installer.seconds" -}}
  {{- $limits := dict "retries" $retries -}}
  {{- $budget := dict "limits" $limits "loop" $loop "backoffLimit" $retries "deadline" (atoi $deadline) -}}
  {{- if $deadline -}}
    {{- $_ := set $limits "deadline" $budget.deadline -}}
  {{- else if and $.hasPreset (not $hasDeadline) -}}
    {{- $_ := set $limits "fails-fast" true -}}
  {{- end -}}
  {{- if $loop -}}
    {{- $_ := set $limits "wait-loop" true -}}
    {{- /* Only a crash needs a second pod. */ -}}
    {{- $_ := set $budget "backoffLimit" 1 -}}
    {{- if $budget.deadline -}}
      {{- $_ := set $budget "deadline" (include "operators-installer.seconds" $.startupGraceSeconds | atoi | add $budget.deadline) -}}
    {{- end -}}
  {{- else -}}
    {{- $_ := set $limits "attempt-seconds" (include "operators-installer.seconds" $.attemptSeconds | atoi) -}}
    {{- $_ := set $limits "step-seconds" (div (mul $increment $limit (sub $limit 1)) 2) -}}
  {{- end -}}
  {{- $_ := set $budgets $role $budget -}}
{{- end -}}
{{- $_ := set . "budgets" $budgets -}}
{{- end -}}

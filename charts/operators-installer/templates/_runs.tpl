{{/*
Sets `runs`: the `name` of the ConfigMap that lists the `run` of each of this revision's Jobs, and its `namespace`.
A Job acts only while it is listed there, so each revision must overwrite what the one before it wrote. That is why no
value goes into the name, and why the ConfigMap is rendered even if there is no Job.

The release's namespace is the one place that no values move. But it need not exist, and only `lookup` can tell: every
namespace has kube-root-ca.crt. Without that proof `namespace` is empty, and each operator's namespace gets a list.
*/}}
{{- define "operators-installer.resolveRuns" -}}
{{- $identity := list .Release.Name .Release.Namespace .Template.BasePath -}}
{{- $exists := lookup "v1" "ConfigMap" .Release.Namespace "kube-root-ca.crt" -}}
{{- $_ := set .resolved "runs" (dict
  "name" (print "operators-installer-runs-" (include "operators-installer.hash" $identity))
  "namespace" (ternary "" .Release.Namespace (empty $exists))) -}}
{{- end -}}

{{/* Takes (list root namespace). The wave is after the Namespaces', and before anything that an old Job could act on. */}}
{{- define "operators-installer.runsMetadata" -}}
metadata:
  name: {{ (first .).resolved.runs.name }}
  namespace: {{ toJson (last .) }}
  labels:
    {{- (first .).resolved.labels.common | nindent 4 }}
  annotations:
    argocd.argoproj.io/sync-wave: "-58"
{{- end -}}

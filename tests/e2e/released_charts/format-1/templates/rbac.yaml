{{- range include "operators-installer.jobs" . | fromJsonArray }}
{{- $job := set . "root" $ }}
{{- $name := include "operators-installer.accountName" $job }}
{{- $uninstall := eq .role "uninstall" }}
{{- $metadata := dict
  "name" $name
  "namespace" .operator.namespace
  "labels" (include "operators-installer.labels" (list $ (dict "app.kubernetes.io/component" .role)) | printf "%s\n" | fromYaml)
  "annotations" (include "operators-installer.lifecycle" (dict "root" $ "wave" -45 "sync" (not $uninstall) "uninstall" $uninstall) | fromYaml) }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- toYaml $metadata | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- toYaml $metadata | nindent 2 }}
rules:
  {{- include "operators-installer.rules" $job | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  {{- toYaml $metadata | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: {{ $name }}
subjects:
  - kind: ServiceAccount
    name: {{ $name }}
    namespace: {{ toJson .operator.namespace }}
{{- end }}

{{/*
The annotations that keep an object which was there before the release, as JSON: `--atomic` and its like undo a failed
revision by deleting what it added. The revision after a takeover that has succeeded drops them again.
Takes (list root live), where live is what `lookup` has found. Only Helm undoes a takeover, and only Helm has `lookup`.
*/}}
{{- define "operators-installer.keepIfFound" -}}
{{- $release := (first .).Release -}}
{{- $live := last . -}}
{{- $annotations := dig "metadata" "annotations" dict $live -}}
{{- $owner := list (get $annotations "meta.helm.sh/release-namespace") (get $annotations "meta.helm.sh/release-name") -}}
{{- /* An object can be given Helm's annotations by hand. All that this chart has applied has a wave. */ -}}
{{- $isOurs := and (deepEqual $owner (list $release.Namespace $release.Name)) (hasKey $annotations "argocd.argoproj.io/sync-wave") -}}
{{- $isFound := and $live (or $release.IsInstall (not $isOurs)) -}}
{{- with get $annotations "operators-installer/found-in-revision" -}}
  {{- /* A rollback counts as a revision. Only the helm program is sure to keep its records in this namespace. */ -}}
  {{- $isFound = or $isFound (ne (add1 (atoi .)) (int64 $release.Revision)) -}}
  {{- if and (not $isFound) (first $).Capabilities.HelmVersion.GitCommit -}}
    {{- $record := lookup "v1" "Secret" $release.Namespace (printf "sh.helm.release.v1.%s.v%s" $release.Name .) -}}
    {{- /* A mark that is older than its revision is from an earlier release of this name. */ -}}
    {{- $marked := "" -}}
    {{- range $live.metadata.managedFields -}}
      {{- if dig "fieldsV1" "f:metadata" "f:annotations" "" . | toString | contains "operators-installer/found-in-revision" -}}
        {{- $marked = .time -}}
      {{- end -}}
    {{- end -}}
    {{- $isStale := and $marked (lt $marked (dig "metadata" "creationTimestamp" "" $record)) -}}
    {{- $isFound = or $isStale (eq (dig "metadata" "labels" "status" "" $record) "failed") -}}
  {{- end -}}
{{- end -}}
{{- if $isFound -}}
{"helm.sh/resource-policy": "keep", "operators-installer/found-in-revision": "{{ $release.Revision }}"}
{{- else -}}
{}
{{- end -}}
{{- end -}}

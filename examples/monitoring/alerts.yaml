# Alerts for drift, as docs/guides/drift.md explains. Keep the one whose metrics you have.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: operators-installer
spec:
  groups:
    - name: operators-installer
      rules:
        # For checkSchedule, from kube-state-metrics: no check has succeeded since the last one was scheduled.
        # A check ends within 280 s, and one that cannot run keeps this true from one schedule to the next.
        - alert: OperatorDriftCheckFailed
          expr: |
            kube_cronjob_status_last_schedule_time{cronjob=~".+-check-[0-9a-f]{10}"}
            unless on (namespace, cronjob) (
              kube_cronjob_status_last_successful_time >= on (namespace, cronjob) kube_cronjob_status_last_schedule_time
            )
          for: 6m
          labels:
            severity: warning
          annotations:
            summary: A pinned operator has drifted, or its check cannot run
            description: Read the log of the last Job of CronJob {{ $labels.namespace }}/{{ $labels.cronjob }}.
        # For `operators-installer status -o prometheus`. node-exporter renames its `namespace` to `exported_namespace`.
        - alert: OperatorNotAtItsPin
          expr: operators_installer_check_failed == 1
          for: 30m
          labels:
            severity: warning
          annotations:
            summary: An operator is not Ready, or OLM cannot resolve its namespace
            description: Run `operators-installer status -n {{ or $labels.exported_namespace $labels.namespace }}` to see why for {{ $labels.name }}.

# The schedule is in a time zone of its own.
checkSchedule: "17 3 * * *"
checkTimeZone: Europe/Berlin
operatorGroups:
  - targetOwnNamespace: true
operators:
  - name: demo
    channel: stable
    source: ci-catalog
    sourceNamespace: olm
    installPlanApproval: Manual
    csv: demo.v1.1.0

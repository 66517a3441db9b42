# Rules are compared whole, so a permission that nothing asked for fails a case.
# The documents are the accounts of the approvers and verifiers, then a Role and a binding for each, then the uninstall's.
suite: Permissions
templates: [rbac.yaml]
release: {namespace: home}
set:
  helmTest: false
  operatorDefaults: {installPlanApproverWaitLoopInsideJob: true, installPlanVerifierWaitLoopInsideJob: true}
  operators:
    demo: {name: demo, installPlanApproval: Manual, csv: demo.v1.0.0, selfRepair: false}
tests:
  - it: lets the verifier only read and report, whatever is switched on
    set:
      operators.demo: {holdAtPin: true, selfRepair: true, allowDowngrade: true, deleteCSVOnUninstall: true}
    documentIndex: 4
    asserts:
      - matchRegex: {path: metadata.name, pattern: ^demo-verifier-}
      - equal:
          path: rules
          value:
            - &read {apiGroups: &olm [operators.coreos.com], resources: [subscriptions, installplans, clusterserviceversions], verbs: [list, watch]}
            - &deployments {apiGroups: [apps], resources: [deployments], verbs: [list, watch]}
            - &groups {apiGroups: *olm, resources: [operatorgroups], verbs: [list]}
            - &catalog {apiGroups: [packages.operators.coreos.com], resources: [packagemanifests], verbs: [list]}
            - &conditions {apiGroups: *olm, resources: [operatorconditions], verbs: [list]}
            - &report {apiGroups: *olm, resources: [subscriptions, subscriptions/status], resourceNames: [demo], verbs: [patch]}
            - &events {apiGroups: [""], resources: [events], verbs: [create]}
            - &runs {apiGroups: [""], resources: [configmaps], resourceNames: [operators-installer-runs-4ab7820c6a], verbs: [get]}
  - it: lets the approver also patch plans and remove its own guard
    documentIndex: 2
    asserts:
      - hasDocuments: {count: 6}
      - equal:
          path: rules
          value:
            - *read
            - *deployments
            - *groups
            - *catalog
            - *report
            - *events
            - *runs
            - {apiGroups: *olm, resources: [installplans], verbs: [patch]}
            - &ownGuard {apiGroups: *olm, resources: &csvs [clusterserviceversions], resourceNames: [demo-pin-guard], verbs: [delete]}
  - it: adds deleting plans for selfRepair
    set: {operators.demo.selfRepair: true}
    documentIndex: 2
    asserts:
      - equal:
          path: rules
          value:
            - *read
            - *deployments
            - *groups
            - *catalog
            - *report
            - *events
            - *runs
            - &replacePlans {apiGroups: *olm, resources: [installplans], verbs: [patch, delete]}
            - *ownGuard
  - it: adds creating a CSV for holdAtPin, and patching the guards of the namespace's held operators
    set:
      operators.demo.holdAtPin: true
      operators.far: {name: far, installPlanApproval: Manual, csv: far.v1.0.0, holdAtPin: true, namespace: tools}
      operators.held: {name: held, installPlanApproval: Manual, csv: held.v1.0.0, holdAtPin: true, annotations: &later {argocd.argoproj.io/sync-wave: 1}}
      operators.loose: {name: loose, installPlanApproval: Manual, csv: loose.v1.0.0, annotations: *later}
    documentIndex: 0
    asserts:
      - equal:
          path: items[6].rules
          value:
            - *read
            - *deployments
            - *groups
            - *catalog
            - *report
            - *events
            - *runs
            - *replacePlans
            - *ownGuard
            - {apiGroups: *olm, resources: *csvs, verbs: [create]}
            - {apiGroups: *olm, resources: *csvs, resourceNames: [demo-pin-guard, held-pin-guard], verbs: [patch]}
  - it: adds what a handover needs for allowDowngrade
    set: {operators.demo.allowDowngrade: true}
    documentIndex: 2
    asserts:
      - equal:
          path: rules
          value:
            - *read
            - *deployments
            - *groups
            - *catalog
            - *conditions
            - *report
            - *events
            - *runs
            - *replacePlans
            - &anyCsv {apiGroups: *olm, resources: *csvs, verbs: [delete]}
            - {apiGroups: *olm, resources: [subscriptions], verbs: [create]}
            - {apiGroups: *olm, resources: [subscriptions], resourceNames: [demo-handover], verbs: [delete]}
            - {apiGroups: *olm, resources: [subscriptions/status], resourceNames: [demo-handover], verbs: [patch]}
            - {apiGroups: *olm, resources: [clusterserviceversions, clusterserviceversions/status, installplans/status], verbs: [patch]}
  - it: adds the same for allowReinstall
    set:
      operators.demo: {holdAtPin: true, allowReinstall: true}
    documentIndex: 2
    asserts:
      - lengthEqual: {path: rules, count: 16}
      - contains: {path: rules, content: *anyCsv}
  - it: gives a shared approver what any of its operators needs, by name
    set:
      operators.follower: {name: follower, installPlanApproval: Automatic, allowDowngrade: true}
      operators.held: {name: held, installPlanApproval: Manual, csv: held.v1.0.0, holdAtPin: true}
    documentIndex: 2
    asserts:
      - hasDocuments: {count: 6}
      - equal:
          path: rules
          value:
            - *read
            - *deployments
            - *groups
            - *catalog
            - {apiGroups: *olm, resources: [subscriptions, subscriptions/status], resourceNames: [demo, follower, held], verbs: [patch]}
            - *events
            - *runs
            - *replacePlans
            - {apiGroups: *olm, resources: *csvs, resourceNames: [demo-pin-guard, follower-pin-guard, held-pin-guard], verbs: [delete]}
            - {apiGroups: *olm, resources: *csvs, verbs: [create]}
            - {apiGroups: *olm, resources: *csvs, resourceNames: [held-pin-guard], verbs: [patch]}
  - it: adds nothing to the approver for hops, neighbours or the uninstall
    set:
      operators.demo: {automaticIntermediateManualUpgrades: true, allowUpgradesOf: "*", deleteCSVOnUninstall: true}
    documentIndex: 2
    asserts:
      - lengthEqual: {path: rules, count: 9}
      - contains: {path: rules, content: *ownGuard}
      - notContains: {path: rules, content: *replacePlans}
  - it: adds reading its own Job with the loop off
    set: {operators.demo.installPlanVerifierWaitLoopInsideJob: false}
    documentIndex: 4
    asserts:
      - lengthEqual: {path: rules, count: 8}
      - isSubset: {path: "rules[7]", content: {apiGroups: [batch], resources: [jobs], verbs: [get]}}
      - matchRegex: {path: "rules[7].resourceNames[0]", pattern: ^demo-verifier-}
  - it: lets the uninstall delete its own Subscription and a CSV, and no CRD
    set: {operators.demo.deleteCSVOnUninstall: true}
    documentIndex: 7
    asserts:
      - lengthEqual: {path: rules, count: 4}
      - equal: {path: "rules[0]", value: *read}
      - equal: {path: "rules[1]", value: {apiGroups: *olm, resources: [subscriptions], resourceNames: [demo], verbs: [delete]}}
      - equal: {path: "rules[2]", value: *anyCsv}
      - isSubset: {path: "rules[3]", content: {apiGroups: [batch], resources: [jobs], verbs: [get, patch]}}
      - matchRegex: {path: "rules[3].resourceNames[0]", pattern: ^demo-uninstall-}
  - it: grants nothing across the cluster
    set:
      operators.demo: {holdAtPin: true, allowDowngrade: true, deleteCSVOnUninstall: true, namespace: tools}
    asserts:
      - matchRegex: {path: kind, pattern: ^(ServiceAccount|Role|RoleBinding)$}
      - equal: {path: metadata.namespace, value: tools}

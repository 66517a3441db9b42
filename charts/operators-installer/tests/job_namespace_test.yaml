suite: jobNamespace
templates: [jobs.yaml, rbac.yaml, code.yaml]
set:
  helmTest: false
  jobNamespace: jobs
  operatorDefaults: {name: demo, installPlanApproval: Manual, csv: demo.v1.0.0}
  operators:
    one: {namespace: one}
    two: {namespace: two}
tests:
  - it: puts one pair of Jobs and the code there
    asserts:
      - {template: jobs.yaml, hasDocuments: {count: 2}}
      - {template: jobs.yaml, equal: {path: metadata.namespace, value: jobs}}
      - {template: jobs.yaml, contains: {path: &args "spec.template.spec.containers[0].args", content: --job-namespace=jobs}}
      - {template: code.yaml, equal: {path: metadata.namespace, value: jobs}}
  - it: names the Jobs alike for one operator, so that a second one joins them
    template: jobs.yaml
    set: {operators.two: null}
    asserts:
      - matchRegex: {path: metadata.name, pattern: "^operators-(approver|verifier)-[0-9a-f]{10}$"}
  - it: makes the permissions one hook, whose items are hooks too
    template: rbac.yaml
    asserts:
      - hasDocuments: {count: 1}
      - isKind: {of: List}
      - lengthEqual: {path: items, count: 14}
      - equal:
          path: metadata.annotations
          value: &hook
            argocd.argoproj.io/hook: Sync
            argocd.argoproj.io/hook-delete-policy: BeforeHookCreation,HookSucceeded,HookFailed
            argocd.argoproj.io/sync-wave: "-45"
            helm.sh/hook: post-install,post-upgrade,post-rollback
            helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
            helm.sh/hook-weight: "-45"
      - equal: {path: "items[*].metadata.annotations", value: *hook}
  - it: renders plain documents with hooks off
    template: rbac.yaml
    set: {approveManualInstallPlanViaHook: false}
    asserts:
      - hasDocuments: {count: 14}
      - matchRegex: {path: kind, pattern: ^(ServiceAccount|Role|RoleBinding)$}
  - it: grants nothing there with the loops on
    template: rbac.yaml
    set:
      approveManualInstallPlanViaHook: false
      operatorDefaults: {installPlanApproverWaitLoopInsideJob: true, installPlanVerifierWaitLoopInsideJob: true}
    asserts:
      - hasDocuments: {count: 10}
  - it: moves the uninstall there too, with a hook of its own for the permissions
    set: {operators.two.deleteCSVOnUninstall: true}
    asserts:
      - {template: jobs.yaml, documentIndex: 2, equal: {path: metadata.namespace, value: jobs}}
      - {template: jobs.yaml, documentIndex: 2, matchRegex: {path: "spec.template.spec.containers[0].args[-1:]", pattern: '"namespace":"two"'}}
      - {template: jobs.yaml, documentIndex: 2, contains: {path: *args, content: --job-namespace=jobs}}
      - {template: rbac.yaml, documentIndex: 1, equal: {path: 'metadata.annotations["helm.sh/hook"]', value: pre-delete}}
      - {template: rbac.yaml, documentIndex: 1, lengthEqual: {path: items, count: 5}}

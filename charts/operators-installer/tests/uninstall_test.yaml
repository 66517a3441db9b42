suite: deleteCSVOnUninstall
templates: [jobs.yaml, rbac.yaml, code.yaml]
release: {name: release, namespace: home}
set:
  operators:
    demo: {name: demo, installPlanApproval: Automatic, deleteCSVOnUninstall: true}
tests:
  - it: adds pre-delete hooks that no sync runs
    asserts: &onlyOnDelete
      - equal: {path: 'metadata.annotations["helm.sh/hook"]', value: pre-delete}
      - equal: {path: 'metadata.annotations["helm.sh/hook-delete-policy"]', value: "before-hook-creation,hook-succeeded"}
      - notExists: {path: 'metadata.annotations["argocd.argoproj.io/hook"]'}
      - {template: jobs.yaml, hasDocuments: {count: 1}}
      - {template: jobs.yaml, equal: {path: &weight 'metadata.annotations["helm.sh/hook-weight"]', value: "-40"}}
      - {template: rbac.yaml, equal: {path: *weight, value: "-45"}}
      - {template: code.yaml, equal: {path: *weight, value: "-45"}}
  - it: adds them with hooks off too
    set: {approveManualInstallPlanViaHook: false}
    asserts: *onlyOnDelete
  - it: names the release that must own the Subscription, and ends within Helm's timeout
    template: jobs.yaml
    asserts:
      - equal:
          path: spec.template.spec.containers[0].args
          value: [uninstall, --release=home/release, '--pins=[{"automatic":true,"namespace":"home","subscription":"demo"}]']
      - equal: {path: spec.activeDeadlineSeconds, value: 240}
  - it: adds nothing when it is off
    set: {operators.demo.deleteCSVOnUninstall: false}
    asserts:
      - hasDocuments: {count: 0}

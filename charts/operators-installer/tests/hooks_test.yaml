suite: Hooks, weights and waves
templates: [jobs.yaml, rbac.yaml, code.yaml]
release: {namespace: home}
set:
  helmTest: false
  operators:
    demo: {name: demo, installPlanApproval: Manual, csv: demo.v1.0.0}
tests:
  - it: makes everything a hook of both Helm and Argo CD
    asserts:
      - isSubset:
          path: metadata.annotations
          content:
            helm.sh/hook: post-install,post-upgrade,post-rollback
            argocd.argoproj.io/hook: Sync
  - it: creates permissions and code first, and removes them afterwards
    templates: [rbac.yaml, code.yaml]
    asserts:
      - equal: {path: &weight 'metadata.annotations["helm.sh/hook-weight"]', value: "-45"}
      - equal: {path: &wave 'metadata.annotations["argocd.argoproj.io/sync-wave"]', value: "-45"}
      - equal: {path: &policy 'metadata.annotations["helm.sh/hook-delete-policy"]', value: "before-hook-creation,hook-succeeded"}
      - equal: {path: &argoPolicy 'metadata.annotations["argocd.argoproj.io/hook-delete-policy"]', value: "BeforeHookCreation,HookSucceeded,HookFailed"}
  - it: runs all approvers before any verifier, and those that make guards first
    template: jobs.yaml
    set:
      operators.held: {name: held, installPlanApproval: Manual, csv: held.v1.0.0, holdAtPin: true, namespace: tools}
    asserts:
      - {documentIndex: 0, equal: {path: *weight, value: "-40"}}
      - {documentIndex: 1, equal: {path: *weight, value: "-10"}}
      - {documentIndex: 2, equal: {path: *weight, value: "-41"}}
      - {documentIndex: 3, equal: {path: *weight, value: "-10"}}
      - {documentIndex: 0, equal: {path: *wave, value: "-40"}}
      - {documentIndex: 1, equal: {path: *wave, value: "-10"}}
      - {documentIndex: 2, equal: {path: *wave, value: "-40"}}
  - it: keeps a Job for a day for its log
    template: jobs.yaml
    asserts:
      - equal: {path: *policy, value: before-hook-creation}
      - equal: {path: *argoPolicy, value: "BeforeHookCreation,HookSucceeded"}
      - equal: {path: spec.ttlSecondsAfterFinished, value: 86400}
  - it: asks for no log where Helm is a library, as here and in Flux, whose controller would panic
    template: jobs.yaml
    set: {operators.demo.deleteCSVOnUninstall: true}
    asserts:
      - notExists: {path: 'metadata.annotations["helm.sh/hook-output-log-policy"]'}
  - it: has only the same waves with hooks off, and no TTL
    set: {approveManualInstallPlanViaHook: false}
    asserts:
      - {template: rbac.yaml, equal: {path: metadata.annotations, value: {argocd.argoproj.io/sync-wave: "-45"}}}
      - {template: code.yaml, equal: {path: metadata.annotations, value: {argocd.argoproj.io/sync-wave: "-45"}}}
      - {template: jobs.yaml, documentIndex: 0, equal: {path: metadata.annotations, value: {argocd.argoproj.io/sync-wave: "-40"}}}
      - {template: jobs.yaml, documentIndex: 1, equal: {path: metadata.annotations, value: {argocd.argoproj.io/sync-wave: "-10"}}}
      - {template: jobs.yaml, notExists: {path: spec.ttlSecondsAfterFinished}}
  - it: moves the Jobs along with the Subscription's wave
    template: jobs.yaml
    set:
      operators.demo.annotations: {argocd.argoproj.io/sync-wave: 0}
    asserts:
      - {documentIndex: 0, equal: {path: *wave, value: "0"}}
      - {documentIndex: 1, equal: {path: *wave, value: "1"}}
      - {documentIndex: 0, equal: {path: *weight, value: "-2"}}
      - {documentIndex: 1, equal: {path: *weight, value: "-1"}}
  - it: leaves the verifier where it is while the Subscription comes before it
    template: jobs.yaml
    set:
      operators.demo.annotations: {argocd.argoproj.io/sync-wave: "-20"}
    asserts:
      - {documentIndex: 0, equal: {path: *wave, value: "-20"}}
      - {documentIndex: 0, equal: {path: *weight, value: "-20"}}
      - {documentIndex: 1, equal: {path: *wave, value: "-10"}}
  - it: renders nothing for an Automatic operator
    set: {operators.demo.installPlanApproval: Automatic}
    asserts:
      - hasDocuments: {count: 0}

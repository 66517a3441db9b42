# tests/e2e/test_nothing_is_lost.py has what real Helm makes of these.
suite: What the cluster already has
release: {name: release, namespace: home, upgrade: true, revision: 5}
set:
  operatorGroups: [{}]
  operators:
    demo: {name: demo, installPlanApproval: Automatic}
kubernetesProvider:
  scheme:
    v1/ConfigMap: {gvr: {version: v1, resource: configmaps}, namespaced: true}
    v1/Secret: {gvr: {version: v1, resource: secrets}, namespaced: true}
    operators.coreos.com/v1/OperatorGroup: {gvr: {group: operators.coreos.com, version: v1, resource: operatorgroups}, namespaced: true}
    operators.coreos.com/v1alpha1/Subscription: {gvr: {group: operators.coreos.com, version: v1alpha1, resource: subscriptions}, namespaced: true}
    operators.coreos.com/v1alpha1/ClusterServiceVersion: {gvr: {group: operators.coreos.com, version: v1alpha1, resource: clusterserviceversions}, namespaced: true}
  objects:
    - {apiVersion: v1, kind: ConfigMap, metadata: {name: kube-root-ca.crt, namespace: home}}
    - {apiVersion: operators.coreos.com/v1, kind: OperatorGroup, metadata: {name: home, namespace: home}}
    - {apiVersion: operators.coreos.com/v1alpha1, kind: ClusterServiceVersion, metadata: {name: held-pin-guard, namespace: home}}
    - apiVersion: operators.coreos.com/v1alpha1
      kind: Subscription
      metadata:
        name: demo
        namespace: home
        annotations:
          meta.helm.sh/release-name: release
          meta.helm.sh/release-namespace: home
          argocd.argoproj.io/sync-wave: "-40"
          operators-installer/found-in-revision: "4"
tests:
  - it: keeps what the release does not own yet
    template: operatorgroups.yaml
    asserts:
      - isSubset: &kept
          path: metadata.annotations
          content: {helm.sh/resource-policy: keep}
  - it: stops keeping it in the revision after the takeover
    template: subscriptions.yaml
    asserts:
      - equal: {path: metadata.annotations, value: {argocd.argoproj.io/sync-wave: "-40"}}
  - it: goes on keeping it after a rollback
    template: subscriptions.yaml
    release: {revision: 6}
    asserts:
      - isSubset: *kept
  - it: renders no Job for an Automatic operator that has no guard
    template: jobs.yaml
    asserts:
      - hasDocuments: {count: 0}
  - it: renders an approver where it finds a guard
    template: jobs.yaml
    set: {operators.demo.name: held}
    asserts: &approver
      - hasDocuments: {count: 1}
      - matchRegex: {path: metadata.name, pattern: -approver-}
  - it: renders one where the defaults hold
    template: jobs.yaml
    set: {operatorDefaults: {holdAtPin: true}}
    asserts: *approver
  - it: renders one where holding is switched off
    template: jobs.yaml
    set: {operators.demo.holdAtPin: false}
    asserts: *approver
  - it: keeps one list of runs in the release's namespace, also with no operator
    template: runs.yaml
    set: {operators.demo: null}
    asserts:
      - hasDocuments: {count: 1}
      - equal: {path: data, value: {runs: ""}}
      - equal: {path: metadata.namespace, value: home}

suite: Subscriptions
templates: [subscriptions.yaml]
release: {name: release, namespace: home}
set:
  operators:
    demo: {name: demo, installPlanApproval: Manual, csv: demo.v1.0.0}
tests:
  - it: renders what is left out as empty text, in the release's namespace
    asserts:
      - containsDocument: {apiVersion: operators.coreos.com/v1alpha1, kind: Subscription, name: demo, namespace: home}
      - equal:
          path: spec
          value: {name: demo, installPlanApproval: Manual, startingCSV: demo.v1.0.0, channel: "", source: "", sourceNamespace: ""}
  - it: passes on its fields
    set:
      operators.demo: {namespace: tools, channel: stable, source: catalog, sourceNamespace: olm, config: {env: [{name: A, value: "true"}]}}
    asserts:
      - equal: {path: metadata.namespace, value: tools}
      - isSubset:
          path: spec
          content: {channel: stable, source: catalog, sourceNamespace: olm, config: {env: [{name: A, value: "true"}]}}
  - it: gives an Automatic operator no pin and none of our annotations
    set:
      operators.demo: {installPlanApproval: Automatic, csv: "", allowDowngrade: true}
    asserts:
      - isSubset: {path: spec, content: {installPlanApproval: Automatic, startingCSV: ""}}
      - equal: {path: metadata.annotations, value: {argocd.argoproj.io/sync-wave: "-40"}}
  - it: states no rule that is at its default
    asserts:
      - matchRegex: {path: 'metadata.annotations["operators-installer/run"]', pattern: "^[0-9a-f]{10}$"}
      - notExists: {path: 'metadata.annotations["operators-installer/version"]'}
      - notExists: {path: 'metadata.annotations["operators-installer/intermediate-upgrades"]'}
      - notExists: {path: 'metadata.annotations["operators-installer/allow-upgrades-of"]'}
      - notExists: {path: 'metadata.annotations["operators-installer/hold-at-pin"]'}
      - notExists: {path: 'metadata.annotations["operators-installer/self-repair"]'}
      - notExists: {path: 'metadata.annotations["operators-installer/allow-downgrade"]'}
      - notExists: {path: 'metadata.annotations["operators-installer/allow-reinstall"]'}
  - it: states its rules for its neighbours
    set:
      operators.demo:
        version: 1.0.0
        automaticIntermediateManualUpgrades: true
        allowUpgradesOf: [one, two]
        holdAtPin: true
        selfRepair: false
        allowDowngrade: true
        allowReinstall: true
    asserts:
      - isSubset:
          path: metadata.annotations
          content:
            operators-installer/version: 1.0.0
            operators-installer/intermediate-upgrades: "true"
            operators-installer/allow-upgrades-of: one,two
            operators-installer/hold-at-pin: "true"
            operators-installer/self-repair: "false"
            operators-installer/allow-downgrade: "true"
            operators-installer/allow-reinstall: "true"
  - it: clears a refusal on each sync with hooks on, and is no hook itself
    asserts:
      - equal: {path: 'metadata.annotations["operators-installer/refused"]', value: ""}
      - notExists: {path: 'metadata.annotations["helm.sh/hook"]'}
  - it: lets a refusal stand with hooks off
    set: {approveManualInstallPlanViaHook: false}
    asserts:
      - notExists: {path: 'metadata.annotations["operators-installer/refused"]'}
  - it: takes labels and annotations as text
    set:
      nameOverride: renamed
      commonLabels: {team: common, shared: true}
      operators.demo: {labels: {team: own}, annotations: {attempts: 3}}
    asserts:
      - isSubset:
          path: metadata.labels
          content: {team: own, shared: "true", app.kubernetes.io/name: renamed, app.kubernetes.io/instance: release}
      - equal: {path: metadata.annotations.attempts, value: "3"}

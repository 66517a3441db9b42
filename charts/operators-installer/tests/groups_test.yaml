suite: Namespaces and OperatorGroups
templates: [namespaces.yaml, operatorgroups.yaml]
release: {namespace: home}
tests:
  - it: renders neither by default
    asserts:
      - hasDocuments: {count: 0}
  - it: puts a group with no name and no targets in the release's namespace, with no spec
    set:
      operatorGroups: [{otherTargetNamespaces: null}]
    asserts:
      - template: operatorgroups.yaml
        containsDocument: {apiVersion: operators.coreos.com/v1, kind: OperatorGroup, name: home, namespace: home}
      - template: operatorgroups.yaml
        notExists: {path: spec}
      - template: operatorgroups.yaml
        equal: {path: metadata.annotations, value: {argocd.argoproj.io/sync-wave: "-50"}}
      - template: namespaces.yaml
        hasDocuments: {count: 0}
  - it: creates the namespace first, and labels only it
    set:
      operatorGroups: {any: {name: tools, createNamespace: true, namespaceLabels: {monitored: true, empty: ""}}}
    asserts:
      - template: namespaces.yaml
        equal: {path: metadata.name, value: tools}
      - template: namespaces.yaml
        isSubset: {path: metadata.labels, content: {monitored: "true", empty: ""}}
      - template: namespaces.yaml
        isSubset: {path: metadata.annotations, content: {argocd.argoproj.io/sync-wave: "-60"}}
      - template: operatorgroups.yaml
        notExists: {path: metadata.labels.monitored}
  - it: tells every tool to keep the namespace, whatever the user's annotations say
    template: namespaces.yaml
    set:
      operatorGroups:
        - createNamespace: true
          namespaceAnnotations:
            openshift.io/node-selector: ""
            helm.sh/resource-policy: delete
            argocd.argoproj.io/sync-options: ServerSideApply=true, Prune=false
    asserts:
      - equal:
          path: metadata.annotations
          value:
            openshift.io/node-selector: ""
            helm.sh/resource-policy: keep
            argocd.argoproj.io/sync-options: Prune=false,Delete=false,ServerSideApply=true
            argocd.argoproj.io/compare-options: IgnoreExtraneous
            argocd.argoproj.io/sync-wave: "-60"
  - it: lets the namespace go with keepNamespace off
    template: namespaces.yaml
    set:
      operatorGroups: [{createNamespace: true, keepNamespace: false}]
    asserts:
      - equal: {path: metadata.annotations, value: {argocd.argoproj.io/sync-wave: "-60"}}
  - it: targets its own namespace first, and each one once
    template: operatorgroups.yaml
    set:
      operatorGroups: [{name: tools, targetOwnNamespace: true, otherTargetNamespaces: [apps, tools, 123]}]
    asserts:
      - equal: {path: spec, value: {targetNamespaces: [tools, apps, "123"]}}
  - it: targets others without its own
    template: operatorgroups.yaml
    set:
      operatorGroups: [{name: tools, otherTargetNamespaces: [apps]}]
    asserts:
      - equal: {path: spec, value: {targetNamespaces: [apps]}}
  - it: takes an upgrade strategy and annotations, and still covers all namespaces
    template: operatorgroups.yaml
    set:
      operatorGroups:
        - upgradeStrategy: TechPreviewUnsafeFailForward
          annotations: {operatorframework.io/bundle-unpack-timeout: 20m}
    asserts:
      - equal: {path: spec, value: {upgradeStrategy: TechPreviewUnsafeFailForward}}
      - equal:
          path: metadata.annotations
          value: {argocd.argoproj.io/sync-wave: "-50", operatorframework.io/bundle-unpack-timeout: 20m}
  - it: refuses two groups in one namespace
    template: operatorgroups.yaml
    set:
      operatorGroups: [{name: home}, {}]
    asserts:
      - failedTemplate: {errorPattern: 'operatorGroups\[1\].name: home is already operatorGroups\[0\].*remove one'}
  - it: accepts two groups in two namespaces
    template: operatorgroups.yaml
    set:
      operatorGroups: [{name: tools}, {}]
    asserts:
      - hasDocuments: {count: 2}

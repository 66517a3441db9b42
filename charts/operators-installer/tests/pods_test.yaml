suite: The Jobs' pods
templates: [jobs.yaml, code.yaml]
set:
  helmTest: false
  operators:
    demo: {name: demo, installPlanApproval: Manual, csv: demo.v1.0.0, deleteCSVOnUninstall: true}
tests:
  - it: passes the restricted level with no fixed UID
    template: jobs.yaml
    asserts:
      - hasDocuments: {count: 3}
      - equal: {path: spec.template.spec.securityContext, value: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}}
      - equal:
          path: spec.template.spec.containers[0].securityContext
          value: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
  - it: runs no shell, has resources and an env list to patch, and is not placed
    template: jobs.yaml
    asserts:
      - isSubset:
          path: &container spec.template.spec.containers[0]
          content:
            imagePullPolicy: IfNotPresent
            resources: {requests: {cpu: 50m, memory: 64Mi}, limits: {cpu: "1", memory: 256Mi}}
            env: [{name: JOB_NAME, valueFrom: {fieldRef: {fieldPath: "metadata.labels['job-name']"}}}]
      - notExists: {path: spec.template.spec.initContainers}
      - notExists: {path: spec.template.spec.imagePullSecrets}
      - notExists: {path: spec.template.spec.tolerations}
      - notExists: {path: spec.template.spec.nodeSelector}
      - notExists: {path: spec.template.spec.affinity}
      - notExists: {path: spec.template.spec.priorityClassName}
      - notExists: {path: spec.template.metadata.annotations}
  - it: takes every pod setting
    template: jobs.yaml
    set:
      installPlanApproverAndVerifyJobsImage: registry.test/python:3@sha256:0123
      installPlanApproverAndVerifyJobsImagePullSecret: pull
      installPlanApproverAndVerifyJobsTolerations: &tolerations [{key: infra, operator: Exists}]
      imagePullPolicy: Never
      resources: {limits: {memory: 1Gi}}
      nodeSelector: {infra: true}
      affinity: &affinity {podAffinity: {preferredDuringSchedulingIgnoredDuringExecution: []}}
      priorityClassName: low
      podLabels: {team: a}
      podAnnotations: {sidecar.istio.io/inject: false}
      podSecurityContext: {runAsUser: 1001}
      securityContext: {readOnlyRootFilesystem: false}
    asserts:
      - isSubset:
          path: spec.template.spec
          content:
            imagePullSecrets: [{name: pull}]
            tolerations: *tolerations
            nodeSelector: {infra: "true"}
            affinity: *affinity
            priorityClassName: low
            securityContext: {runAsNonRoot: true, runAsUser: 1001, seccompProfile: {type: RuntimeDefault}}
      - isSubset: {path: *container, content: {image: "registry.test/python:3@sha256:0123", imagePullPolicy: Never}}
      - equal: {path: "spec.template.spec.containers[0].resources.limits.memory", value: 1Gi}
      - equal: {path: "spec.template.spec.containers[0].securityContext.readOnlyRootFilesystem", value: false}
      - equal: {path: spec.template.metadata.annotations, value: {sidecar.istio.io/inject: "false"}}
      - equal: {path: spec.template.metadata.labels.team, value: a}
      - notExists: {path: metadata.labels.team}
  - it: adds variables as text, and references as they are
    template: jobs.yaml
    set:
      installPlanApproverAndVerifyJobsExtraEnv:
        - {name: PORT, value: 8080}
        - &reference {name: HTTPS_PROXY, valueFrom: {secretKeyRef: {name: proxy, key: url}}}
    asserts:
      - equal: {path: "spec.template.spec.containers[0].env[1]", value: {name: PORT, value: "8080"}}
      - equal: {path: "spec.template.spec.containers[0].env[2]", value: *reference}
  - it: puts fullnameOverride before each name
    set: {fullnameOverride: team}
    asserts:
      - matchRegex: {path: metadata.name, pattern: "^team-(demo-(approver|verifier|uninstall)|operators-(installer|uninstall)-code-[0-9]+)-[0-9a-f]{10}$"}
  - it: mounts the code, of which only a namespace that has a Job gets a copy
    set:
      operators.near: {name: near, installPlanApproval: Manual, csv: near.v1.0.0}
      operators.far: {name: far, installPlanApproval: Manual, csv: far.v1.0.0, namespace: far}
      operators.free: {name: free, installPlanApproval: Automatic, namespace: free}
    asserts:
      - {template: code.yaml, notEqual: {path: metadata.namespace, value: free}}
      - template: jobs.yaml
        isSubset:
          path: *container
          content:
            volumeMounts: [{name: code, mountPath: /opt/operators-installer, readOnly: true}]
  - it: mounts nothing with codeFromImage
    set: {codeFromImage: true}
    asserts:
      - {template: code.yaml, hasDocuments: {count: 0}}
      - {template: jobs.yaml, notExists: {path: spec.template.spec.volumes}}
      - {template: jobs.yaml, notExists: {path: "spec.template.spec.containers[0].volumeMounts"}}
      - {template: jobs.yaml, equal: {path: "spec.template.spec.containers[0].command", value: [python3, -I, -B, -m, operators_installer]}}

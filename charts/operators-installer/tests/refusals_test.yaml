# Each refusal stands beside a similar input that passes.
suite: Refusals
templates: [subscriptions.yaml]
tests:
  - it: refuses an operator with no name
    set:
      operators: [{installPlanApproval: Automatic}]
    asserts:
      - failedTemplate: {errorPattern: 'operators\[0\].name is required: give'}
  - it: accepts only a name and Automatic
    set:
      operators: [{name: demo, installPlanApproval: Automatic}]
    asserts:
      - hasDocuments: {count: 1}

  - it: refuses no installPlanApproval
    set:
      operators: [{name: demo}]
    asserts:
      - failedTemplate: {errorPattern: 'operators\[0\].installPlanApproval is required: Manual pins demo'}
  - it: accepts installPlanApproval from operatorDefaults
    set:
      operatorDefaults: {installPlanApproval: Automatic}
      operators: [{name: demo}]
    asserts:
      - hasDocuments: {count: 1}

  - it: refuses Manual with an empty csv, by its key in a map
    set:
      operators: {mine: {name: demo, installPlanApproval: Manual, csv: ""}}
    asserts:
      - failedTemplate: {errorPattern: 'operators.mine.csv is required.*operators-installer versions demo'}
  - it: accepts Automatic with an empty csv
    set:
      operators: [{name: demo, installPlanApproval: Automatic, csv: ""}]
    asserts:
      - hasDocuments: {count: 1}

  - it: refuses a pin that was pasted with an invisible character
    set:
      operators: [{name: demo, installPlanApproval: Manual, csv: "demo.v1.0.0\u200b"}]
    asserts:
      - failedTemplate: {errorPattern: 'operators\[0\].csv: .demo.v1.0.0.u200b. has a space or an invisible character.*Remove it'}
  - it: accepts a pin with no version in it
    set:
      operators: [{name: demo, installPlanApproval: Manual, csv: anzo-operator}]
    asserts:
      - hasDocuments: {count: 1}

  - it: refuses a channel that may have lost a zero
    set:
      operators: [{name: demo, installPlanApproval: Manual, csv: demo.v1.0.0, channel: 4.1}]
    asserts:
      - failedTemplate: {errorPattern: 'operators\[0\].channel is the number 4.1.*Quote it'}
  - it: accepts that channel in quotes
    set:
      operators: [{name: demo, installPlanApproval: Manual, csv: demo.v1.0.0, channel: "4.1"}]
    asserts:
      - hasDocuments: {count: 1}

  - it: refuses that channel in operatorDefaults, and says where it is
    set:
      operatorDefaults: {channel: 4.1}
      operators: [{name: demo, installPlanApproval: Manual, csv: demo.v1.0.0}]
    asserts:
      - failedTemplate: {errorPattern: 'operatorDefaults.channel is the number 4.1'}
  - it: accepts a channel with two digits after the point
    set:
      operatorDefaults: {channel: 4.14}
      operators: [{name: demo, installPlanApproval: Manual, csv: demo.v1.0.0}]
    asserts:
      - hasDocuments: {count: 1}

  - it: refuses a duration in other units
    set:
      operators: [{name: demo, installPlanApproval: Manual, csv: demo.v1.0.0, attemptSeconds: 5min}]
    asserts:
      - failedTemplate: {errorPattern: 'operators.0.attemptSeconds.*a duration.*90s or 1h30m'}
  - it: accepts a duration in minutes
    set:
      operators: [{name: demo, installPlanApproval: Manual, csv: demo.v1.0.0, attemptSeconds: 5m}]
    asserts:
      - hasDocuments: {count: 1}

  - it: refuses a duration that the Job could not read
    set:
      operators: [{name: demo, installPlanApproval: Manual, csv: demo.v1.0.0, attemptSeconds: 1h999999999s}]
    asserts:
      - failedTemplate: {errorPattern: 'operators\[0\].attemptSeconds: .* is more than 999999999 seconds. Give less'}
  - it: accepts the longest duration
    set:
      operators: [{name: demo, installPlanApproval: Manual, csv: demo.v1.0.0, attemptSeconds: 999999999s}]
    asserts:
      - hasDocuments: {count: 1}

  - it: refuses holdAtPin on an Automatic operator
    set:
      operators: [{name: demo, installPlanApproval: Automatic, holdAtPin: true}]
    asserts:
      - failedTemplate: {errorPattern: 'operators\[0\].holdAtPin needs installPlanApproval: Manual.*Switch it off'}
  - it: accepts holdAtPin that reaches one only from operatorDefaults
    set:
      operatorDefaults: {holdAtPin: true}
      operators: [{name: demo, installPlanApproval: Automatic}]
    asserts:
      - hasDocuments: {count: 1}

  - it: refuses allowReinstall without holdAtPin
    set:
      operatorDefaults: {holdAtPin: true, allowReinstall: true}
      operators: [{name: demo, installPlanApproval: Manual, csv: demo.v1.0.0, holdAtPin: false}]
    asserts:
      - failedTemplate: {errorPattern: 'operators\[0\].allowReinstall needs holdAtPin.*Set holdAtPin: true'}
  - it: accepts allowReinstall with holdAtPin from operatorDefaults
    set:
      operatorDefaults: {holdAtPin: true}
      operators: [{name: demo, installPlanApproval: Manual, csv: demo.v1.0.0, allowReinstall: true}]
    asserts:
      - hasDocuments: {count: 1}
  - it: refuses allowReinstall on an Automatic operator
    set:
      operatorDefaults: {holdAtPin: true}
      operators: [{name: demo, installPlanApproval: Automatic, allowReinstall: true}]
    asserts:
      - failedTemplate: {errorPattern: 'operators\[0\].allowReinstall needs holdAtPin.*on a Manual operator'}
  - it: accepts allowReinstall that reaches one only from operatorDefaults
    set:
      operatorDefaults: {allowReinstall: true}
      operators: [{name: demo, installPlanApproval: Automatic}]
    asserts:
      - notExists: {path: 'metadata.annotations["operators-installer/allow-reinstall"]'}

  - it: refuses one of the chart's own annotations
    set:
      operators: [{name: demo, installPlanApproval: Manual, csv: demo.v1.0.0, annotations: {operators-installer/hold-at-pin: "true"}}]
    asserts:
      - failedTemplate: {errorPattern: 'operators.0.annotations.*hold-at-pin.*removed, as it belongs to the chart'}
  - it: accepts a similar annotation
    set:
      operators: [{name: demo, installPlanApproval: Manual, csv: demo.v1.0.0, annotations: {example.test/hold-at-pin: "true"}}]
    asserts:
      - hasDocuments: {count: 1}

  - it: refuses a wave that is not after the Jobs' permissions
    set:
      operators: [{name: demo, installPlanApproval: Manual, csv: demo.v1.0.0, annotations: {argocd.argoproj.io/sync-wave: -45}}]
    asserts:
      - failedTemplate: {errorPattern: 'operators\[0\].annotations: .* must be a whole number above -45'}
  - it: accepts the next wave
    set:
      operators: [{name: demo, installPlanApproval: Manual, csv: demo.v1.0.0, annotations: {argocd.argoproj.io/sync-wave: -44}}]
    asserts:
      - hasDocuments: {count: 1}

  - it: refuses a wave that is no number
    set:
      operatorDefaults: {annotations: {argocd.argoproj.io/sync-wave: first}}
      operators: [{name: demo, installPlanApproval: Manual, csv: demo.v1.0.0}]
    asserts:
      - failedTemplate: {errorPattern: 'operatorDefaults.annotations: .* must be a whole number'}
  - it: accepts any wave for an operator with no Jobs
    set:
      operators: [{name: demo, installPlanApproval: Automatic, annotations: {argocd.argoproj.io/sync-wave: -100}}]
    asserts:
      - hasDocuments: {count: 1}

  - it: refuses one package twice in a namespace
    set:
      operators: [{name: demo, installPlanApproval: Manual, csv: demo.v1.0.0}, {name: demo, installPlanApproval: Automatic}]
    asserts:
      - failedTemplate: {errorPattern: 'operators\[1\].name: .*/demo is already operators\[0\].*remove one'}
  - it: accepts one package in two namespaces
    set:
      operators: [{name: demo, installPlanApproval: Manual, csv: demo.v1.0.0}, {name: demo, installPlanApproval: Automatic, namespace: other}]
    asserts:
      - hasDocuments: {count: 2}

  - it: refuses a variable that would hide the Job's name
    set:
      installPlanApproverAndVerifyJobsExtraEnv: [{name: JOB_NAME, value: mine}]
      operators: [{name: demo, installPlanApproval: Manual, csv: demo.v1.0.0}]
    asserts:
      - failedTemplate: {errorPattern: 'ExtraEnv.0.name.*JOB_NAME belongs to the chart'}
  - it: accepts another variable
    set:
      installPlanApproverAndVerifyJobsExtraEnv: [{name: JOB_OWNER, value: mine}]
      operators: [{name: demo, installPlanApproval: Manual, csv: demo.v1.0.0}]
    asserts:
      - hasDocuments: {count: 1}

  - it: refuses no image for a Job
    set:
      installPlanApproverAndVerifyJobsImage: null
      operators: [{name: demo, installPlanApproval: Manual, csv: demo.v1.0.0}]
    asserts:
      - failedTemplate: {errorPattern: 'installPlanApproverAndVerifyJobsImage is required: give an image'}
  - it: accepts no image when there is no Job
    set:
      installPlanApproverAndVerifyJobsImage: null
      operators: [{name: demo, installPlanApproval: Automatic}]
    asserts:
      - hasDocuments: {count: 1}

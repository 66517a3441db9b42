suite: Waiting
templates: [jobs.yaml]
set:
  helmTest: false
  operators:
    demo: {name: demo, installPlanApproval: Manual, csv: demo.v1.0.0}
tests:
  - it: retries by pods with the loop off, and ends within a day
    asserts:
      - hasDocuments: {count: 2}
      - equal: {path: spec.backoffLimit, value: 10}
      - equal: &day {path: spec.activeDeadlineSeconds, value: 86400}
      - matchRegex: {path: &pins "spec.template.spec.containers[0].args[-1:]", pattern: '"attempt-seconds":10,'}
      - matchRegex: {path: *pins, pattern: '"step-seconds":225,'}
      - notMatchRegex: {path: *pins, pattern: wait-loop}
  - it: gives the Job the deadline itself with the loop off
    set:
      operators.demo: {installPlanApproverActiveDeadlineSeconds: 1h30m, installPlanVerifierActiveDeadlineSeconds: 5400}
    asserts:
      - equal: {path: spec.activeDeadlineSeconds, value: 5400}
      - matchRegex: {path: *pins, pattern: '"deadline":5400,'}
  - it: makes a single attempt with 0 retries, and sets no limit with a deadline of 0
    set:
      operatorDefaults: &zero
        installPlanApproverRetries: 0
        installPlanVerifierRetries: 0
        installPlanApproverActiveDeadlineSeconds: 0
        installPlanVerifierActiveDeadlineSeconds: 0s
    asserts:
      - equal: {path: spec.backoffLimit, value: 0}
      - notExists: {path: spec.activeDeadlineSeconds}
      - matchRegex: {path: *pins, pattern: '"deadline":0,'}
  - it: works out the budget of a step
    set:
      operators.demo:
        automaticIntermediateManualUpgradesIncrementalInstallBackoffLimit: 4
        automaticIntermediateManualUpgradesIncrementalInstallDelayIncrement: 7
        attemptSeconds: 1m
    asserts:
      - matchRegex: {path: *pins, pattern: '"step-seconds":42,'}
      - matchRegex: {path: *pins, pattern: '"attempt-seconds":60,'}
  - it: retries inside the pod with the loop on, and keeps one more pod for a crash
    set:
      operators.demo: &loop {installPlanApproverWaitLoopInsideJob: true, installPlanVerifierWaitLoopInsideJob: true}
    asserts:
      - equal: {path: spec.backoffLimit, value: 1}
      - equal: *day
      - matchRegex: {path: *pins, pattern: '"wait-loop":true'}
      - matchRegex: {path: *pins, pattern: '"retries":10,'}
      - notMatchRegex: {path: *pins, pattern: step-seconds}
      - notMatchRegex: {path: *pins, pattern: attempt-seconds}
  - it: adds the grace to the Job's deadline with the loop on
    set:
      operators.demo: *loop
      operatorDefaults: {installPlanApproverActiveDeadlineSeconds: 90s, installPlanVerifierActiveDeadlineSeconds: 90}
    asserts:
      - equal: {path: spec.activeDeadlineSeconds, value: 390}
      - matchRegex: {path: *pins, pattern: '"deadline":90,'}
  - it: takes a grace of 0
    set:
      operators.demo: *loop
      operatorDefaults: {installPlanApproverActiveDeadlineSeconds: 90, installPlanVerifierActiveDeadlineSeconds: 90, startupGraceSeconds: 0}
    asserts:
      - equal: {path: spec.activeDeadlineSeconds, value: 90}
  - it: takes an empty grace for the default
    set:
      operators.demo: *loop
      operatorDefaults: {installPlanApproverActiveDeadlineSeconds: 90, installPlanVerifierActiveDeadlineSeconds: 90, startupGraceSeconds: ""}
    asserts:
      - equal: {path: spec.activeDeadlineSeconds, value: 390}
  - it: adds no grace to no limit
    set:
      operators.demo: *loop
      operatorDefaults: *zero
    asserts:
      - notExists: {path: spec.activeDeadlineSeconds}
      - equal: {path: spec.backoffLimit, value: 1}
      - matchRegex: {path: *pins, pattern: '"deadline":0,'}
      - matchRegex: {path: *pins, pattern: '"retries":0,'}
  - it: keeps the two Jobs' values apart
    set:
      operators.demo:
        installPlanApproverWaitLoopInsideJob: true
        installPlanApproverRetries: 20
        installPlanApproverActiveDeadlineSeconds: 120
        installPlanVerifierRetries: 3
    asserts:
      - {documentIndex: 0, equal: {path: spec.activeDeadlineSeconds, value: 420}}
      - {documentIndex: 0, matchRegex: {path: *pins, pattern: '"retries":20,'}}
      - {documentIndex: 1, equal: {path: spec.backoffLimit, value: 3}}
      - {documentIndex: 1, equal: *day}
      - {documentIndex: 1, notMatchRegex: {path: *pins, pattern: wait-loop}}
  - it: gives a shared Job the widest limits of its operators
    set:
      operators.demo: {installPlanApproverRetries: 4, installPlanApproverActiveDeadlineSeconds: 200, installPlanVerifierRetries: 0}
      operators.other:
        name: other
        installPlanApproval: Manual
        csv: other.v1.0.0
        installPlanApproverWaitLoopInsideJob: true
        installPlanApproverActiveDeadlineSeconds: 60
        installPlanVerifierWaitLoopInsideJob: true
        installPlanVerifierActiveDeadlineSeconds: 60
    asserts:
      - hasDocuments: {count: 2}
      - {documentIndex: 0, equal: {path: spec.backoffLimit, value: 4}}
      - {documentIndex: 0, equal: {path: spec.activeDeadlineSeconds, value: 360}}
      - {documentIndex: 1, equal: {path: spec.backoffLimit, value: 1}}
      - {documentIndex: 1, equal: *day}
  - it: ends an approver that serves only Automatic operators within a day
    set:
      operators.demo: {installPlanApproval: Automatic, approveAutomaticUpgrades: true}
    asserts:
      - equal: *day
  - it: does not count an eviction, and stops at once when waiting cannot help
    documentIndex: 0
    asserts:
      - equal: {path: spec.template.spec.restartPolicy, value: Never}
      - equal: {path: "spec.template.spec.containers[0].name", value: approver}
      - equal:
          path: spec.podFailurePolicy.rules
          value:
            - {action: Ignore, onPodConditions: [{type: DisruptionTarget, status: "True"}]}
            - {action: FailJob, onExitCodes: {containerName: approver, operator: In, values: [2, 3]}}

suite: Notes
templates: [NOTES.txt]
release: {name: release, namespace: home}
set:
  operators:
    demo: {name: demo, installPlanApproval: Manual, csv: demo.v1.0.0}
tests:
  - it: says what the values pin, how to check it, and where the logs are
    asserts:
      - matchRegexRaw: {pattern: 'The values pin home/demo to demo.v1.0.0\.'}
      - matchRegexRaw: {pattern: kubectl get subscriptions.operators.coreos.com --namespace home}
      - matchRegexRaw: {pattern: 'kubectl logs --namespace home .*app.kubernetes.io/instance=release'}
      - notMatchRegexRaw: {pattern: guard|--wait-for-jobs|is pinned}
  - it: mentions a guard
    set: {operators.demo.holdAtPin: true}
    asserts:
      - matchRegexRaw: {pattern: with a guard to hold it there}
  - it: looks for the logs in jobNamespace, and for the Subscription where it is
    set: {jobNamespace: jobs}
    asserts:
      - matchRegexRaw: {pattern: kubectl logs --namespace jobs}
      - matchRegexRaw: {pattern: subscriptions.operators.coreos.com --namespace home}
  - it: warns that ordinary Jobs may still be running
    set: {approveManualInstallPlanViaHook: false}
    asserts:
      - matchRegexRaw: {pattern: --wait --wait-for-jobs}
  - it: speaks of no Job for an Automatic operator
    set: {approveManualInstallPlanViaHook: false, operators.demo.installPlanApproval: Automatic}
    asserts:
      - matchRegexRaw: {pattern: home/demo is Automatic and not pinned}
      - notMatchRegexRaw: {pattern: Jobs|kubectl logs}
  - it: does not promise that an Automatic operator beside a pinned one is upgraded
    set: {operators.free: {name: free, installPlanApproval: Automatic}}
    asserts:
      - matchRegexRaw: {pattern: 'home/free is Automatic, but .* Only its first install is approved'}
  - it: gives each command once, however many operators and namespaces there are
    set:
      operators.second: {name: second, installPlanApproval: Manual, csv: second.v1.0.0}
      operators.third: {name: third, namespace: away, installPlanApproval: Manual, csv: third.v1.0.0}
    asserts:
      - matchRegexRaw: {pattern: 'for namespace in away home; do kubectl logs --namespace "\$namespace"'}
      - notMatchRegexRaw: {pattern: '(?s)kubectl logs.*kubectl logs|kubectl get sub.*kubectl get sub'}
  - it: says so when there is nothing to pin
    set: {operators.demo: null}
    asserts:
      - matchRegexRaw: {pattern: No operators are listed}

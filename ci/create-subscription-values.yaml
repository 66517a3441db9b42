# Somebody else creates the Subscription, and the Jobs find it by its package.
operatorGroups:
  - targetOwnNamespace: true
operators:
  - name: demo
    createSubscription: false
    csv: demo.v1.1.0

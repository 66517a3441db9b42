# The operator is removed, if it is there.
operatorGroups:
  - targetOwnNamespace: true
operators:
  - name: demo
    state: absent

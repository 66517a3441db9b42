# One line for Manual approval, both wait loops, hops and a guard.
preset: recommended
operatorGroups:
  - targetOwnNamespace: true
operators:
  - name: demo
    channel: stable
    source: ci-catalog
    sourceNamespace: olm
    csv: demo.v1.1.0

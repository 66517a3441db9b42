# Copy this folder as the root of a repository, and put the chart into charts/operators-installer.
catalogs:
  redhat-operators: registry.redhat.io/redhat/redhat-operator-index:v{openshift}
clusters:
  dev:
    openshift: "4.18"
    context: dev
    releases: [clusters/dev]
  prod:
    openshift: "4.18"
    context: prod
    releases: [clusters/prod]

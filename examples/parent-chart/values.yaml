issuer:
  # Helm and Flux need the CRD before they apply anything, so there the first install sets this to false.
  create: true

operators-installer:
  preset: recommended
  operatorGroups:
    - {}  # in the release's namespace, for all namespaces
  operators:
    cert-manager:
      name: cert-manager
      channel: stable
      source: operatorhubio-catalog
      sourceNamespace: olm
      csv: cert-manager.v1.16.5

# The only image that the chart runs. Any with Python 3.9 or newer will do.
# By digest it is NAME@sha256:..., which is the only form that an ImageDigestMirrorSet redirects.
preset: recommended
installPlanApproverAndVerifyJobsImage: mirror.example.com/ubi9/python-312-minimal:9.7
# Must exist in each operator's namespace, or in jobNamespace. Leave it out if the nodes can pull by themselves.
installPlanApproverAndVerifyJobsImagePullSecret: mirror-credentials

operatorGroups:
  - name: cert-manager
operators:
  - name: cert-manager
    namespace: cert-manager
    channel: stable
    csv: cert-manager.v1.16.5
operatorDefaults:
  # The CatalogSource of your mirrored catalog.
  source: mirrored-operators
  sourceNamespace: olm

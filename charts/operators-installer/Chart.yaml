apiVersion: v2
name: operators-installer
description: Installs and upgrades OLM operators at exactly the versions that you pin
type: application
version: 0.2.0
appVersion: "0.2.0"
# The Jobs have a podFailurePolicy, which older API servers do not know.
kubeVersion: ">=1.25.0-0"
keywords:
  - olm
  - openshift
  - operators
  - gitops
annotations:
  artifacthub.io/license: Apache-2.0
  artifacthub.io/category: integration-delivery
  artifacthub.io/operator: "false"

apiVersion: v2
name: operators-installer
description: Installs and upgrades OLM operators at exactly the versions that you pin
type: application
version: 0.1.0
appVersion: "0.1.0"
keywords:
  - olm
  - openshift
  - operators
  - gitops
annotations:
  artifacthub.io/license: Apache-2.0

apiVersion: v2
name: issuers
description: Custom resources of cert-manager
version: 1.0.0

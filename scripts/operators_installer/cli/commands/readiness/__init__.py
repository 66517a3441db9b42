"""Whether the pins work on a later OpenShift."""

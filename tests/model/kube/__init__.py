"""The parts of Kubernetes that the Jobs meet. Nothing here knows OLM's rules."""

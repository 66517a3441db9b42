"""OLM v0, after its source and what the local cluster shows."""

"""Upgrades over the graphs of any file-based catalog, on real OLM. See docs/local-cluster.md."""

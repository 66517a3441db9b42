"""Keeps an OLM operator at the version that is pinned in Git."""

__version__ = "0.2.0"

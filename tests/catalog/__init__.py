"""Compares the routes that the command line predicts with what OLM does. See CONTRIBUTING.md."""

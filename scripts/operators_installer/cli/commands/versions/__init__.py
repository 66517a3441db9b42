"""A package's versions, as seen from the one that is installed."""

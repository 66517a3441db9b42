"""Index images: from a registry to a folder in the cache."""

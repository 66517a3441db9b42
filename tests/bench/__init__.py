"""`make bench`: the figures of docs/reference/performance.md."""

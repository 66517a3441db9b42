"""`export`: values that render what the cluster has."""

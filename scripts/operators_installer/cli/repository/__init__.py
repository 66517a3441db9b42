"""The releases of this chart in a team's repository, by cluster."""

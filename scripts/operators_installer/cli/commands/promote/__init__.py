"""One cluster's pins for another."""

"""What an air-gapped cluster needs of a catalog."""

"""What the commands read from a cluster, and what they conclude from it alike."""

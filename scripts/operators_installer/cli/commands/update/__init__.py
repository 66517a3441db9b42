"""Which pins can be raised, and how far."""

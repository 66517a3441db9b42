"""Where an operator stands, and why. `state` is the way in."""

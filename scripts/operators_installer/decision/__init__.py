"""Pure functions of a snapshot: `assess/` tells where an operator stands, and `act/` what to do."""

"""Where each Subscription stands."""

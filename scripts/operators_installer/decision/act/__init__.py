"""What the approver should do, and when. `actions` is the way in."""

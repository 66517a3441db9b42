"""What will the sync do? `routes` is the way in, and `loop` plays it with the Jobs' own decision."""

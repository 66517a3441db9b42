"""The catalog operator sends 5 requests a second for all namespaces together, in bursts of up to 10."""

INTERVAL, BURST = 0.2, 10
# The least and the most seconds that a request takes beyond its turn.
IDLE, BUSY = (0.005, 0.15), (0.3, 0.9)


class RateLimit:
    def __init__(self, timeline, random):
        self._timeline, self._random = timeline, random
        self._next_free = -float("inf")
        self.jitter = IDLE

    def notice(self):
        """The seconds that a change takes to reach a controller."""
        return self._random.uniform(0, 0.03)

    def request(self):
        """The seconds that one more request takes."""
        now = self._timeline.now
        self._next_free = max(self._next_free, now - BURST * INTERVAL) + INTERVAL
        return max(self._next_free - now, 0) + self._random.uniform(*self.jitter)

"""Simulated time. A controller is a generator that yields the seconds which its next step takes."""

import heapq
import itertools
import time

EPOCH = 1_800_000_000


class Timeline:
    def __init__(self):
        self.now = 0.0
        self._due = []
        self._order = itertools.count()

    def stamp(self):
        return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(EPOCH + self.now))

    def after(self, seconds, action):
        heapq.heappush(self._due, (self.now + seconds, next(self._order), action))

    def spawn(self, steps):
        def resume():
            seconds = next(steps, None)
            if seconds is not None:
                self.after(seconds, resume)

        self.after(0, resume)

    def advance(self, seconds, until=lambda: False):
        """Returns whether `until` came true, which stops the clock early."""
        end = self.now + max(seconds, 0)
        while not until():
            if not self._due or self._due[0][0] > end:
                self.now = end
                return False
            self.now, _, action = heapq.heappop(self._due)
            action()
        return True


class WorkQueue:
    """As in client-go: a key waits once however often it is added, and no two workers share one."""

    def __init__(self, timeline, sync, workers):
        self._timeline, self._sync, self._idle = timeline, sync, workers
        self._waiting, self._active = {}, set()

    def add(self, *key):
        self._waiting[key] = None
        if self._idle:
            self._idle -= 1
            self._timeline.spawn(self._work())

    def add_after(self, seconds, *key):
        self._timeline.after(seconds, lambda: self.add(*key))

    def _work(self):
        while key := next((each for each in self._waiting if each not in self._active), None):
            del self._waiting[key]
            self._active.add(key)
            yield from self._sync(*key)
            self._active.remove(key)
        self._idle += 1

"""The time, behind one object so that a test can move it."""

import time

from operators_installer.kube.fields import epoch_seconds


class Clock:
    def now(self) -> float:
        return time.monotonic()

    def wall(self) -> float:
        return time.time()

    def sleep(self, seconds: float) -> None:
        time.sleep(seconds)

    def timestamp(self) -> str:
        return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(self.wall()))

    def seconds_since(self, stamp: str) -> float:
        return self.wall() - epoch_seconds(stamp)

"""The pod's log and its termination message."""

import os
from contextlib import suppress

from operators_installer.job.clock import Clock

TERMINATION_BYTES = 4096


def one_line(text: str) -> str:
    """The text with printable characters only: the cluster's must not forge a line or steer a terminal."""
    return "".join(char if char.isprintable() else " " for char in text)


def cut(text: str, size: int) -> str:
    return text.encode()[:size].decode(errors="ignore")


class Output:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self.lines = 0

    def log(self, text: str) -> None:
        self.lines += 1
        with suppress(OSError):
            os.write(1, f"{self._clock.timestamp()} {one_line(text)}\n".encode())

    def terminate(self, text: str) -> None:
        """This is what `kubectl describe pod` and Argo CD show."""
        fitting = cut("\n".join(map(one_line, text.split("\n"))), TERMINATION_BYTES)
        with suppress(OSError):
            # Never created: outside a pod there is no such file, and none is wanted.
            file = os.open(
                os.environ.get("TERMINATION_LOG", "/dev/termination-log"), os.O_WRONLY | os.O_TRUNC
            )
            os.write(file, fitting.encode())
            os.close(file)

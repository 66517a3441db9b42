"""One pod of a Job: the real `run`, with a clock, an output and a cluster that stay inside the model."""

import math
from typing import NamedTuple

from operators_installer.job.arguments import parse_arguments
from operators_installer.job.clock import Clock
from operators_installer.job.main import run
from operators_installer.job.output import Output
from operators_installer.job.signals import Terminated
from operators_installer.kube.cluster import Cluster
from tests.model.kube.server import parse_request
from tests.model.kube.timeline import EPOCH

GAVE_UP, KILLED = 3, 137
MOST_SECONDS, MOST_STEPS = 7200, 50_000


class Killed(BaseException):
    """Like SIGKILL, it gives the pod no chance to clean up."""


class Runaway(BaseException):
    """The pod would never end."""


class Verdict(NamedTuple):
    reason: str
    message: str


class Pod:
    def __init__(self, world, on_write, deadline=math.inf):
        """`on_write(request, send)` makes each write by calling send, and returns its response."""
        self._world, self._on_write, self._deadline = world, on_write, deadline
        self._listed = {}
        self._steps = 0
        self.started, self.ended = world.timeline.now, None
        self.log, self.termination_message, self.exit_code = [], "", None
        self.requests = []

    def run(self, arguments, job_name):
        clock = _Clock(self, self._world.timeline)
        try:
            code = run(parse_arguments(arguments), _Cluster(self), clock, _Output(self, clock), job_name)
        except Killed:
            code = KILLED
        except Terminated:
            code = 1
        self.exit_code, self.ended = int(code), self._world.timeline.now
        self._world.note(f"the pod exits with {self.exit_code}")

    def send(self, method, path, headers, body, timeout):
        request, world = parse_request(method, path, body), self._world
        self.requests.append(request)
        self.spend(world.random.uniform(0.002, 0.03))

        def answer():
            return world.server.answer(request, manager="operators-installer")

        if request.verb == "list":
            place = request.kind, request.namespace
            self._listed[place] = world.store.changes[place]
        return self._on_write(request, answer) if request.is_write else answer()

    def wait(self, caches, seconds):
        def is_behind(cache):
            place = cache.resource.plural, cache.namespace
            return self._world.store.changes[place] != self._listed.get(place)

        self.spend(seconds, until=lambda: any(map(is_behind, caches)))
        behind = list(filter(is_behind, caches))
        # Each kind has a watch of its own, so the news of one can come before that of another.
        for cache in behind and self._world.random.sample(behind, self._world.random.randint(1, len(behind))):
            cache.must_list = True

    def spend(self, seconds, until=lambda: False):
        timeline = self._world.timeline
        self._steps += 1
        timeline.advance(min(seconds, self._deadline - timeline.now, MOST_SECONDS), until)
        timeline.advance(0.0001)  # a real clock never stands still
        if timeline.now - self.started > MOST_SECONDS or self._steps > MOST_STEPS:
            raise Runaway(f"{self._steps} steps in {timeline.now - self.started:.0f} s")
        if timeline.now >= self._deadline:
            self._deadline = math.inf
            raise Terminated

    def verdict(self, name):
        """The reason and the message of the last line about an operator."""
        last = next(line for line in reversed(self.log) if line.partition(": ")[0].endswith(f"/{name}"))
        _, reason, message = last.split(": ", 2)
        return Verdict(reason, message)

    def write_log(self, text):
        self.log.append(text)
        self._world.note(text)


class _Clock(Clock):
    def __init__(self, pod, timeline):
        self._pod, self._timeline = pod, timeline

    def now(self):
        return self._timeline.now

    def wall(self):
        return EPOCH + self._timeline.now

    def sleep(self, seconds):
        self._pod.spend(seconds)


class _Output(Output):
    def __init__(self, pod, clock):
        super().__init__(clock)
        self._pod = pod

    def log(self, text):
        self.lines += 1
        self._pod.write_log(text)

    def terminate(self, text):
        self._pod.termination_message = text


class _Cluster(Cluster):
    def __init__(self, pod):
        super().__init__(pod)
        self._pod = pod

    def wait(self, caches, seconds):
        self._pod.wait(list(caches), seconds)

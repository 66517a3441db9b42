"""One upgrade through Helm and the chart, judged by the catalog's graph."""

import re
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from tests.catalog.history import History
from tests.cluster import ClusterError, wait_until
from tests.support.release import Release
from tests.support.site import HOPS, Site, terminated

VALUES = {"holdAtPin": True, "allowDowngrade": True, **HOPS}
LONGEST_WAY_ON = 10  # versions. The offer can be a distant head, and then only the graph vouches for it.
REACHED, REFUSED, WRONG = "reached the pin", "refused truthfully", "went wrong"


class WentWrong(Exception):
    pass


@dataclass
class Result:
    verdict: str = REACHED
    steps: list[str] = field(default_factory=list)  # what was done, and for WRONG what was found
    followed_offer: bool = False
    log: str = ""


def try_upgrade(cluster, source, upgrade, follow_offer):
    """A refusal is followed with allowReinstall, and if asked, afresh with the version that it offers."""
    result = Result()
    try:
        with _started(cluster, source, upgrade, result) as trial:
            if trial.reaches(upgrade.pin):
                return result
            result.verdict = REFUSED
            offer = trial.check_refusal()
            trial.must_reach(upgrade.pin, allowReinstall=True)
        if offer and follow_offer and len(replace(upgrade, pin=offer).span) <= LONGEST_WAY_ON:
            with _started(cluster, source, upgrade, result) as trial:
                _require(not trial.reaches(upgrade.pin), "the same upgrade was not refused a second time")
                trial.must_reach(offer)
            result.followed_offer = True
    except (WentWrong, ClusterError) as error:
        result.verdict = WRONG
        result.steps.append(str(error))
    return result


@contextmanager
def _started(cluster, source, upgrade, result):
    """A new namespace in which the upgrade's first version runs."""
    with tempfile.TemporaryDirectory() as folder:
        site = Site(cluster, Path(folder))
        try:
            site.add_group()
            trial = _Trial(site, source, upgrade, result)
            trial.install_start()
            yield trial
        finally:
            result.log += f"=== Namespace {site.namespace}\n{site.describe()}\n"
            site.remove()


def _require(holds, otherwise):
    if not holds:
        raise WentWrong(otherwise)


class _Trial:
    def __init__(self, site, source, upgrade, result):
        self._site, self._source, self._upgrade, self._result = site, source, upgrade, result
        self._package, self._csvs = upgrade.graph.name, upgrade.graph.csvs
        self._release, self._history = Release(site), History(site)
        self._running = None

    def install_start(self):
        start = self._upgrade.start
        if not self._helm(start, self._upgrade.start_channel):
            raise WentWrong(f"{start.name} could not be installed: {self._last_words()}")
        self._running = self._await_one_version()
        _require(self._running is start, f"the first install gave {self._running.name}")

    def reaches(self, pin, **values):
        """Whether Helm succeeds. Either way, nothing forbidden may have happened."""
        before, channel = self._running, self._upgrade.channel
        succeeded = self._helm(pin, channel, **values)
        after = self._running = self._await_one_version()
        self._history.catch_up()
        how = "".join(f" with {key}" for key in values)
        self._result.steps.append(
            f"{pin.name}{how} runs" if after is pin else f"stopped at {after.name}{how}"
        )

        for name in {*self._history.created, *self._site.approved_csvs()} - {self._upgrade.start.name}:
            if csv := self._csvs.get(name):
                is_on_the_way = csv.rank < pin.rank or (csv.rank == pin.rank and channel.has_path(csv, pin))
                _require(is_on_the_way, f"{name} was approved, which is past the pin")
        if pin.rank >= before.rank and not values.get("allowReinstall"):
            _require(not self._history.removed, f"deleted on the way up: {', '.join(self._history.removed)}")
            _require(channel.has_path(before, after), f"the graph has no path to {after.name}")
        guard = self._site.guard_range(self._package)
        _require(guard and ">" not in guard, f"the guard was left as {guard}")
        _require(after is pin or not succeeded, "Helm succeeded without the pin")
        if after is pin and not succeeded:
            raise WentWrong(f"Helm failed though the pin runs: {self._last_words()}")
        return succeeded

    def must_reach(self, pin, **values):
        if not self.reaches(pin, **values):
            raise WentWrong(f"the way on that was named failed: {self._last_words()}")

    def check_refusal(self):
        """Returns the nearest version that the message offers in place of the pin, if any."""
        upgrade, message = self._upgrade, self._last_words()
        _require(message.startswith("NoUpgradePath: ") and not upgrade.is_downward, f"refused: {message}")
        _require(not upgrade.channel.has_path(upgrade.start, upgrade.pin), f"there is a path, yet: {message}")
        _require("`allowReinstall`" in message, f"`allowReinstall` is not named: {message}")
        offers, guesses = self._named_after("pin", message), self._named_after("try", message)
        leads_to = partial(upgrade.channel.has_path, self._running)
        _require(all(map(leads_to, offers)), f"no path leads to the version that is offered: {message}")
        self._result.steps += [
            f"no path leads to the guess {csv.name}" for csv in guesses if not leads_to(csv)
        ]
        offer = min(filter(leads_to, offers + guesses), key=lambda csv: csv.rank, default=None)
        _require(offer or not upgrade.channel.successors(self._running), f"no version is offered: {message}")
        return offer

    def _named_after(self, verb, message):
        named = (self._csvs.get(name) for name in re.findall(rf"(?i)\b{verb} ([\w.-]*\w)", message))
        return [csv for csv in named if csv not in (None, self._upgrade.pin, self._running)]

    def _helm(self, pin, channel, **values):
        keys = {"csv": pin.name, "channel": channel.name, **self._source, **VALUES, **values}
        self._result.log += f"=== helm upgrade --install, with {keys}\n"
        try:
            self._release.apply(self._site.operator(self._package, pin.name, **keys))
        except AssertionError as helm_output:
            self._result.log += f"{helm_output}\n"
            return False
        return True

    def _await_one_version(self):
        def only_running():
            ours = [
                (self._csvs[name], phase) for name, phase in self._site.phases().items() if name in self._csvs
            ]
            return len(ours) == 1 and ours[0][1] == "Succeeded" and ours[0][0]

        return wait_until(only_running, f"exactly one version of {self._package} to run", timeout=30)

    def _last_words(self):
        endings = map(terminated, self._site.cluster.pod_folders(self._site.namespace))
        messages = [ending.get("message", "").strip() for ending in endings if ending["exitCode"]]
        return messages[-1] if messages else "no Job failed"

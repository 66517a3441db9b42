"""A new namespace on real OLM, and a Helm release of the chart in it."""

import re
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.catalog.history import History
from tests.catalog.trial import Observed
from tests.cluster import wait_until
from tests.support.release import Release
from tests.support.site import Site, deadline

# The Jobs wait for some refusals until their deadline. This is long enough for OLM to prove them wrong.
SECONDS_TO_WAIT, SECONDS_FOR_A_HOP = 50, 20


@contextmanager
def real_stage(cluster, source, case):
    """`source` has the values that name the cluster's catalog, for a case that brings none."""
    with tempfile.TemporaryDirectory() as folder:
        site = Site(cluster, Path(folder))
        try:
            site.add_group()
            if case.packages:
                site.add_catalog(*case.packages)
            yield RealStage(site, {} if case.packages else source)
        finally:
            site.remove()


class RealStage:
    def __init__(self, site, source):
        self._site, self._source = site, source
        # Helm 3 would keep what a refused upgrade has written, which is no matter of routes.
        self._release, self._history = Release(site, helm="helm4"), History(site)
        self._log = ""

    def sync(self, operators, routes):
        site, history = self._site, self._history
        limits = {}
        if any(each.refusal or each.may_vary for each in routes.values()):
            limits = deadline(
                SECONDS_TO_WAIT + SECONDS_FOR_A_HOP * sum(len(each.hops) for each in routes.values())
            )
        values = [
            site.operator(each["name"], each["csv"]) | each | self._source | limits for each in operators
        ]
        created, removed = len(history.created), len(history.removed)
        succeeded = self._helm(values)
        # No verifier follows a refusal, so a neighbour's last InstallPlan may still be on its way.
        wait_until(
            lambda: all(each["status"]["phase"] in ("Complete", "Failed") for each in site.plans(True)),
            "the approved InstallPlans to end",
        )
        wait_until(lambda: set(site.phases().values()) <= {"Succeeded"}, "every CSV to run", timeout=60)
        history.catch_up()
        return Observed(
            succeeded,
            history.created[created:],
            history.removed[removed:],
            list(site.phases()),
            {each["name"]: self._last_words(each["name"]) for each in operators},
            {each["name"]: site.guard_range(each["name"]) for each in operators},
        )

    def describe(self):
        return f"{self._log}=== Namespace {self._site.namespace}\n{self._site.describe()}\n"

    def _helm(self, operators):
        self._log += f"=== helm upgrade --install, with {operators}\n"
        try:
            self._release.apply(*operators)
        except AssertionError as helm_output:
            self._log += f"{helm_output}\n"
            return False
        return True

    def _last_words(self, name):
        lines = re.findall(
            rf" {self._site.namespace}/{re.escape(name)}: (\w+): (.*)", self._site.log("approver")
        )
        return lines[-1] if lines else ("", "the approver has not run")

"""Generated lives of a namespace. The oracle judges every write and every ending along the way.

To hunt further: MODEL_SEED=7 MODEL_EXAMPLES=1000 .venv/bin/pytest tests/model/test_generated.py
"""

import itertools
import os
from collections import Counter

from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    precondition,
    rule,
    run_state_machine_as_test,
)

from operators_installer.job.signals import Terminated
from tests.model import chart, forecast
from tests.model.checks import handovers
from tests.model.histories import LIBRARY, MOST_VERSIONS, History, histories, version
from tests.model.kube.pod import Killed
from tests.model.kube.store import CSVS, PLANS, SUBSCRIPTIONS, is_deleting, status_of
from tests.model.olm.catalogs import entry_of
from tests.model.olm.conditions import condition
from tests.model.olm.rate_limit import BUSY
from tests.model.release import Release, at_write
from tests.model.routes import csvs_of
from tests.model.values import CLIMB, DOWNGRADE, REINSTALL, retries
from tests.model.world import Site, World
from tests.support.site import HOPS, LOOP_OFF, LOOP_ON, deadline

EXAMPLES = int(os.environ.get("MODEL_EXAMPLES", 150))
# For each hundred examples. Seeds differ widely, and these are about half of what the poorest gives.
AT_LEAST = {
    "approvals": 120,
    "approvals by hand": 4,
    "handovers": 25,
    "deleted plans": 25,
    "failed syncs": 100,
    "good values": 60,
    "kills": 30,
    "lifted guards": 30,
    "OLM's conditions": 300,
    "superseded Jobs": 20,
    "syncs in Argo CD's waves": 5,
    "syncs with a dependency": 60,
    "two CSVs of a package": 80,
    "values not applied": 5,
    "withdrawals": 3,
}

PERMIT_ALL = REINSTALL | DOWNGRADE | {"selfRepair": True, "allowUpgradesOf": []}
OFTEN = st.sampled_from([True, True, False])
RULES = st.fixed_dictionaries(
    {},
    optional={
        "holdAtPin": OFTEN,
        chart.HOPS: OFTEN,
        "selfRepair": OFTEN,
        "allowDowngrade": OFTEN,
        "allowReinstall": OFTEN,
    },
)
RARER_CHANGES = st.sampled_from(
    [
        *[{}] * 6,
        {"source": "mirror"},
        {"source": "catalog"},
        {"channel": "fast"},
        {"channel": "stable"},
        {"channel": "stabel"},
        {"allowUpgradesOf": ["b"]},
        {"allowUpgradesOf": ["*"]},
        {"annotations": {chart.WAVE: "-20"}},
        {"annotations": {chart.WAVE: "5"}},
        {"config": {"env": [{"name": "MODE", "value": "one"}]}},
        {"config": {"env": [{"name": "MODE", "value": "other"}]}},
        LOOP_OFF,
        LOOP_ON,
    ]
)
MINORS = st.sampled_from([1, 2, 0, 3, 2, 1, 4, 9])  # no package gets as far as 9
NAMES = st.sampled_from("abc")
PAUSES = st.sampled_from([40, 0, 2])
KILLS = st.none() | st.builds(at_write, st.integers(1, 14), st.sampled_from([Killed, Killed, Terminated]))


class Namespace(RuleBasedStateMachine):
    def __init__(self, seen):
        super().__init__()
        self.seen = seen

    @initialize(
        world_seed=st.integers(0, 999),
        tool=st.sampled_from(["helm3", "helm4", "argocd"]),
        hooks=OFTEN,
        olm_is_quick=OFTEN,
        packages=st.tuples(
            histories("a", may_require=[("b", 1), ("b", 2), (LIBRARY, 0)]),
            histories("b", may_require=[(LIBRARY, 0)]),
            histories("c"),
        ),
        names=st.sampled_from(["ab", "abc", "b"]),
        rules=st.sampled_from([HOPS, CLIMB, PERMIT_ALL, HOPS | DOWNGRADE, {}]),
        late=st.sampled_from(["", "", "a", "b"]),
        kill=KILLS,
    )
    def install(self, world_seed, tool, hooks, olm_is_quick, packages, names, rules, late, kill):
        self.world, self.hooks, self.tool, self.earlier_values = World(world_seed), hooks, tool, []
        if not olm_is_quick:
            self.world.rate_limit.jitter = BUSY
        self.site, self.release = Site(self.world), Release(self.world, tool)
        self.world.store.watch(CSVS, self.count_csvs)
        self.world.store.watch(SUBSCRIPTIONS, self.count_conditions)
        self.histories = {each.name: each for each in (*packages, History(LIBRARY, released=1))}
        self.publish()
        self.values = {name: self.operator(name) | rules for name in names}
        if late in self.values:
            self.values[late] |= {"annotations": {chart.WAVE: "5"}}
        self.sync(kill)

    @rule(changes=st.dictionaries(NAMES, MINORS, min_size=1), kill=KILLS, pause=PAUSES)
    def change_pins(self, changes, kill, pause):
        for name in changes.keys() & self.values.keys():
            self.values[name] = self.values[name] | {"csv": f"{name}.v{version(changes[name])}"}
        self.sync(kill, pause)

    @rule(name=NAMES, minor=MINORS, rules=RULES, more=RARER_CHANGES, kill=KILLS, pause=PAUSES)
    def change_or_add_an_operator(self, name, minor, rules, more, kill, pause):
        # Without b in the values, OLM could subscribe to it for a, and b could then never be added.
        name = "b" if name == "a" and "a" not in self.values else name
        changed = self.values.get(name, self.operator(name)) | rules | more
        changed["csv"] = f"{name}.v{version(minor)}"
        changed["allowReinstall"] = changed.get("allowReinstall") and changed.get("holdAtPin")
        self.values[name] = changed
        self.sync(kill, pause)

    @rule(name=NAMES, minors=st.tuples(MINORS, MINORS), kill=KILLS, pause=PAUSES)
    def make_a_typo_and_go_back(self, name, minors, kill, pause):
        """Helm 3 then keeps the failed upgrade's pins, except for the one that changes again."""
        before = dict(self.values)
        self.change_pins({**dict.fromkeys(self.values, minors[0]), name: 9}, None, pause)
        self.values = before
        self.change_pins({name: minors[1]}, kill, pause)

    @rule(
        changes=st.dictionaries(NAMES, MINORS, min_size=1),
        seconds=st.sampled_from([2, 5, 9, 30]),
        pause=PAUSES,
    )
    def interrupt_and_go_back(self, changes, seconds, pause):
        """The interrupted sync's Jobs go on running, as when the next revision renames them."""
        before = dict(self.values)
        self.release.overtake(seconds, *before.values())
        self.change_pins(changes, None, seconds)
        self.values = before
        self.sync(None, pause, force=True)

    @rule(age=st.integers(1, 3), pause=PAUSES)
    def start_a_pod_of_an_earlier_revision(self, age, pause):
        with self.world.journal_on_failure():
            self.count(self.release.run_earlier_jobs(self.earlier_values[-age:][0]))
        self.world.wait(pause)

    @rule(first_try=st.integers(0, 215), kill=KILLS, pause=PAUSES)
    def apply_good_values(self, first_try, kill, pause):
        for name, old in self.values.items():
            self.values[name] = old | {"channel": old["channel"].replace("stabel", "stable")}
        choices = list(itertools.product(range(MOST_VERSIONS), repeat=len(self.values)))
        first_try %= len(choices)
        for minors in choices[first_try:] + choices[:first_try]:
            pins = zip(self.values.items(), minors, strict=True)
            values = {
                name: old | PERMIT_ALL | {"csv": f"{name}.v{version(minor)}"} for (name, old), minor in pins
            }
            if forecast.are_good(self.site, list(values.values())):
                self.values = values
                self.sync(kill, pause, force=True)
                return

    @rule(name=st.sampled_from([LIBRARY, *"abc"]), pause=PAUSES)
    def release_a_version(self, name, pause):
        history = self.histories[name]
        history.released = min(history.released + 1, MOST_VERSIONS)
        self.publish(pause)

    @rule(name=NAMES, minor=st.integers(1, 3), drop=st.booleans(), pause=PAUSES)
    def withdraw_a_version(self, name, minor, drop, pause):
        self.histories[name].withdraw(minor, drop)
        self.seen["withdrawals"] += minor in self.histories[name].skipped
        self.publish(pause)

    @precondition(lambda self: self.site.pending_plans())
    @rule(age=st.integers(0, 2), kill=KILLS, pause=PAUSES)
    def approve_by_hand(self, age, kill, pause):
        plans = sorted(self.site.pending_plans(), key=lambda plan: -plan["spec"]["generation"])
        self.site.approve(plans[age % len(plans)])
        self.seen["approvals by hand"] += 1
        self.world.wait(pause)
        self.sync(kill)

    def operator(self, name):
        return self.site.operator(name, "1.0.0", **deadline(400), **retries(4))

    def publish(self, pause=0):
        self.site.add_catalog(*(each.package() for each in self.histories.values()))
        self.site.add_catalog(
            *(each.package(mirrored=True) for each in self.histories.values()), name="mirror"
        )
        self.world.note(f"the catalogs now hold {list(self.histories.values())}")
        self.world.wait(pause)

    def sync(self, kill, pause=40, force=False):
        values = list(self.values.values())
        are_good = forecast.are_good(self.site, values)
        self.earlier_values.append(values)
        with self.world.journal_on_failure():
            sync = self.release.sync(*values, force=force, hooks=self.hooks, kill=kill)
            self.count(sync)
            is_newest = list(self.release.oracle.values) == values
            if are_good and is_newest and all(map(self.release.oracle.is_applied, values)):
                self.seen["good values"] += 1
                assert sync.succeeded, f"good values failed: {sync.pods[-1].termination_message}"
                self.world.wait(pause)
                if pause > 30:
                    self.assert_at_rest(values)
            else:
                self.world.wait(pause)

    def assert_at_rest(self, values):
        for operator in values:
            name, pin = operator["name"], operator["csv"]
            assert self.site.phases().get(pin) == "Succeeded"
            if operator.get("holdAtPin"):
                assert self.site.guard_range(name) == f"<={entry_of(self.site.csv(pin)).version}"
                status = self.site.status(name)
                assert (status.get("state"), status.get("currentCSV")) == ("AtLatestKnown", pin)

    def count(self, sync):
        self.seen["approvals"] += len(sync.approvals())
        self.seen["deleted plans"] += len(sync.deleted(PLANS))
        self.seen["handovers"] += len(handovers(sync))
        self.seen["undone handovers"] += sync.log.count("HandoverUndone: Deleted Subscription")
        self.seen["CSVs given up"] += sum("guard" not in name for name in sync.deleted(CSVS))
        self.seen["lifted guards"] += sum(each.kind == CSVS and ">" in str(each.body) for each in sync.writes)
        self.seen["kills"] += sync.kills
        self.seen["superseded Jobs"] += sum("Superseded" in pod.termination_message for pod in sync.pods)
        waves = {chart.wave_of(each) for each in self.values.values()}
        self.seen["syncs in Argo CD's waves"] += self.tool == "argocd" and len(waves) > 1
        self.seen["failed syncs"] += not sync.succeeded
        self.seen["syncs with a dependency"] += len(self.site.list(SUBSCRIPTIONS)) > len(self.values)
        self.seen["values not applied"] += not all(map(self.release.oracle.is_applied, self.values.values()))

    def count_csvs(self, csv):
        if entry_of(csv).package and not is_deleting(csv) and status_of(csv).get("phase") == "InstallReady":
            self.seen["two CSVs of a package"] += len(csvs_of(self.world, "site", entry_of(csv).package)) > 1

    def count_conditions(self, subscription):
        self.seen["OLM's conditions"] += bool(condition(status_of(subscription), "ResolutionFailed"))


def test_the_jobs_keep_their_promises_whatever_happens_to_a_namespace():
    seen = Counter()
    run_state_machine_as_test(
        seed(int(os.environ.get("MODEL_SEED", 0)))(lambda: Namespace(seen)),
        settings=settings(
            max_examples=EXAMPLES,
            stateful_step_count=8,
            phases=[Phase.generate],  # one failure's journal tells more than minutes of shrinking
            database=None,
            deadline=None,
            report_multiple_bugs=False,
            suppress_health_check=list(HealthCheck),
        ),
    )
    print(seen)
    too_rare = {what: seen[what] for what, least in AT_LEAST.items() if seen[what] < least * EXAMPLES / 100}
    assert not too_rare, "the generated cases prove too little"

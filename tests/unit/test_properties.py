"""What must hold for any namespace. The oracle knows versions only as positions in one list."""

import copy

from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from operators_installer.decision.phases import Stage
from operators_installer.olm.writes import Approve
from tests.unit.decisions import one_round
from tests.unit.objects import csv, guard, name_of, package_manifest, pin, plan, snapshot, subscription

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=200, phases=[Phase.generate])

CHANNEL = ["1.0.0", "1.2.0-rc.1", "1.2.0", "1.9.0+1", "1.9.0+2", "1.9.0+3", "1.10.0"]
PACKAGES = ["demo", "left", "right"]
POSITION = {name_of(package, version): index for package in PACKAGES for index, version in enumerate(CHANNEL)}


def random_world(random):
    """Mostly what OLM would make, so that approvals are common, and now and then anything."""

    def usually(likely, *others):
        return likely if random.random() < 0.85 else random.choice(others)

    world = {"subscriptions": [], "csvs": [], "plans": [], "manifests": {}}
    offers, pins = [], {}
    for package in PACKAGES[: random.randint(1, 3)]:
        installed = random.choice(["", *CHANNEL[:-1]])
        later = CHANNEL[CHANNEL.index(installed) + 1 :] if installed else CHANNEL
        pins[package] = usually(random.choice(later), installed or CHANNEL[0], random.choice(CHANNEL))
        offered = usually(later[0] if installed else pins[package], *CHANNEL)
        annotations = {
            key: str(random.random() < 0.5).lower() for key in ("intermediate-upgrades", "hold-at-pin")
        }
        manual = package == "demo" or usually(True, False)
        world["subscriptions"].append(
            subscription(package, pins[package], usually(installed, ""), offered, manual, annotations)
        )
        if installed:
            phase = usually("Succeeded", "Installing", "Failed", "Replacing")
            world["csvs"].append(csv(package, installed, phase, reason=usually("", "Copied")))
        if usually(False, True):
            world["csvs"].append(guard(package, pins[package], f"<={pins[package]}"))
        offers.append(csv(package, offered, replaces=usually(installed, random.choice(CHANNEL))))
        world["manifests"][package] = usually(
            package_manifest(package, CHANNEL), None, package_manifest(package, CHANNEL, entries=False)
        )
    for generation in range(1, random.randint(1, 4)):
        phase = usually("RequiresApproval", "Installing", "Complete", "Failed")
        content = [each for each in offers if usually(True, False)]
        approved, inline = phase != "RequiresApproval", random.random() < 0.5
        world["plans"].append(
            plan(*content, generation=generation, approved=approved, phase=phase, inline=inline)
        )
    switches = {key: random.random() < 0.5 for key in ("hops", "self_repair", "allow_downgrade")}
    allowed = usually((), ("left",), ("*",))
    return world, pin(pins["demo"], allow_upgrades_of=allowed, hold=usually(False, True), **switches)


worlds = st.randoms(use_true_random=True).map(lambda random: [random_world(random) for _ in range(10)])


def assert_within_the_pins(state, ours, approved):
    present = {each.name for each in state.csvs if not each.copied}
    for planned in approved.csvs:
        theirs = state.subscription(planned.package)
        excused = planned.package != "demo" and {planned.package, "*"} & set(ours.allow_upgrades_of)
        if theirs.manual and not excused and planned.name not in present:
            assert POSITION[planned.name] <= POSITION[theirs.starting_csv]


def test_never_approves_past_a_pin():
    approvals = []

    @seeded
    @given(worlds)
    def check(batch):
        for world, ours in batch:
            state = snapshot(**world)
            for proposal in one_round(state, ours).proposals:
                writes = proposal.action.writes()
                if not isinstance(proposal.action, Approve):
                    assert "approved" not in str(writes)
                    continue
                (write,) = writes
                (approved,) = (each for each in state.plans if each.name == write.name)
                approvals.append(len(approved.csvs))
                assert_within_the_pins(state, ours, approved)

    check()
    assert approvals.count(1) > 50 < len(approvals) - approvals.count(1), "the generator proves too little"


def test_never_done_unless_the_pinned_csv_succeeded():
    successes = []

    @seeded
    @given(worlds)
    def check(batch):
        for world, ours in batch:
            if one_round(snapshot(**world), ours).state.phase.stage is Stage.DONE:
                successes.append(ours)
                (pinned,) = (each for each in world["csvs"] if each["metadata"]["name"] == ours.csv)
                assert pinned["status"] == {"phase": "Succeeded", "reason": ""}
                assert world["subscriptions"][0]["status"]["installedCSV"] == ours.csv

    check()
    assert len(successes) > 50, "the generator proves too little"


@seeded
@given(st.randoms(use_true_random=True))
def test_order_of_lists_does_not_matter(random):
    world, ours = random_world(random)

    def shuffled(value):
        if isinstance(value, list):
            return random.sample([shuffled(each) for each in value], len(value))
        return {key: shuffled(each) for key, each in value.items()} if isinstance(value, dict) else value

    def decided(world):
        state, proposals = one_round(snapshot(**world), ours)
        return state, [(each.cause, each.message, each.action.writes()) for each in proposals]

    assert decided(shuffled(world)) == decided(world)


@seeded
@given(worlds, st.randoms(use_true_random=True))
def test_missing_null_and_mistyped_fields_never_throw(batch, random):
    def damage(value):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            if random.random() < 0.03:
                value[key] = copy.copy(random.choice([None, None, "", "{", 0, [], [None], {}]))
                if isinstance(value, dict) and random.random() < 0.5:
                    del value[key]
            elif isinstance(value[key], dict | list):
                damage(value[key])

    for world, ours in batch:
        for each in (*world["subscriptions"], *world["plans"], *world["csvs"], *world["manifests"].values()):
            damage(each or {})
        state, proposals = one_round(snapshot(**world), ours)
        assert state.message
        assert all(each.action.writes() for each in proposals)

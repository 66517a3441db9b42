"""`update` leaves a channel only for a minor version that it cannot get there."""

import pytest

from tests.cluster import Bundle, Package
from tests.unit.repository import HELD, HOPS, pinned
from tests.unit.test_cli_update import left_out, update


def bundle(version, *channels, **keys):
    return Bundle(version, channels=channels, **keys)


# As Red Hat has it: a rolling channel, and one for each minor version, which alone gets late patches.
ROLLING = [
    bundle("1.0.0", "v1", "v1.0"),
    bundle("1.0.1", "v1", "v1.0"),
    bundle("1.0.2", "v1.0"),
    bundle("1.1.0", "v1"),
    bundle("1.2.0", "v1", "v1.2"),
    bundle("1.2.1", "v1.2", skip_range="<1.2.1"),
]


def changes(proposal):
    return {each["key"]: each["new"] for each in proposal["changes"]}


@pytest.mark.parametrize(
    ("pin", "level", "keys", "expected", "other"),
    [
        ("1.0.0", "patch", HOPS, {"csv": "a.v1.0.1"}, "1.0.2"),
        ("1.0.1", "patch", HOPS, {}, "1.0.2"),
        ("1.0.0", "minor", HOPS, {"csv": "a.v1.2.0"}, "1.2.1"),
        ("1.0.1", "major", {}, {"csv": "a.v1.1.0"}, "1.2.1"),
        ("1.2.0", "major", HOPS, {}, "1.2.1"),
    ],
)
def test_it_keeps_the_channel_and_tells_of_the_other(repository, pin, level, keys, expected, other):
    repository.offer(Package("a", ROLLING, "v1"))
    repository.write(pinned("a", pin, channel="v1", **keys))
    proposal = update(repository, "--level", level)["a"]
    assert changes(proposal) == expected
    assert f"set `channel` to v{other[:3]}" in left_out(proposal)[f"a.v{other}"]


def test_it_leaves_a_channel_that_has_no_later_minor_version(repository):
    repository.offer(Package("a", ROLLING, "v1"))
    repository.write(pinned("a", "1.0.0", channel="v1.0", **HOPS))
    assert changes(update(repository, "--level", "minor")["a"]) == {"csv": "a.v1.2.1", "channel": "v1.2"}


def test_it_leaves_a_channel_that_has_no_route(repository):
    bundles = [bundle("1.1.0", "v1"), bundle("1.1.1", "v1.1", skip_range="<1.1.1"), bundle("1.0.0", "v1.0")]
    repository.offer(Package("a", bundles, "v1"))
    repository.write(pinned("a", "1.0.0", channel="v1"))
    result = repository.run("update", "-f", repository.values, "--level", "minor")
    assert "change: channel: v1 -> v1.1" in result.out


def test_a_required_operator_keeps_its_channel_too(repository):
    dependent = Package("a", ["1.0.0", Bundle("1.0.1", requires={"b": ">1.0.1"})])
    repository.offer(dependent, Package("b", ROLLING, "v1"))
    repository.write(pinned("a", "1.0.0", **HELD), pinned("b", "1.0.1", channel="v1", **HELD))
    assert changes(update(repository, "a")["b"]) == {"csv": "b.v1.1.0"}

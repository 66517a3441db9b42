"""`update` proposes the newest pins that one sync reaches, and says why it leaves the others."""

import json
import shutil

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from tests.cluster import Bundle, Package
from tests.support.parents import odf_packages
from tests.unit.repository import HELD, HOPS, pinned

LINEAR = Package("a", ["1.0.0", "1.0.1", "1.0.2", "1.1.0", "2.0.0"])
BY_MINOR = Package(
    "a",
    [
        Bundle("1.0.0", channels=["4.9"]),
        Bundle("1.1.0", channels=["4.10", "fast"], skip_range=">=1.0.0 <1.1.0"),
        Bundle("1.2.0", channels=["4.11"], skip_range=">=1.1.0 <1.2.0"),
    ],
    default_channel="fast",
)


def update(repository, *arguments):
    """Whatever it writes must pass `plan --from`."""
    shutil.copy(repository.values, repository.old)
    result = repository.run("update", "-f", repository.values, "-o", "json", *arguments)
    assert (result.code, result.err) == (0, "")
    plan = repository.run("plan", "-f", repository.values, "--from", repository.old, "-o", "json")
    proposed = {each["name"]: each for each in json.loads(result.out)["operators"]}
    assert plan.code == (2 if any(each["changes"] for each in proposed.values()) else 0), plan
    planned = {each["name"]: each["target"] for each in json.loads(plan.out)["operators"]}
    assert all(planned[name] == each["target"] for name, each in proposed.items())
    return proposed


def targets(proposed):
    return [each["target"] for each in proposed.values()]


def left_out(proposal):
    return {each["csv"]: each["why"] for each in proposal["leftOut"]}


@pytest.mark.parametrize(
    ("arguments", "target", "beyond"),
    [
        ((), "a.v1.0.2", ["a.v2.0.0", "a.v1.1.0"]),
        (("--level", "minor"), "a.v1.1.0", ["a.v2.0.0"]),
        (("--level", "major"), "a.v2.0.0", []),
    ],
)
def test_the_level_bounds_the_new_pin(repository, arguments, target, beyond):
    repository.offer(LINEAR)
    repository.write(pinned("a", "1.0.0", **HOPS))
    proposal = update(repository, *arguments)["a"]
    assert (proposal["target"], list(left_out(proposal))) == (target, beyond)
    assert proposal["route"][:3] == ["a.v1.0.0", "a.v1.0.1", "a.v1.0.2"]
    assert targets(update(repository, *arguments)) == [target]


def test_it_stops_where_the_values_do_and_names_the_value_that_goes_on(repository):
    repository.offer(LINEAR)
    repository.write(pinned("a", "1.0.0"))
    proposal = update(repository)["a"]
    assert proposal["target"] == "a.v1.0.1"
    assert "To reach it, set `automaticIntermediateManualUpgrades`" in left_out(proposal)["a.v1.0.2"]


@pytest.mark.parametrize(("keys", "target"), [({}, "a.v1.0.0"), (HELD, "a.v1.0.1")])
def test_a_version_that_olm_jumps_over_takes_a_guard(repository, keys, target):
    repository.offer(Package("a", ["1.0.0", "1.0.1", Bundle("1.1.0", skip_range="<1.1.0")]))
    repository.write(pinned("a", "1.0.0", **keys))
    assert targets(update(repository)) == [target]


def test_a_held_operator_goes_up_through_a_later_build_of_its_version(repository):
    repository.offer(Package("a", ["1.0.0+1", "1.0.0+2", "1.0.1"]))
    repository.write(pinned("a", "1.0.0-1", **HELD))
    assert update(repository)["a"]["route"] == ["a.v1.0.0-1", "a.v1.0.0-2", "a.v1.0.1"]


def test_it_never_proposes_a_reinstall(repository):
    repository.offer(Package("a", ["1.0.0", "1.0.1", Bundle("1.1.0", replaces="1.0.0", skips=["1.0.1"])]))
    repository.write(pinned("a", "1.0.0", allowReinstall=True, **HELD))
    assert "Only a reinstall reaches it" in left_out(update(repository)["a"])["a.v1.0.1"]


def test_channel_and_version_change_with_the_pin_and_no_other_byte(repository):
    text = (
        "\ufeff# a.v1.0.0\r\noperators:\r\n"
        "  one:  {{name: a, installPlanApproval: Manual, source: catalog,\r\n"
        "    sourceNamespace: olm, csv: 'a.v{0}', version: v{0}, channel: {1}}}  # é\r\n"
    )
    repository.offer(BY_MINOR)
    repository.values.write_bytes(text.format("1.0.0", '"4.9"').encode("utf-16-le"))
    proposal = update(repository, "--level", "minor", "one")["a"]
    assert repository.values.read_bytes() == text.format("1.1.0", '"4.10"').encode("utf-16-le")
    assert "first sync with a.v1.1.0" in left_out(proposal)["a.v1.2.0"]


def test_a_channel_that_others_share_stays(repository):
    repository.offer(BY_MINOR)
    others = pinned("a", "1.0.0", channel=None, namespace="x"), pinned("a", "1.0.0", channel=None)
    repository.write(*others, operatorDefaults={"channel": "4.9"})
    reasons = left_out(update(repository, "--level", "minor", "default/a")["a"])
    assert "It takes channel 4.10. Its `channel` comes from operatorDefaults" in reasons["a.v1.1.0"]
    assert repository.values.read_bytes() == repository.old.read_bytes()


def test_a_subscription_that_names_no_channel_gets_none(repository):
    repository.offer(BY_MINOR)
    repository.write(pinned("a", "1.0.0", channel=None))
    changes = update(repository, "--level", "minor")["a"]["changes"]
    assert [(each["key"], each["new"]) for each in changes] == [("csv", "a.v1.1.0")]


def test_somebody_elses_subscription_stays_on_its_channel(repository):
    repository.offer(
        Package("a", ["1.0.0", "1.0.1", Bundle("1.0.2", channels=["fast"], skip_range="<1.0.2")])
    )
    repository.write({"name": "a", "createSubscription": False, "csv": "a.v1.0.0"})
    proposal = update(repository)["a"]
    assert (proposal["target"], "taken to be on channel stable" in proposal["warnings"][0]) == (
        "a.v1.0.1",
        True,
    )
    assert "Only the Subscription's owner" in left_out(proposal)["a.v1.0.2"]


@pytest.mark.parametrize(("level", "version"), [("patch", "4.18.4-rhodf"), ("minor", "4.19.2-rhodf")])
def test_a_child_and_its_dependencies_change_channel_with_the_parent(repository, level, version):
    repository.offer(*odf_packages())
    child = {"name": "odf-dependencies", "createSubscription": False, "csv": "odf-dependencies.v4.18.3-rhodf"}
    repository.write(pinned("odf-operator", "4.18.3-rhodf", channel="stable-4.18", **HELD), child | HELD)
    proposed = update(repository, "--level", level)
    assert targets(proposed) == [f"odf-operator.v{version}", f"odf-dependencies.v{version}"]
    assert [each["key"] for each in proposed["odf-dependencies"]["changes"]] == ["csv"]
    assert ("check that the pins match" in str(proposed["odf-operator"]["warnings"])) == (level == "minor")


def test_a_subscription_made_for_a_dependency_keeps_its_channel_when_a_neighbour_changes(repository):
    def package(name, **keys):
        newer = Bundle("1.1.0", channels=["next"], skip_range="<1.1.0", **keys)
        return Package(name, [Bundle("1.0.0", **keys), newer])

    repository.offer(package("a", requires={"b": ">=1.0.0"}), package("b"))
    repository.write(pinned("a", "1.0.0"), {"name": "b", "createSubscription": False, "csv": "b.v1.0.0"})
    assert targets(update(repository, "--level", "minor")) == ["a.v1.1.0", "b.v1.0.0"]


def test_a_pin_that_others_share_stays(repository):
    repository.offer(LINEAR)
    first = json.dumps(pinned("a", "1.0.0"))
    repository.values.write_text(f"operators: [&a {first}, {{<<: *a, namespace: x}}]")
    assert "through an alias" in left_out(update(repository)["a"])["a.v1.0.2"]
    assert repository.values.read_bytes() == repository.old.read_bytes()


@pytest.mark.parametrize(
    ("bundles", "target"),
    [
        (["1.0.0", "1.0.1", "1.0.2-rc.1"], "1.0.1"),
        (["1.0.0-beta1", "1.0.0-rc1"], "1.0.0-rc1"),
        (["1.0.0", "1.0.1-rhodf"], "1.0.1-rhodf"),
        (["1.0.0-2", "1.0.0-10"], "1.0.0-10"),
        (["1.0.0", "1.0.0+0.17.p"], "1.0.0-0.17.p"),
        (["1.0.0", Bundle("1.0.1", channels=["candidate"], replaces="1.0.0")], "1.0.0"),
    ],
)
def test_a_suffix_is_a_release_unless_it_says_otherwise(repository, bundles, target):
    repository.offer(Package("a", bundles))
    repository.write(pinned("a", bundles[0], **HOPS))
    assert targets(update(repository)) == [f"a.v{target}"]


def in_step(name, *required):
    return Package(
        name, [Bundle(f"1.0.{index}", requires={"b": each}) for index, each in enumerate(required)]
    )


def test_a_dependency_moves_as_far_as_it_must_whatever_the_level(repository):
    repository.offer(in_step("a", "0.12.0", ">=0.13.0"), Package("b", ["0.12.0", "0.13.0", "0.14.0"]))
    repository.write(pinned("a", "1.0.0", **HELD), pinned("b", "0.12.0", **HELD))
    proposed = update(repository, "a")
    assert (targets(proposed), proposed["b"]["requiredBy"]) == (["a.v1.0.1", "b.v0.13.0"], ["a.v1.0.1"])


def test_those_that_require_one_version_move_together_or_not_at_all(repository):
    versions = "2.0.0", "2.0.1"
    repository.offer(in_step("a", *versions), Package("b", versions), in_step("c", *versions))
    repository.write(pinned("a", "1.0.0", **HELD), pinned("b", "2.0.0", **HELD), pinned("c", "1.0.0", **HELD))
    assert "a.v1.0.0 requires b 2.0.0" in left_out(update(repository, "b")["b"])["b.v2.0.1"]
    assert targets(update(repository, "a")) == ["a.v1.0.0"]
    assert targets(update(repository)) == ["a.v1.0.1", "b.v2.0.1", "c.v1.0.1"]


def test_neighbours_without_guards_move_together(repository):
    repository.offer(Package("a", ["1.0.0", "1.0.1"]), Package("b", ["1.0.0", "1.0.1"]))
    repository.write(pinned("a", "1.0.0"), pinned("b", "1.0.0"))
    assert targets(update(repository, "a")) == ["a.v1.0.0"]
    assert targets(update(repository)) == ["a.v1.0.1", "b.v1.0.1"]


def test_a_pin_that_the_catalog_has_dropped_is_raised(repository):
    repository.offer(Package("a", [Bundle("1.0.5", skip_range="<1.0.5")]))
    repository.write(pinned("a", "1.0.0"))
    assert targets(update(repository)) == ["a.v1.0.5"]


def test_only_the_file_that_sets_the_pin_changes_and_none_in_a_dry_run(repository):
    repository.offer(LINEAR)
    base, overlay = (
        json.dumps({"pins": {"operators": {"a": pinned("a", "1.0.0")}}}),
        repository.folder / "overlay",
    )
    repository.values.write_text(base)
    overlay.write_text("pins: {operators: {a: {csv: a.v1.0.1}}}")
    command = "update", "-f", repository.values, "-f", overlay, "--values-key", "pins"

    dry_run = repository.run(*command, "--dry-run")
    assert f"change: csv: a.v1.0.1 -> a.v1.0.2 in {overlay}\n" in dry_run.out
    assert "a.v1.0.1" in overlay.read_text()
    assert repository.run(*command).out.endswith("1 raised, 0 unchanged.\n")
    assert (repository.values.read_text(), overlay.read_text()) == (
        base,
        "pins: {operators: {a: {csv: a.v1.0.2}}}",
    )


def test_markdown_has_the_route_and_keeps_a_catalogs_text_text(repository):
    notice = "use *b* | <img src=x> [c](d)\n# e `"
    repository.offer(Package("a", ["1.0.0", "1.0.1", Bundle("1.0.2", deprecated=notice), "1.1.0"]))
    repository.write(pinned("a", "1.0.0", **HOPS))
    page = (
        MarkdownIt()
        .enable("table")
        .render(repository.run("update", "-f", repository.values, "-o", "markdown").out)
    )
    assert "<td>1.0.0 -&gt; 1.0.1 -&gt; 1.0.2</td>" in page
    assert "<td>a.v1.1.0</td>\n<td>It is beyond <code>--level patch</code>.</td>" in page
    assert "Deprecated: use *b* | &lt;img src=x&gt; [c](d) # e `</li>" in page


def test_what_cannot_be_done_is_said(repository):
    repository.offer(LINEAR)
    repository.write(
        pinned("a", "1.0.0"),
        pinned("demo", "1.0.0", source="other"),
        pinned("c", "", installPlanApproval="Automatic", namespace="x"),
    )
    before, command = repository.values.read_bytes(), ("update", "-f", repository.values)
    repository.run(*command, "dmeo").assert_error("no operator dmeo", "Did you mean demo?")
    repository.run("update", "-f", "-").assert_error("standard input", "--dry-run")
    assert repository.run(*command, "demo").code == 1
    assert "c is Automatic" in repository.run(*command, "c").err
    assert "default/demo is left as it is: add --catalog other=" in repository.run(*command, "--dry-run").err
    repository.values.chmod(0o444)
    repository.run(*command, "a").assert_error("read-only")
    assert repository.values.read_bytes() == before


@st.composite
def packages(draw, name, may_require):
    versions = [
        "1.0.0",
        *sorted(draw(st.sets(st.sampled_from(["1.0.1", "1.0.2", "1.1.0", "1.1.1", "2.0.0"])))),
    ]
    ranges = st.sampled_from([">=1.0.1", "<1.1.0", ">=1.1.0", "1.0.2"])
    bundles = [
        Bundle(
            version,
            skip_range=draw(st.sampled_from(["", f"<{version}"])),
            skips=["1.0.0"] if draw(st.booleans()) else (),
            channels=draw(st.sampled_from([["stable"], ["stable", "fast"], ["fast"]])),
            requires=draw(st.dictionaries(st.sampled_from(may_require), ranges)) if may_require else {},
        )
        for version in versions[1:]
    ]
    return Package(name, ["1.0.0", *bundles])


@settings(max_examples=40, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
@given(
    st.tuples(packages("a", "bc"), packages("b", "c"), packages("c", "")),
    st.lists(st.sampled_from([HELD, HOPS, {}, {"holdAtPin": True}]), min_size=2, max_size=3),
    st.sampled_from(["major", "minor", "patch"]),
)
def test_every_proposal_passes_plan(repository, catalog, rules, level):
    repository.offer(*catalog)
    repository.write(*(pinned(name, "1.0.0", **keys) for name, keys in zip("abc", rules, strict=False)))
    assert len(update(repository, "--level", level)) == len(rules)

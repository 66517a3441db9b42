"""`plan` with a catalog, and with old values in place of a cluster."""

import json

import pytest

from tests.cluster import Bundle, Package
from tests.support.site import HELD, HOPS, linear
from tests.unit.test_catalog_reading import WIDGET, as_json, blobs
from tests.unit.test_cli_plan import AUTOMATIC, HOLD, operator

SKIPPED = Package("demo", ["1.0.0", "1.1.0", "1.2.0", Bundle("1.2.1", replaces="1.1.0", skips=["1.2.0"])])
JUMPING = Package("demo", ["1.0.0", "1.1.0", Bundle("1.2.0", skip_range="<1.2.0")])
THREE_CHANNELS = Package(
    "demo",
    [
        "1.0.0",
        Bundle("2.0.0", replaces="1.0.0", channels=["two"]),
        Bundle("3.0.0", replaces="2.0.0", channels=["three"]),
    ],
)
IN_STEP = Package("demo", [Bundle(each, requires={"other": each}) for each in ("1.0.0", "1.1.0")])
FOREIGN = {"createSubscription": False}


def versions(verdict, key="route"):
    return [each["version"] for each in verdict[key] or ()]


def test_a_route_is_printed_and_in_the_json(either):
    either.add_catalog(SKIPPED)
    either.install("1.0.0")
    assert "  route: 1.0.0 -> 1.1.0 -> 1.2.1\n" in either.run(operator("1.2.1", **HOPS)).out
    verdict = either.plan(operator("1.2.1", **HOPS))
    assert (verdict["action"], versions(verdict), verdict["afresh"]) == (
        "upgrade",
        ["1.0.0", "1.1.0", "1.2.1"],
        False,
    )
    assert not any("OLM offers" in each for each in verdict["unknown"])


@pytest.mark.parametrize(
    ("package", "new", "reason", "ways"),
    [
        (
            SKIPPED,
            operator("1.2.1"),
            "IntermediateUpgradesDisabled",
            "set `automaticIntermediateManualUpgrades` (1.0.0 -> 1.1.0 -> 1.2.1).",
        ),
        (JUMPING, operator("1.1.0"), "PlanSkipsPin", "set `holdAtPin`."),
        (
            SKIPPED,
            operator("1.2.0", **HELD),
            "NoUpgradePath",
            "pin demo.v1.2.1 (1.0.0 -> 1.1.0 -> 1.2.1); or set `allowReinstall`",
        ),
        (
            THREE_CHANNELS,
            operator("3.0.0", channel="three"),
            "NoUpgradePath",
            "first sync with demo.v2.0.0 in channel two, and then",
        ),
        (THREE_CHANNELS, operator("2.0.0"), "CSVNotFound", "set `channel` to two."),
        (Package("demo", ["0.9.0", "1.0.0"]), operator("0.9.0"), "VersionMismatch", "set `allowDowngrade`"),
    ],
)
def test_a_refusal_has_the_jobs_reason_and_what_would_work(either, package, new, reason, ways):
    either.add_catalog(package)
    either.install("1.0.0")
    verdict = either.plan(new)
    assert verdict["reason"] == reason
    assert f"What would work: {ways}" in verdict["message"]


def test_a_reinstall_is_told(either):
    either.add_catalog(SKIPPED)
    either.install("1.0.0")
    verdict = either.plan(operator("1.2.0", **HELD, allowReinstall=True))
    assert (verdict["action"], versions(verdict), verdict["afresh"]) == (
        "upgrade",
        ["1.0.0", "1.1.0", "1.2.0"],
        True,
    )


@pytest.mark.parametrize("rules", [HOLD, {}], ids=["held", "not held"])
def test_a_dependency_that_stays_pinned_is_named(either, rules):
    either.add_catalog(IN_STEP, linear("other", 2))
    either.install("1.0.0", **rules)
    either.install("1.0.0", "other", **rules)
    message = either.plan(operator("1.1.0", **rules), operator("1.0.0", "other", **rules))["message"]
    assert message.startswith("demo.v1.1.0 requires other 1.1.0, and other is pinned to other.v1.0.0.")
    assert "pin other to other.v1.1.0" in message
    both = either.verdicts(operator("1.1.0", **rules), operator("1.1.0", "other", **rules))
    assert [each["action"] for each in both] == ["upgrade", "upgrade"]


def test_a_dependency_that_comes_along_is_listed(either):
    either.add_catalog(IN_STEP, linear("other", 2))
    assert versions(either.plan(operator("1.1.0")), "dependencies") == ["1.1.0"]


def test_ten_operators_that_move_in_step_are_resolved(offline):
    names, all_versions = [f"child{index}" for index in range(9)], [f"1.{minor}.0" for minor in range(8)]
    jumps = [Bundle(each, skip_range=f"<{each}") for each in all_versions]
    parent = [
        Bundle(each, skip_range=f"<{each}", requires=dict.fromkeys(names, each)) for each in all_versions
    ]
    offline.add_catalog(Package("demo", parent), *(Package(each, jumps) for each in names))
    offline.install("1.0.0")
    assert versions(offline.plan(operator("1.2.0", **HOLD)), "dependencies") == ["1.2.0"] * 9


def test_a_requirement_that_no_given_catalog_knows_is_unknown(either):
    either.add_catalog(IN_STEP)
    verdict = either.plan(operator("1.1.0"))
    assert verdict["action"] == "install"
    assert any("another catalog has what demo.v1.1.0 requires" in each for each in verdict["unknown"])


def test_apis_are_required_and_have_one_provider(offline):
    items = [
        *blobs("demo", ("olm.gvk.required", WIDGET)),
        *blobs("one", ("olm.gvk", WIDGET)),
        *blobs("two", ("olm.gvk", WIDGET)),
    ]
    (offline.folder / "apis.json").write_text(as_json(items))
    offline.options.append(f"--catalog=catalog={offline.folder / 'apis.json'}")
    assert [each["csv"] for each in offline.plan(operator("1.1.0"))["dependencies"]] == ["one.v1.1.0"]
    verdict = offline.plan(operator("1.1.0", "one"), operator("1.1.0", "two"))
    assert (verdict["reason"], "provide Widget" in verdict["message"]) == ("ResolutionFailed", True)


def test_a_neighbour_that_is_not_held_blocks_the_route(either):
    either.add_catalog(linear("demo"), linear("other"))
    either.install("1.0.0")
    either.install("1.0.0", "other")
    verdict = either.plan(operator("1.1.0"), operator("1.0.0", "other"))
    assert (verdict["reason"], "set `holdAtPin` on other." in verdict["message"]) == (
        "PlanBlocked",
        True,
    )
    assert either.plan(operator("1.1.0"), operator("1.0.0", "other", **HOLD))["action"] == "upgrade"


def test_a_downgrade_that_olm_cannot_plan_is_refused(offline):
    offline.add_catalog(SKIPPED, Package("other", [Bundle("1.0.0", requires={"demo": ">=1.0.0"})]))
    offline.install("1.2.1")
    offline.install("1.0.0", "other")
    verdict = offline.plan(operator("1.2.0", allowDowngrade=True), operator("1.0.0", "other"))
    assert verdict["reason"] == "DowngradeBlocked"
    assert "demo.v1.2.1 still runs" in verdict["message"] and "other.v1.0.0 requires" in verdict["message"]


@pytest.mark.parametrize(
    ("group", "reason"), [({}, None), ({"targetOwnNamespace": True}, "UnsupportedInstallMode")]
)
def test_install_modes_are_checked_against_the_group(either, group, reason):
    either.add_catalog(Package("demo", [Bundle("1.0.0", install_modes=["AllNamespaces"])]))
    assert either.plan(operator("1.0.0"), operatorGroups=[{"name": "ops", **group}])["reason"] == reason


def test_deprecations_and_the_highest_openshift_version_are_warnings(either):
    notice = {"reference": {"schema": "olm.channel", "name": "stable"}, "message": "Use fast."}
    items = [
        *blobs("demo", ("olm.maxOpenShiftVersion", "4.18")),
        {"schema": "olm.deprecations", "package": "demo", "entries": [notice]},
    ]
    (either.folder / "old.json").write_text(as_json(items))
    either.options.append(f"--catalog=catalog={either.folder / 'old.json'}")
    either.install("1.0.0")
    verdict = either.plan(operator("1.1.0"))
    deprecation, ceiling = verdict["warnings"]
    assert (verdict["action"], "Use fast." in deprecation, "maxOpenShiftVersion 4.18" in ceiling) == (
        "upgrade",
        True,
        True,
    )


def test_a_pin_that_the_catalog_drops_is_a_warning_with_the_way_on(either):
    bundles = Bundle("2.0.0", channels=["two"], skip_range="<2.0.0"), Bundle("3.0.0", skip_range="<3.0.0")
    either.add_catalog(Package("demo", bundles, default_channel="three"))
    either.install("1.0.0")
    verdict = either.plan(operator("1.0.0"))
    lack, way = verdict["warnings"]
    assert (verdict["action"], lack.startswith("ChannelNotFound: ")) == ("nothing", True)
    assert way.endswith("is demo.v2.0.0 in channel two, or demo.v3.0.0 in channel three.")
    assert versions(either.plan(operator("2.0.0", channel="two"))) == ["1.0.0", "2.0.0"]


def test_a_package_in_another_given_catalog_is_found(either):
    either.add_catalog(linear("other"))
    either.add_catalog(linear("demo"), name="community")
    verdict = either.plan(operator("1.0.0"))
    assert (verdict["reason"], "is in catalog community" in verdict["message"]) == ("PackageNotFound", True)


def test_a_package_in_another_catalog_of_the_cluster_is_found(online):
    online.fake.add_package("other")
    online.fake.add_package("demo")
    online.fake.packages[-1]["status"] |= {"catalogSource": "community", "catalogSourceNamespace": "olm"}
    assert "is in catalog olm/community" in online.plan(operator("1.0.0"))["message"]


def test_a_given_catalog_does_not_stand_in_for_a_missing_catalog_source(online):
    online.add_catalog(linear("demo"), name="mirror")
    assert online.plan(operator("1.0.0", source="mirror"))["reason"] == "CatalogUnavailable"
    sources = [{"name": "mirror", "namespace": "olm", "image": "registry.test/index:1"}]
    verdict = online.plan(operator("1.0.0", source="mirror"), catalogSources=sources)
    assert (verdict["action"], verdict["changes"][0]) == ("install", "create CatalogSource mirror")


def test_a_catalog_whose_image_changes_may_have_any_pin(online):
    online.fake.add_package("demo")
    online.install("1.0.0")
    assert online.plan(operator("9.0.0"))["reason"] == "CSVNotFound"
    verdict = online.plan(
        operator("9.0.0"),
        catalogSources=[{"name": "catalog", "namespace": "olm", "image": "registry.test/index:2"}],
    )
    assert (verdict["action"], verdict["changes"][0]) == ("upgrade", "change CatalogSource catalog")


@pytest.mark.parametrize(
    ("new", "expected"),
    [
        (operator("1.1.0"), "nothing"),
        (operator("1.1.0", **HOLD), "update"),
        (operator("9.0.0", channel="any"), "upgrade"),
        (operator("no-version-here"), "upgrade"),
        (operator("1.0.0"), "VersionMismatch"),
        (operator("1.0.0", allowDowngrade=True), "downgrade"),
        (operator("1.1.0", **AUTOMATIC), "update"),
        (operator("1.0.0", "other"), "install"),
    ],
)
def test_old_values_alone_tell_the_action(offline, new, expected):
    offline.install("1.1.0")
    verdict = offline.plan(new)
    assert (verdict["reason"] or verdict["action"], verdict["route"]) == (expected, None)
    assert bool(verdict["unknown"]) == (expected in ("install", "upgrade", "downgrade"))


def test_the_version_of_an_operator_that_was_automatic_is_unknown(offline):
    offline.add_catalog(linear("demo"))
    offline.install("1.0.0", **AUTOMATIC)
    verdict = offline.plan(operator("1.1.0"))
    assert (verdict["action"], verdict["installed"]) == ("update", None)
    assert "Which version is installed" in verdict["unknown"][0]


def test_old_values_show_a_removal_and_are_named_in_their_errors(offline):
    offline.install("1.0.0")
    (verdict,) = offline.verdicts()
    assert (verdict["action"], verdict["installed"], verdict["target"]) == ("remove", "demo.v1.0.0", None)
    offline.old["operators"][0]["holdAtPinn"] = True
    offline.run().assert_error("--from", "holdAtPinn")


def release_with(online, release, *names, namespace="ops"):
    for name in names:
        online.fake.add_package(name)
        metadata = online.fake.install(name, "1.3.0", namespace=namespace, annotations={"run": "1"})[
            "metadata"
        ]
        metadata["annotations"] |= {
            "meta.helm.sh/release-name": release,
            "meta.helm.sh/release-namespace": "ops",
        }


def test_a_cluster_shows_the_removals_of_this_release_alone(online):
    release_with(online, "ours", "demo", "dropped")
    release_with(online, "ours", "far", namespace="elsewhere")
    release_with(online, "theirs", "other")

    def actions(*operators, flags=()):
        result = online.run(*operators, flags=("-o", "json", *flags))
        return (
            {each["name"]: each["action"] for each in json.loads(result.out)["operators"]},
            result.code,
            result.err,
        )

    removed = {"dropped": "remove", "far": "remove"}
    assert actions(operator("1.3.0")) == ({"demo": "nothing", **removed}, 2, "")
    assert actions(flags=["--release=ours"]) == ({"demo": "remove", **removed}, 2, "")
    assert actions() == ({}, 1, "")
    assert "give --release. It could be ours, theirs." in online.run().out


def test_the_only_release_is_taken_for_empty_values_but_not_for_new_ones(online):
    release_with(online, "ours", "demo")
    online.fake.add_package("other")
    assert [each["action"] for each in online.verdicts()] == ["remove"]
    assert [each["action"] for each in online.verdicts(operator("1.3.0", "other"))] == ["install"]


def child(pin, **keys):
    return {"name": "demo", "csv": f"demo.v{pin}", **FOREIGN, **keys}


def test_a_subscription_that_somebody_else_will_create_is_coming(either):
    verdict = either.plan(child("1.1.0"))
    assert (verdict["action"], verdict["changes"]) == ("install", [])
    assert "Somebody else creates it" in verdict["unknown"][0]


@pytest.mark.parametrize("has_catalog", [True, False])
@pytest.mark.parametrize(
    ("pin", "expected"), [("1.0.0", "VersionMismatch"), ("1.1.0", "update"), ("1.2.0", "upgrade")]
)
def test_a_child_is_found_by_its_package(online, has_catalog, pin, expected):
    online.fake.add_package("demo")
    if has_catalog:
        online.add_catalog(linear("demo"))
    subscription = online.install("1.1.0")
    subscription["metadata"]["name"] = "made-by-the-parent"
    verdict = online.plan(child(pin, channel="never-applied"))
    assert (verdict["name"], verdict["reason"] or verdict["action"]) == ("demo", expected)
    subscription["metadata"]["annotations"]["operators-installer/pin"] = "demo.v1.1.0"
    assert online.plan(child("1.1.0"))["action"] == "nothing"


def test_a_childs_owner_is_taken_to_change_its_channel(either):
    either.add_catalog(THREE_CHANNELS)
    either.install("1.0.0", **FOREIGN)
    verdict = either.plan(child("2.0.0"))
    assert (verdict["action"], versions(verdict)) == ("upgrade", ["1.0.0", "2.0.0"])


@pytest.mark.parametrize(
    ("keys", "route"), [({}, []), ({"approveAutomaticUpgrades": True}, ["1.1.0", "1.2.0", "1.3.0"])]
)
def test_an_automatic_neighbour_catches_up_only_if_it_may(online, keys, route):
    online.add_catalog(linear("demo"), linear("other"))
    online.install("1.1.0", **AUTOMATIC)
    online.install("1.0.0", "other", **HOLD)
    verdict = online.plan(operator("1.1.0", **AUTOMATIC, **keys), operator("1.0.0", "other", **HOLD))
    assert (verdict["action"], versions(verdict)) == ("upgrade" if keys else "nothing", route)
    assert bool(verdict["warnings"]) == (not keys)


@pytest.mark.parametrize("rules", [HOLD, {}], ids=["held", "not held"])
def test_an_automatic_operators_first_install_beside_a_pin_is_approved_or_warned_of(either, rules):
    either.add_catalog(linear("demo"), linear("other"))
    either.install("1.0.0", "other", **rules)
    verdict = either.plan({**operator("", **AUTOMATIC), "csv": ""}, operator("1.0.0", "other", **rules))
    is_blocked = any(each.startswith("PlanBlocked") for each in verdict["warnings"])
    assert (verdict["action"], versions(verdict), is_blocked) == (
        "install",
        ["1.3.0"] if rules else [],
        not rules,
    )

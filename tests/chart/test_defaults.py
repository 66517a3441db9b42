"""The schema's defaults are what the templates apply. `operatorDefaults` replaces them."""

import pytest

from tests.chart.rendering import GROUP_KEYS, OPERATOR_KEYS, operator

# Something other than the default for each key of an operator.
OTHER = {
    "subscriptionName": "by-hand",
    "name": "other",
    "namespace": "tools",
    "channel": "fast",
    "source": "catalog",
    "sourceNamespace": "olm",
    "config": {"nodeSelector": {"zone": "a"}},
    "installPlanApproval": "Automatic",
    "csv": "demo.v2.0.0",
    "createSubscription": False,
    "approveAutomaticUpgrades": True,
    "version": "2.0.0",
    "labels": {"team": "a"},
    "annotations": {"note": "a"},
    "automaticIntermediateManualUpgrades": True,
    "allowUpgradesOf": ["neighbour"],
    "holdAtPin": True,
    "selfRepair": False,
    "allowDowngrade": True,
    "allowReinstall": True,
    "deleteCSVOnUninstall": True,
    "installPlanApproverWaitLoopInsideJob": True,
    "installPlanApproverRetries": 3,
    "installPlanApproverActiveDeadlineSeconds": 70,
    "installPlanVerifierWaitLoopInsideJob": True,
    "installPlanVerifierRetries": 4,
    "installPlanVerifierActiveDeadlineSeconds": 80,
    "startupGraceSeconds": 20,
    "attemptSeconds": 30,
    "automaticIntermediateManualUpgradesIncrementalInstallBackoffLimit": 6,
    "automaticIntermediateManualUpgradesIncrementalInstallDelayIncrement": 7,
    "rerunToken": "again",
}
# Some keys count only with the loop on and a deadline, and others only with the loop off.
MIXED_LOOPS = {"installPlanVerifierWaitLoopInsideJob": True, "installPlanVerifierActiveDeadlineSeconds": 60}


def defaults_of(keys):
    return {key: entry["default"] for key, entry in keys.items() if "default" in entry}


def text(helm, own, defaults=None):
    return helm.render({"operators": [own], "operatorDefaults": defaults}).text


@pytest.mark.parametrize("base", [{}, MIXED_LOOPS], ids=["plain", "mixed loops"])
def test_writing_out_the_defaults_changes_nothing(helm, base):
    explicit = {
        "operators": [operator(**{**defaults_of(OPERATOR_KEYS), **base})],
        "operatorGroups": [defaults_of(GROUP_KEYS)],
    }
    implicit = {"operators": [operator(**base)], "operatorGroups": [{}]}
    assert helm.render(explicit).text == helm.render(implicit).text


def test_each_key_has_an_effect_and_the_same_one_from_operator_defaults(helm):
    other = {**OTHER, "installPlanVerifierWaitLoopInsideJob": False, "state": "absent"}
    for key in OPERATOR_KEYS:
        base = operator(holdAtPin=key == "allowReinstall", **MIXED_LOOPS)
        base |= {"installPlanApproval": "Automatic"} if key == "approveAutomaticUpgrades" else {}
        own = text(helm, {**base, key: other[key]})
        assert own != text(helm, base), key
        without = {name: value for name, value in base.items() if name != key}
        assert text(helm, without, {key: other[key]}) == own, key


def test_own_false_zero_and_empty_beat_operator_defaults(helm):
    kept = operator()
    falsy = {key: type(value)() for key, value in OTHER.items() if key not in kept}
    defaults = {**OTHER, "selfRepair": True, "createSubscription": True}
    assert text(helm, {**kept, **falsy}, defaults) == text(helm, {**kept, **falsy})


def test_own_null_leaves_operator_defaults_in_force(helm):
    shared = {key: value for key, value in OTHER.items() if key not in operator()}
    assert text(helm, operator(**dict.fromkeys(shared)), shared) == text(helm, operator(**shared))

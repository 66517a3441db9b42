"""What holds users' data, or was there before the release, outlives whatever Helm does."""

from functools import partial

import pytest

from tests.cluster import wait_until
from tests.support.release import Release
from tests.support.site import linear, remove_namespace

both_helms = pytest.mark.parametrize("helm", ["helm", "helm4"])


def is_alive(site, namespace):
    found = site.api.find("Namespace", namespace)
    return bool(found) and "deletionTimestamp" not in found["metadata"]


@both_helms
def test_namespace_outlives_its_values_and_its_release_unless_they_say_otherwise(bare_site, helm, request):
    site, first, second = bare_site, Release(bare_site, helm=helm), Release(bare_site, "second", helm)
    unflagged, dropped, shared, doomed = names = [f"{site.namespace}-{index}" for index in range(4)]
    for name in unflagged, dropped, shared:
        request.addfinalizer(partial(remove_namespace, site.api, name))
    groups = {name: {"name": name, "createNamespace": True} for name in names}
    groups[doomed]["keepNamespace"] = False
    first.apply(operatorGroups=groups)

    first.apply(operatorGroups=[{"name": unflagged}, groups[shared], groups[doomed]])
    second.apply(operatorGroups=[groups[shared]], flags=["--take-ownership", *second.force_conflicts])
    first.helm("uninstall")
    assert [name for name in names if is_alive(site, name)] == [unflagged, dropped, shared]


@both_helms
def test_takeover_that_is_undone_leaves_what_it_found(bare_site, helm):
    site, release = bare_site, Release(bare_site, helm=helm)
    site.add_catalog(linear("demo", 1))
    site.add_group(site.namespace)
    spec = {"name": "demo", "source": "catalog", "sourceNamespace": site.namespace, "channel": "stable"}
    site.create("operators.coreos.com/v1alpha1", "Subscription", "demo", spec=spec)
    wait_until(lambda: site.phases() == {"demo.v1.0.0": "Succeeded"}, "the operator to run", timeout=90)

    def found():
        return [
            each["metadata"]["uid"] for kind in ("Subscription", "OperatorGroup") for each in site.list(kind)
        ]

    before, takeover = found(), ["--take-ownership", *release.force_conflicts]
    operator, groups = site.operator("demo", "1.0.0"), {"operatorGroups": [{"targetOwnNamespace": True}]}
    no_image = {"installPlanApproverAndVerifyJobsImage": "registry.test/never-ready:1", **groups}

    def fail_to_take_over(*flags, **keys):
        release.apply_and_fail(operator | keys, **no_image, flags=[*takeover, "--timeout=4s", *flags])
        assert found() == before

    fail_to_take_over(release.atomic)  # an install, undone by an uninstall
    release.apply()
    fail_to_take_over(release.atomic)  # an upgrade, undone by a rollback
    fail_to_take_over()
    fail_to_take_over(release.atomic)

    for token in range(3 if helm == "helm" else 2):  # Helm 3 takes one more to see the failed revisions' mark
        release.apply(operator | {"rerunToken": token}, **groups, flags=takeover)
    release.helm("uninstall")
    assert found() == []

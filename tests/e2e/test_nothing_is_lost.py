"""What holds users' data, or was there before the release, outlives whatever Helm does."""

from functools import partial

import pytest

from tests.support.release import Release
from tests.support.site import remove_namespace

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

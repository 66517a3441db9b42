"""`state: absent` retires an operator through Git."""

from tests.argocd.checks import HOOKS
from tests.support.site import linear

UNPRUNED = {"annotations": {"argocd.argoproj.io/sync-options": "Prune=false"}}


def test_operators_go_whether_or_not_they_are_pruned_and_the_application_ends_synced(site, app, hooks):
    site.add_catalog(linear("one", 1), linear("two", 1))
    operators = site.operator("one", "1.0.0", holdAtPin=True, **UNPRUNED), site.operator("two", "1.0.0")
    app.commit(*operators, **{HOOKS: hooks})
    app.create()
    assert app.sync() == "Succeeded"

    app.commit(*operators, operatorDefaults={"state": "absent"}, **{HOOKS: hooks})
    for _ in range(2):
        assert app.sync() == "Succeeded"
        assert site.list("ClusterServiceVersion") + site.list("Subscription") == []
        app.assert_settled()
    assert ("Nothing of one is left" if hooks else "Deleted subscriptions/one") in site.log("remover")

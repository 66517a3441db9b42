"""The command line predicts what the Jobs do, on generated graphs. `make test-catalog` asks real OLM."""

import os

from tests.catalog.generated import generate
from tests.catalog.trial import OPEN, REACHED, REFUSED, WRONG, Observed, try_case
from tests.model.kube.store import CSVS, name_of
from tests.model.olm.catalogs import entry_of
from tests.model.release import Release
from tests.model.world import Site, World

SEED, CASES = int(os.environ.get("MODEL_SEED", 0)), int(os.environ.get("MODEL_ROUTES", 40))


class ModelStage:
    def __init__(self, world, case):
        self._site, self._release = Site(world), Release(world)
        self._site.add_catalog(*case.packages)
        self._created = {}
        world.store.watch(CSVS, self._note)

    def _note(self, csv):
        if entry_of(csv).package:
            self._created.setdefault(csv["metadata"]["uid"], name_of(csv))

    def sync(self, operators, routes):
        site, known, names = self._site, len(self._created), [each["name"] for each in operators]
        sync = self._release.sync(*(site.operator(each["name"], each["csv"]) | each for each in operators))
        site.world.wait()
        return Observed(
            sync.succeeded,
            list(self._created.values())[known:],
            [name for name in sync.deleted(CSVS) if name in self._created.values()],
            list(site.phases()),
            {name: sync.approvers[-1].verdict(name) for name in names},
            {name: site.guard_range(name) for name in names},
        )


def test_the_jobs_take_the_predicted_route_or_give_the_predicted_reason():
    verdicts = []
    for number, case in enumerate(generate(CASES, SEED)):
        world = World(number)
        with world.journal_on_failure():
            result = try_case(ModelStage(world, case), case, way=number)
            assert result.verdict != WRONG, (str(case), case.packages, result.steps)
        verdicts.append(result.verdict)
    assert min(map(verdicts.count, (REACHED, REFUSED))) > verdicts.count(OPEN)

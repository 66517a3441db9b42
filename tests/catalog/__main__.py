"""`make test-catalog`: runs a sample of a catalog's upgrades on a few clusters, and counts the verdicts."""

import argparse
import random
import shutil
import signal
import sys
import time
import traceback
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack
from pathlib import Path
from queue import SimpleQueue

from tests.catalog.dependencies import Dependencies
from tests.catalog.graph import read_graphs
from tests.catalog.stand_ins import serving_stand_ins
from tests.catalog.trial import REACHED, REFUSED, VALUES, WRONG, Result, try_upgrade
from tests.catalog.upgrades import KINDS, NEARBY, nearby_upgrades, sample
from tests.cluster import Cluster, ClusterError
from tests.cluster.catalogs.reader import read_catalog
from tests.support.paths import ROOT

LOGS = ROOT / "build" / "test-catalog"
AT_ONCE = 2  # on each cluster. More would only wait for OLM's 5 requests a second.
OFFERS_FOLLOWED = 1 / 3


def positive(text):
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def parse_arguments():
    parser = argparse.ArgumentParser(prog="python -m tests.catalog", description=__doc__)
    parser.add_argument("folder", metavar="DIR", type=Path, help="a file-based catalog")
    parser.add_argument("--seed", default="1", help="the same seed and catalog give the same sample")
    parser.add_argument("--count", type=positive, default=60, help="upgrades to run")
    parser.add_argument("--workers", type=positive, default=3, help="clusters to run them on")
    return parser.parse_args()


def choose_upgrades(blobs, arguments):
    dependencies = Dependencies(read_graphs(blobs))
    for name, why in dependencies.left_out.items():
        print(f"Left out {name}: {why}.")
    nearby = [upgrade for graph in dependencies.usable.values() for upgrade in nearby_upgrades(graph)]
    possible = [upgrade for upgrade in nearby if not dependencies.must_move(upgrade.span)]
    if len(possible) < len(nearby):
        print(f"Left out {len(nearby) - len(possible)} upgrades that would have to move a dependency too.")
    if not possible:
        raise ClusterError(f"{arguments.folder} has no package with two versions that can be installed")
    upgrades = sample(possible, arguments.count, arguments.seed)
    packages = {upgrade.graph for upgrade in upgrades}
    print(
        f"Seed {arguments.seed}: {len(upgrades)} of the {len(possible)} upgrades between versions at most "
        f"{NEARBY} apart, in {len(packages)} of {len(dependencies.usable)} packages.\n"
        f"Each runs once through Helm, with {', '.join(VALUES)}.\n"
        "One that is refused runs again with allowReinstall."
    )
    return upgrades


def run_all(sources, upgrades, seed):
    """Prints each result as it comes. sources has each cluster's CatalogSource."""
    chance, places, results = random.Random(seed), SimpleQueue(), {}
    for place in [*sources.items()] * AT_ONCE:
        places.put(place)

    def run(upgrade, follow_offer):
        place = places.get()
        try:
            return try_upgrade(*place, upgrade, follow_offer)
        except Exception as error:  # it counts against this upgrade, and the others go on
            return Result(WRONG, [f"the test broke: {error!r}"], log=traceback.format_exc())
        finally:
            places.put(place)

    pool = ThreadPoolExecutor(places.qsize())
    try:
        runs = {pool.submit(run, each, chance.random() < OFFERS_FOLLOWED): each for each in upgrades}
        for ended in as_completed(runs):
            upgrade = runs[ended]
            results[upgrade] = ended.result()
            report(upgrades.index(upgrade) + 1, upgrade, results[upgrade])
    finally:
        pool.shutdown(cancel_futures=True)  # after an interrupt too, no Helm may outlive its cluster
    return results


def report(number, upgrade, result):
    line = f"{number:>3} {upgrade.kind:<8} {upgrade}: {result.verdict}: {'; '.join(result.steps)}"
    print(line)
    if result.verdict == WRONG:
        LOGS.mkdir(parents=True, exist_ok=True)
        (LOGS / f"{number}.log").write_text(f"{line}\n{result.log}")


def print_counts(results):
    counts = Counter((upgrade.kind, result.verdict) for upgrade, result in results.items())
    totals = Counter(result.verdict for result in results.values())
    verdicts = (REACHED, REFUSED, WRONG)
    rows = [("", verdicts), *((kind, [counts[kind, each] for each in verdicts]) for kind in KINDS)]
    print()
    for title, cells in [*rows, ("all", [totals[each] for each in verdicts])]:
        print(f"{title:<8}" + "".join(f"{cell:>20}" for cell in cells))
    followed = sum(result.followed_offer for result in results.values())
    if totals[REFUSED]:
        print(
            f"\nAll {totals[REFUSED]} that were refused truthfully then reached the pin with allowReinstall,"
            f"\nand {followed} of them, repeated in a new namespace, reached the version that was offered."
        )


def main():
    arguments, began = parse_arguments(), time.monotonic()
    blobs = read_catalog(arguments.folder.expanduser().absolute())
    upgrades = choose_upgrades(blobs, arguments)
    shutil.rmtree(LOGS, ignore_errors=True)
    with ExitStack() as stack:
        sources = {}
        for worker in range(min(arguments.workers, len(upgrades))):
            cluster = Cluster(ROOT / f".cluster-catalog-{worker}")
            cluster.down()  # a killed run may have left its catalog there
            stack.callback(cluster.down)
            sources[cluster] = stack.enter_context(serving_stand_ins(cluster.ensure_up(), blobs))
        results = run_all(sources, upgrades, arguments.seed)
    print_counts(results)
    print(f"It took {time.monotonic() - began:.0f} s with WORKERS={len(sources)}.")
    if any(result.verdict == WRONG for result in results.values()):
        sys.exit(f"error: some went wrong. Their logs are in {LOGS}")


if __name__ == "__main__":
    sys.stdout.reconfigure(line_buffering=True)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the clusters are stopped
    try:
        main()
    except ClusterError as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)

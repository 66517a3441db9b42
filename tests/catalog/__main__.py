"""`make test-catalog`: runs upgrades on a few clusters, and compares each with its predicted route."""

import argparse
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

from operators_installer.cli.catalog.loading import load_catalogs
from operators_installer.cli.errors import CliError
from tests.catalog.cases import SOURCE
from tests.catalog.generated import generate
from tests.catalog.real_stage import real_stage
from tests.catalog.stand_ins import serving_stand_ins
from tests.catalog.trial import VERDICTS, WRONG, Result, try_case
from tests.catalog.upgrades import sample
from tests.cluster import Cluster, ClusterError
from tests.cluster.catalogs.reader import read_catalog
from tests.support.paths import ROOT

LOGS = ROOT / "build" / "test-catalog"
AT_ONCE = 2  # on each cluster. More would only wait for OLM's 5 requests a second.


def positive(text):
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def parse_arguments():
    parser = argparse.ArgumentParser(prog="python -m tests.catalog", description=__doc__)
    parser.add_argument("folder", metavar="DIR", nargs="?", type=Path, help="a file-based catalog")
    parser.add_argument("--seed", default="1", help="the same seed and catalog give the same cases")
    parser.add_argument("--count", type=positive, default=60, help="upgrades to take from DIR")
    parser.add_argument("--generated", type=positive, default=0, help="graphs to make up")
    parser.add_argument("--workers", type=positive, default=3, help="clusters to run them on")
    arguments = parser.parse_args()
    if not (arguments.folder or arguments.generated):
        parser.error("give DIR, --generated, or both")
    return arguments


def sample_of(folder, count, seed):
    catalogs = load_catalogs([f"{SOURCE}={folder}"], None)
    cases = sample(catalogs, count, seed)
    if not cases:
        raise ClusterError(f"{folder} has no package with two versions that can be installed")
    packages = {case.after[0]["name"] for case in cases}
    print(
        f"Seed {seed}: {len(cases)} upgrades in {len(packages)} of {len(catalogs[SOURCE].packages)} packages."
    )
    return cases


def run_all(sources, cases):
    """Prints each result as it comes. sources has each cluster's CatalogSource."""
    places, results = SimpleQueue(), {}
    for place in [*sources.items()] * AT_ONCE:
        places.put(place)

    def run(number, case):
        place = places.get()
        try:
            with real_stage(*place, case) as stage:
                result = try_case(stage, case, way=number)
                result.log = stage.describe()
                return result
        except Exception as error:  # it counts against this case, and the others go on
            return Result(WRONG, [f"the test broke: {error!r}"], log=traceback.format_exc())
        finally:
            places.put(place)

    pool = ThreadPoolExecutor(places.qsize())
    try:
        runs = {pool.submit(run, number, case): (number, case) for number, case in enumerate(cases, 1)}
        for ended in as_completed(runs):
            number, case = runs[ended]
            results[case] = ended.result()
            report(number, case, results[case])
    finally:
        pool.shutdown(cancel_futures=True)  # after an interrupt too, no Helm may outlive its cluster
    return results


def report(number, case, result):
    line = f"{number:>3} {case.kind:<11} {case}: {result.verdict}: {'; '.join(result.steps)}"
    print(line)
    if result.verdict == WRONG:
        LOGS.mkdir(parents=True, exist_ok=True)
        (LOGS / f"{number}.log").write_text(f"{line}\n{case.packages}\n{result.log}")


def print_counts(results):
    counts = Counter()
    for case, result in results.items():
        for row in case.kind, "guarded" if case.is_guarded else "not guarded", "all":
            counts[row, result.verdict] += 1
    print(f"\n{'':<12}" + "".join(f"{each:>18}" for each in VERDICTS))
    for row in (*dict.fromkeys(sorted(case.kind for case in results)), "guarded", "not guarded", "all"):
        print(f"{row:<12}" + "".join(f"{counts[row, each]:>18}" for each in VERDICTS))
    followed = sum(result.followed_a_way for result in results.values())
    print(f"\nAfter {followed} of the refusals, a way on that was offered was followed, and agreed too.")


def main():
    arguments, began = parse_arguments(), time.monotonic()
    folder = arguments.folder and arguments.folder.expanduser().absolute()
    blobs = read_catalog(folder) if folder else []
    cases = generate(arguments.generated, arguments.seed)
    cases += sample_of(folder, arguments.count, arguments.seed) if folder else []
    shutil.rmtree(LOGS, ignore_errors=True)
    with ExitStack() as stack:
        sources = {}
        for worker in range(min(arguments.workers, len(cases))):
            cluster = Cluster(ROOT / f".cluster-catalog-{worker}")
            cluster.down()  # a killed run may have left its catalog there
            stack.callback(cluster.down)
            cluster.ensure_up()
            sources[cluster] = stack.enter_context(serving_stand_ins(cluster, blobs)) if blobs else {}
        results = run_all(sources, cases)
    print_counts(results)
    print(f"It took {time.monotonic() - began:.0f} s with WORKERS={len(sources)}.")
    if any(result.verdict == WRONG for result in results.values()):
        sys.exit(f"error: some disagreed. Their logs are in {LOGS}")


if __name__ == "__main__":
    sys.stdout.reconfigure(line_buffering=True)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the clusters are stopped
    try:
        main()
    except (ClusterError, CliError) as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)

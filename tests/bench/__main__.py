import argparse
import statistics
import sys
from collections import defaultdict
from contextlib import redirect_stdout
from io import StringIO

from tests.bench import catalogs, dry_runs, fleet, footprint, scale, speed
from tests.cluster import tools

MEASURES = {
    "ten": speed.ten_operators,
    "ten-shared": speed.ten_with_job_namespace,
    "hundred": speed.hundred_with_job_namespace,
    "held": speed.ten_held,
    "hops": speed.hops,
    "start": footprint.start_and_stop,
    "requests": footprint.requests,
    "idle": footprint.idle,
    "memory": footprint.memory,
    "template": scale.template,
    "size": scale.release_size,
    "catalog": catalogs.large_catalogs,
    "clusters": fleet.many_clusters,
    "index": fleet.large_index,
    "dry-runs": dry_runs.dry_runs,
    "refusals": dry_runs.refusals,
}
LONG = {"hundred", "size"}


def main():
    parser = argparse.ArgumentParser(description="Measures the figures of docs/reference/performance.md.")
    parser.add_argument("only", nargs="*", metavar="MEASURE", help=f"any of: {', '.join(MEASURES)}")
    parser.add_argument("--runs", type=int, help=f"default: 3, and 1 for {' and '.join(sorted(LONG))}")
    arguments = parser.parse_args()
    if unknown := set(arguments.only) - set(MEASURES):
        parser.error(f"no such measure: {', '.join(sorted(unknown))}. Choose from {', '.join(MEASURES)}.")
    if arguments.runs is not None and arguments.runs < 1:
        parser.error("--runs must be 1 or more.")
    tools.fetch("cluster")

    print("| Measure | Median | Runs |\n|---|---|---|", flush=True)
    for name in arguments.only or MEASURES:
        samples = defaultdict(list)
        count = arguments.runs or (1 if name in LONG else 3)
        for run in range(1, count + 1):
            print(f"{name}: run {run} of {count}", file=sys.stderr, flush=True)
            with redirect_stdout(StringIO()):
                for label, value in MEASURES[name]().items():
                    samples[label].append(value)
        for label, values in samples.items():
            runs = ", ".join(f"{value:.4g}" for value in values)
            print(f"| {label} | {statistics.median(values):.4g} | {runs} |", flush=True)


main()

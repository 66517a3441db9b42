"""Whose time a sync takes, from the API server's audit log."""

import os
from pathlib import Path

from tests.bench.stage import requests_of

PROGRAMS = "catalog", "helm", "operators-installer"  # the first is OLM's catalog operator


def olm_requests(site, start, end):
    """How many it sent in that time. It allows itself five a second."""
    return sum(
        start <= each["at"] <= end and each["verb"] != "watch" for each in requests_of(site, "catalog")
    )


def save_trace(site, start):
    """With BENCH_TRACES set to a folder, writes a line for each request since `start`."""
    if folder := os.environ.get("BENCH_TRACES"):
        lines = sorted(
            f"{each['at'] - start:08.2f} {program} {each['verb']} {each['requestURI'].partition('?')[0]} "
            f"{each.get('responseStatus', {}).get('code')}\n"
            for program in PROGRAMS
            for each in requests_of(site, program)
            if each["at"] >= start
        )
        (Path(folder) / f"{start:.0f}-{site.namespace}.txt").write_text("".join(lines))

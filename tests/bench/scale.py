"""How large a release can be, and how long Helm takes to render one."""

import json
import subprocess
import time

from tests.bench.stage import fresh_site
from tests.chart.release_size import SECRET_LIMIT, spread, stored_size
from tests.cluster import tools
from tests.support.paths import CHART


def release_size():
    """With hooks on. With hooks off, Helm takes minutes over each release of this size."""
    with fresh_site() as site:
        figures = {"Namespaces that fit": _limit(site.cluster, "helm")}
        figures["The same under Helm 4, by the slope"] = _estimated_limit(site.cluster, "helm4")
        for key, value in ("codeFromImage", True), ("jobNamespace", "absent-operator"):
            estimate = _estimated_limit(site.cluster, "helm", **{key: value})
            figures[f"Namespaces that fit with {key}, by the slope"] = estimate
    return figures


def _limit(cluster, helm):
    """A count that fits while the next does not, found from the size of the last one that fitted."""
    base = stored_size(cluster, helm, 2)
    fits, too_many, count = 2, 100_000, 100
    while too_many - fits > 1:
        size = stored_size(cluster, helm, count)
        if size is None:
            too_many, guess = count, count - 1
        else:
            fits, guess = count, count + (SECRET_LIMIT - size) * (count - 2) // (size - base)
        count = min(max(guess, fits + 1), too_many - 1)
    return fits


def _estimated_limit(cluster, helm, **values):
    """From the slope, because a search among thousands of operators takes many minutes."""
    few, many = (stored_size(cluster, helm, count, **values) for count in (110, 210))
    return 210 + (SECRET_LIMIT - many) * 100 // (many - few)


def template():
    shared = spread(200)
    shared["operators"] = [{**each, "namespace": "shared"} for each in shared["operators"]]
    cases = {
        **{f"{count} operators in {count} namespaces": spread(count) for count in (50, 100, 200)},
        "200 operators in 200 namespaces, jobNamespace": spread(200, jobNamespace="jobs"),
        "200 operators in one namespace": {**shared, "operatorGroups": None},
    }
    figures = {}
    runs = [*(("helm", *each) for each in cases.items()), ("helm4", "200 in 200", spread(200))]
    for helm, label, values in runs:
        command = [tools.path(helm), "template", CHART, "--values", "-"]
        start = time.time()
        subprocess.run(command, input=json.dumps(values), stdout=subprocess.DEVNULL, text=True, check=True)
        figures[f"{helm} template, {label} (s)"] = time.time() - start
    return figures

"""How the time of a dry run grows, and how quickly an input past a limit is refused."""

import json
import tempfile
from functools import partial
from pathlib import Path

import yaml

from tests.bench.command_line import measure
from tests.cluster import write_catalog
from tests.support.site import HELD, linear

_DEFAULTS = {
    "source": "catalog",
    "sourceNamespace": "olm",
    "channel": "stable",
    "installPlanApproval": "Manual",
}


def dry_runs():
    measure("--version", expect="operators-installer")  # fills the cache
    figures = {}
    for label, run, size in (
        ("update, 30 held operators, hops off", partial(_update, rules={"holdAtPin": True}), 30),
        ("update, 30 held operators, hops on", partial(_update, rules=HELD), 30),
        ("plan --from, 500 namespaces", partial(_namespaces, has_catalog=False), 500),
        ("plan --from, 500 namespaces, with a catalog", partial(_namespaces, has_catalog=True), 500),
        ("versions --installed, a chain of 1,000", _versions, 1000),
        ("plan, a route of 300 hops", _route, 300),
    ):
        with tempfile.TemporaryDirectory() as folder:
            least, whole, tenfold = (run(Path(folder), each).seconds for each in (0, size, 10 * size))
        figures[f"{label} (s)"] = whole
        figures[f"{label}: ten times the size, less start-up (ratio)"] = (tenfold - least) / (whole - least)
    return figures


def refusals():
    nested = "a: &a0 [x, x]\n" + "".join(
        f"b{n}: &a{n + 1} [{', '.join([f'*a{n}'] * 10)}]\n" for n in range(9)
    )
    values = {
        "is over": "#" * 5_100_000,
        "documents": "a: 1\n---\n" * 1_100,
        "values": "a:\n" + "- 1\n" * 310_000,
        "deep": "a: " + "[" * 100_000,
        "aliases": nested,
    }
    catalogs = {
        "16 MB": json.dumps({"schema": "x", "text": "x" * 17_000_000}),
        "values": json.dumps({"schema": "x", "list": [1] * 310_000}),
        "deep": '{"a":' * 100_000,
        "aliases": "schema: x\n" + nested,
    }
    usages = []
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "input")
        for inputs, command in (
            (values, ("plan", "--from", file, "-f", file)),
            (catalogs, ("versions", "a", f"--catalog=c={file}")),
        ):
            for phrase, content in inputs.items():
                file.write_text(content)
                usages.append(measure(*command, expect=phrase))
    return {
        "The slowest refusal (s)": max(each.seconds for each in usages),
        "The largest refusal (MB)": max(each.megabytes for each in usages),
    }


def _values(file, operators, **more):
    file.write_text(yaml.safe_dump({"operatorDefaults": _DEFAULTS, "operators": operators, **more}))
    return file


def _catalog(folder, packages):
    return f"--catalog=catalog={write_catalog(Path(tempfile.mkdtemp(dir=folder)), packages)}"


def _update(folder, size, rules):
    names = [f"p{each}" for each in range(size)]
    values = _values(
        folder / "values.yaml", [{"name": each, "csv": f"{each}.v1.0.0", **rules} for each in names]
    )
    catalog = _catalog(folder, [linear(each, 30) for each in names or ["unused"]])
    return measure(
        "update", "-f", values, catalog, "--level=major", expect=f"{size} raised" if size else "no pin"
    )


def _namespaces(folder, size, has_catalog):
    def values(file, version):
        operators = [{"name": f"p{n}", "namespace": f"n{n}", "csv": f"p{n}.v{version}"} for n in range(size)]
        groups = [{"name": f"n{n}", "targetOwnNamespace": True} for n in range(size)]
        return _values(folder / file, operators, operatorGroups=groups)

    catalog = [_catalog(folder, [linear(f"p{n}", 3) for n in range(size or 1)])] if has_catalog else []
    files = "-f", values("new.yaml", "1.1.0"), "--from", values("old.yaml", "1.0.0")
    return measure("plan", *files, *catalog, expect=f"{size} to change, 0" if size else "no operators")


def _versions(folder, size):
    catalog = _catalog(folder, [linear("a", size or 1)])
    return measure(
        "versions", "a", "--installed=a.v1.0.0", catalog, expect=f"{size - 1} hops" if size else "head"
    )


def _route(folder, size):
    new, old = (
        _values(folder / file, [{"name": "a", "csv": f"a.v1.{minor}.0", **HELD}])
        for file, minor in (("new.yaml", size), ("old.yaml", 0))
    )
    catalog = _catalog(folder, [linear("a", size + 1)])
    return measure(
        "plan", "-f", new, "--from", old, catalog, expect=f"{size} restarts" if size else "1 unchanged"
    )

"""`plan`: what a sync of these values would do."""

from __future__ import annotations

from argparse import Namespace
from functools import partial

from operators_installer.cli.catalog.loading import load_catalogs
from operators_installer.cli.catalog.sources import parse_sources
from operators_installer.cli.cluster.access import open_cluster
from operators_installer.cli.commands.plan.absent import absent_after_old_values, needed_again
from operators_installer.cli.commands.plan.before import from_old_values
from operators_installer.cli.commands.plan.coverage import uncovered_changes
from operators_installer.cli.commands.plan.guards import guards_of_old_values
from operators_installer.cli.commands.plan.neighbours import listed_neighbours
from operators_installer.cli.commands.plan.output import plan_json, plan_text
from operators_installer.cli.commands.plan.ownership import Target
from operators_installer.cli.commands.plan.review import Draft, reviewed
from operators_installer.cli.commands.plan.verdict import exit_code
from operators_installer.cli.commands.plan.with_cluster import make_plan
from operators_installer.cli.commands.plan.with_old_values import plan_between
from operators_installer.cli.errors import CliError
from operators_installer.cli.terminal import print_result, warn
from operators_installer.cli.values import chart
from operators_installer.cli.values.effective import Effective, effective
from operators_installer.cli.values.files import read_chart_values


def run(arguments: Namespace) -> int:
    values = read_chart_values(arguments.values, arguments, warn)
    # Before the kubeconfig is needed, so that bad values are reported without one.
    stand_in = "default" if arguments.old_values else "(the release's namespace)"
    new = chart.render(values, arguments.namespace or stand_in)
    _warn_of_unused_catalogs(arguments.catalog, new)
    if arguments.old_values:
        namespace = arguments.namespace or stand_in
        after = effective(values, namespace)
        draft = _draft_from_old_values(arguments, namespace, new, after)
    else:
        reader, namespace = open_cluster(arguments)
        after, target = effective(values, namespace), Target(namespace, arguments.release)
        load = partial(load_catalogs, arguments.catalog)
        draft = make_plan(reader, chart.render(values, namespace), after, target, load, warn)
    verdicts = reviewed(draft, after, arguments.allow_namespace_deletion)
    print_result(
        arguments.output, plan_json(verdicts), plan_text(verdicts, has_cluster=not arguments.old_values)
    )
    return exit_code(verdicts)


def _draft_from_old_values(
    arguments: Namespace, namespace: str, new: chart.Rendered, after: Effective
) -> Draft:
    if "-" in arguments.values and "-" in arguments.old_values:
        raise CliError("-f and --from cannot both read standard input. Give one of them a file.")
    values = read_chart_values(arguments.old_values, arguments, warn)
    try:
        old = chart.render(values, namespace)
    except CliError as error:
        raise CliError(f"in the values of --from, {error}") from error
    old_values = effective(values, namespace)
    given = load_catalogs(arguments.catalog, {each.name for each in (*old.subscriptions, *new.subscriptions)})
    remarks = [
        *uncovered_changes(old_values, after, given),
        *listed_neighbours(old_values, after),
        *guards_of_old_values(old_values, after),
    ]
    before = from_old_values(old_values, after)
    absent = list(absent_after_old_values(old, new, given))
    verdicts = plan_between(old.without(new.absent), new, before, given)
    return Draft([*verdicts, *absent], before, [*remarks, *needed_again(new, verdicts)])


def _warn_of_unused_catalogs(options: list[str] | None, values: chart.Rendered) -> None:
    """One may serve only dependencies. If none is in use, a name is mistyped."""
    given, used = parse_sources(options), {each.spec["source"] for each in values.subscriptions} - {""}
    if given and used and used.isdisjoint(given):
        warn(f"no operator has the source {' or '.join(given)}. The values name {', '.join(sorted(used))}.")

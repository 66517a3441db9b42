"""`plan`: what a sync of these values would do."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from operators_installer.cli import terminal
from operators_installer.cli.catalog.sources import parse_sources
from operators_installer.cli.cluster.access import open_cluster
from operators_installer.cli.commands.plan.between import doubts_about, old_values_of, verdicts_between
from operators_installer.cli.commands.plan.output import Plans, plan_json, plan_markdown, plan_text
from operators_installer.cli.commands.plan.ownership import Target
from operators_installer.cli.commands.plan.pairs import comparisons
from operators_installer.cli.commands.plan.review import reviewed
from operators_installer.cli.commands.plan.verdict import Verdict, exit_code
from operators_installer.cli.commands.plan.with_cluster import make_plan
from operators_installer.cli.repository.catalogs import ClusterCatalogs
from operators_installer.cli.repository.clusters import Cluster
from operators_installer.cli.repository.omissions import Omissions
from operators_installer.cli.repository.reading import context_of, read_repository
from operators_installer.cli.values import chart
from operators_installer.cli.values.effective import effective


def run(arguments: Namespace) -> int:
    warnings: list[str] = []

    def warn(message: str) -> None:
        warnings.append(message)
        terminal.warn(message)

    is_live = not (arguments.old_values or arguments.from_ref)
    # Before the kubeconfig is needed, so that bad values are reported without one.
    stand_in = "(the release's namespace)" if is_live else "default"
    repository = read_repository(arguments, arguments.values, warn, stand_in)
    old = repository.before()
    clusters = repository.chosen(arguments.cluster, may_be_none=bool(old and not old.is_empty))
    _warn_of_unused_catalogs(arguments.catalog, clusters, warn)
    omissions, plans = Omissions(clusters), Plans()
    with ClusterCatalogs(arguments, warn) as catalogs:
        if old:
            for name in {each.name for each in old.clusters if each.is_named} - {
                each.name for each in repository.clusters
            }:
                warn(
                    f"cluster {name} is no longer in the configuration, so nothing is said of its operators."
                )
            for cluster, pairs in comparisons(
                old.clusters, repository.clusters, clusters, not arguments.from_ref
            ):
                with omissions.on_error_in(cluster):
                    given = catalogs.of(cluster, (each.name for each in old_values_of(pairs).subscriptions))
                    plans.append(
                        (cluster, verdicts_between(pairs, given, arguments.allow_namespace_deletion))
                    )
        for cluster in (each for each in clusters if is_live and each.usable):
            with omissions.on_error_in(cluster):
                context = context_of(cluster, clusters, arguments)
                plans.append((cluster, list(_live_verdicts(cluster, context, catalogs, arguments, warn))))

    shown = Plans(each for each in plans if each[1] or each[0].is_named or not each[0].name)
    text = (
        plan_markdown(shown, is_live, omissions)
        if arguments.output == "markdown"
        else plan_text(shown, is_live)
    )
    terminal.print_result(arguments.output, plan_json(shown, omissions), text)
    omissions.report()
    verdicts = [each for _, found in plans for each in found]
    objection = next(_strict_objections(verdicts, warnings), "") if arguments.strict else ""
    if objection:
        terminal.report_error(f"--strict: {objection}")
    return 1 if omissions.has_errors or objection else exit_code(verdicts)


def _live_verdicts(
    cluster: Cluster,
    context: str,
    catalogs: ClusterCatalogs,
    arguments: Namespace,
    warn: Callable[[str], None],
) -> Iterator[Verdict]:
    reader, of_the_context = open_cluster(arguments, context)
    for release in cluster.usable:
        namespace = release.namespace or of_the_context
        after, target = (
            effective(release.values, namespace),
            Target(namespace, arguments.release or release.name or None),
        )
        rendered = chart.render(release.values, namespace)
        draft = make_plan(reader, rendered, after, target, partial(catalogs.of, cluster), warn)
        draft.remarks.extend(doubts_about(release))
        yield from reviewed(draft, after, arguments.allow_namespace_deletion)


def _strict_objections(verdicts: Sequence[Verdict], warnings: Sequence[str]) -> Iterator[str]:
    for each in verdicts:
        name = "/".join(filter(None, (each.namespace, each.name)))
        if each.action in ("install", "upgrade", "downgrade") and (each.route or each).unknown:
            yield f"the route of {name} is not known. {(each.route or each).unknown[0]}"
        yield from (f"{name} has a warning. {warning}" for warning in each.warnings)
    yield from (f"there is a warning: {each}" for each in warnings)


def _warn_of_unused_catalogs(
    options: list[str] | None, clusters: Sequence[Cluster], warn: Callable[[str], None]
) -> None:
    """One may serve only dependencies. If none is in use, a name is mistyped."""
    given = parse_sources(options)
    used = {each.spec["source"] for cluster in clusters for each in cluster.rendered.subscriptions} - {""}
    if given and used and used.isdisjoint(given):
        warn(f"no operator has the source {' or '.join(given)}. The values name {', '.join(sorted(used))}.")

"""`promote`: gives one cluster the pins that another has tried."""

from __future__ import annotations

from argparse import Namespace

from operators_installer.cli.catalog.packages import Catalogs
from operators_installer.cli.commands.update.applying import apply
from operators_installer.cli.commands.update.chosen_pins import Target, update_to
from operators_installer.cli.commands.update.names import check_names, named
from operators_installer.cli.commands.update.proposals import PinUpdate, operators_of
from operators_installer.cli.dry_run.installed import csv_named
from operators_installer.cli.errors import CliError
from operators_installer.cli.repository.catalogs import ClusterCatalogs
from operators_installer.cli.repository.clusters import Cluster
from operators_installer.cli.repository.editor import Editor, Operator
from operators_installer.cli.repository.omissions import Omissions
from operators_installer.cli.repository.reading import Repository, read_repository
from operators_installer.cli.terminal import warn
from operators_installer.cli.values.chart import WantedSubscription
from operators_installer.cli.values.settings import wanted_pin


def run(arguments: Namespace) -> int:
    repository = read_repository(arguments, None, warn)
    origin, destination = (_one(repository, each) for each in (arguments.origin, arguments.destination))
    if origin is destination:
        raise CliError(f"both names stand for {origin.name}. Name two clusters.")
    omissions = Omissions([origin, destination])
    for each in (each for each in omissions.found if each.failed):
        raise CliError(f"nothing is promoted past a release that cannot be read: {each}")
    omissions.require_a_release([origin])
    omissions.require_a_release([destination])
    check_names([origin], arguments.names, warn)

    editor, operators = Editor(repository, [destination]), operators_of(destination)
    updates: list[PinUpdate] = []
    with ClusterCatalogs(arguments, warn) as store:
        catalogs = store.required(destination)
        for tried in (
            each for each in named(origin.rendered.subscriptions, arguments.names) if each.is_pinned
        ):
            found = _counterparts(tried, origin, destination)
            if not found:
                lack = f"{destination.name} has no pin that stands for {tried.namespace}/{tried.name}"
                if arguments.names:
                    raise CliError(f"{lack}. Add it to its values.")
                warn(f"{lack}, so that is not promoted.")
            updates += (_promoted(tried, e, operators[e.namespace, e.name], catalogs, editor) for e in found)
        return apply({destination: updates}, editor, omissions, arguments, store)


def _one(repository: Repository, name: str) -> Cluster:
    first, *others = repository.chosen([name])
    if others:
        raise CliError(f"{name} has several releases. Name one, such as {first.name}.")
    return first


def _counterparts(
    tried: WantedSubscription, origin: Cluster, destination: Cluster
) -> list[WantedSubscription]:
    """The one in the same namespace. If the origin has the package only once, those in any."""
    pinned = [
        each for each in destination.rendered.subscriptions if each.name == tried.name and each.is_pinned
    ]
    is_alone = sum(each.name == tried.name for each in origin.rendered.subscriptions) == 1
    return [each for each in pinned if each.namespace == tried.namespace] or (pinned if is_alone else [])


def _promoted(
    tried: WantedSubscription,
    wanted: WantedSubscription,
    operator: Operator,
    catalogs: Catalogs,
    editor: Editor,
) -> PinUpdate:
    new_pin, old_pin = wanted_pin(tried), wanted_pin(wanted)
    new, old = (
        csv_named(catalogs, wanted.name, e.csv, e.version, old_pin.source) for e in (new_pin, old_pin)
    )
    if new.name != old.name and not (new.version and old.version):
        raise CliError(
            f"neither the catalog nor the names tell whether {new.name} is newer than {old.name}. "
            "Set `version` beside each `csv`."
        )
    if new.name != old.name and new.age < old.age:
        stays = update_to(Target(old.name, "", ""), wanted, operator, editor)
        return stays._replace(warnings=[f"It stays, as {new.name} would lower the pin."])
    target = Target(new.name, new_pin.channel or "", new_pin.version or new.version, bool(new_pin.version))
    return update_to(target, wanted, operator, editor)

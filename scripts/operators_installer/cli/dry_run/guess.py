"""What OLM may offer an operator next. A PackageManifest lists versions, but not which replaces which."""

from __future__ import annotations

from operators_installer.cli.cluster.catalogs import PackageManifests
from operators_installer.decision.namespace import Namespace, Operator
from operators_installer.olm.model import PlannedCsv, Snapshot
from operators_installer.olm.versions import in_range, parse_version


class Offers:
    def __init__(self, before: Snapshot, catalogs: PackageManifests) -> None:
        self._catalogs = catalogs
        namespace = Namespace(before)
        self._before = {each.name: Operator(namespace, each) for each in namespace.subscriptions}

    def possible(self, operator: Operator) -> list[PlannedCsv]:
        """Oldest first. With evidence of the upgrade graph there are one or two, otherwise all newer ones."""
        channel, installed, pin = operator.channel(), operator.installed, operator.pin
        versions = dict(channel.versions) if channel else {}
        head = channel.head if channel else ""
        if pin.csv and not (channel and channel.complete):
            versions.setdefault(pin.csv, str(operator.pin_version() or ""))

        def offer(name: str) -> PlannedCsv:
            source = operator.subscription.source, operator.subscription.source_namespace
            replaces = installed.name if installed else ""
            return PlannedCsv(name, operator.package, versions.get(name, ""), replaces, source, False, False)

        if installed is None:
            return [offer(pin.csv or head)] if pin.csv or head else []
        evident = self._made_before(operator)
        if self.head_skips_to(operator) and all(each.name != head for each in evident):
            evident.append(offer(head))
        offers = [each for each in evident if _can_follow(operator, each, head)] or [
            each for each in map(offer, versions) if _can_follow(operator, each, head)
        ]
        return sorted(offers, key=lambda each: (parse_version(each.version) or (), each.name))

    def is_certain(self, operator: Operator) -> bool:
        """OLM has shown this very offer, or has no choice."""
        possible = self.possible(operator)
        return not operator.installed or (bool(possible) and possible == self._made_before(operator))

    def likeliest_for_neighbour(self, operator: Operator) -> PlannedCsv | None:
        """In doubt the harmless one, so that nothing is refused on a guess."""
        before = self._unchanged(operator)
        if before and before.subscription.state == "AtLatestKnown":
            return None
        if any(plan.in_flight for plan, _ in operator.planned):
            return None
        possible = self.possible(operator)
        return next((each for each in possible if each.name == operator.pin.csv), next(iter(possible), None))

    def head_skips_to(self, operator: Operator) -> bool:
        """Whether the head's `olm.skipRange` covers the installed version: the one edge that is shown."""
        channel = operator.channel()
        version = parse_version(operator.installed.version) if operator.installed else None
        if not channel or not version:
            return False
        return bool(in_range(version, self._catalogs.skip_range(operator.subscription, channel.head)))

    def _made_before(self, operator: Operator) -> list[PlannedCsv]:
        """A plan that is deleted comes back with the same offer."""
        before = self._unchanged(operator)
        if not before or not before.installed:
            return []
        subscription = before.subscription
        return [
            csv
            for plan, csv in before.planned
            if plan.pending
            and (csv.name, csv.replaces) == (subscription.current_csv, before.installed.name)
            and (not all(csv.source) or csv.source == (subscription.source, subscription.source_namespace))
            and not operator.catalog_lacks(csv.name)
        ][:1]

    def _unchanged(self, operator: Operator) -> Operator | None:
        """The operator before the sync, if OLM then resolved it from the same facts."""

        def facts(each: Operator) -> object:
            installed = each.installed.name if each.installed else ""
            return each.subscription.catalog_key, each.subscription.channel, installed

        before = self._before.get(operator.subscription.name)
        return before if before and not before.guard and facts(before) == facts(operator) else None


def _can_follow(operator: Operator, csv: PlannedCsv, head: str) -> bool:
    installed, guard = operator.installed, operator.guard.guard if operator.guard else None
    if installed is None or csv.name == installed.name or installed.name == head:
        return False
    version, floor = parse_version(csv.version), parse_version(installed.version)
    ceiling = parse_version(guard.ceiling) if guard else None
    if version and ceiling and version > ceiling:
        return False
    return version > floor if version and floor and version != floor else csv.name in (operator.pin.csv, head)

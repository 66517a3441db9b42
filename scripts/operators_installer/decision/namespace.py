"""A snapshot arranged by operator: what is installed, what is planned, and where each lies from the pin."""

from __future__ import annotations

from collections import defaultdict
from enum import Enum
from typing import NamedTuple

from operators_installer.olm import config, names
from operators_installer.olm.handover import Handover, Way
from operators_installer.olm.model import (
    Catalog,
    CatalogKey,
    Channel,
    Csv,
    Group,
    Guard,
    Pin,
    Plan,
    PlannedCsv,
    Snapshot,
    Subscription,
)
from operators_installer.olm.resolution import Failure, read_failure
from operators_installer.olm.versions import (
    Identifiers,
    Version,
    parse_identifiers,
    parse_version,
    version_in_name,
)


class Lookups(NamedTuple):
    """Facts that are read on demand and not watched."""

    catalogs: frozenset[CatalogKey] = frozenset()
    groups: bool = False
    copies: frozenset[str] = frozenset()  # names of CSVs
    conditions: bool = False  # the OperatorConditions


class NotReadYet(Exception):
    """The snapshot lacks these facts. Read them, and ask again."""

    def __init__(self, lookups: Lookups) -> None:
        super().__init__(lookups)
        self.lookups = lookups


class Side(Enum):
    BEFORE = "before"
    AT = "at"
    PAST = "past"
    UNKNOWN = "unknown"


class Difference(NamedTuple):
    """A field of a Subscription's spec that is not what the values say."""

    field: str
    actual: str
    wanted: str
    key: str = ""  # of `config`, for which `actual` and `wanted` are digests


class Namespace:
    """Sorts every list, so that no decision depends on the order in which things were read."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.pins = {pin.subscription: pin for pin in snapshot.pins}
        self.subscriptions = list(snapshot.subscriptions_by_key().values())
        self.plans = sorted(snapshot.plans, key=lambda plan: (plan.generation, plan.name), reverse=True)
        self.groups_if_read = None if snapshot.groups is None else sorted(snapshot.groups)
        originals = sorted((csv for csv in snapshot.csvs if not csv.copied), key=lambda csv: csv.name)
        self.csvs = [self._in_context(csv) for csv in originals if not csv.guard]
        self.guards = {csv.name: csv for csv in originals if csv.guard}

        self._claims = {
            name: each.package
            for each in reversed(self.subscriptions)
            for name in (each.installed_csv, each.current_csv)
        }
        self._csvs: dict[str, list[Csv]] = defaultdict(list)
        for csv in self.csvs:
            self._csvs[self.package_of(csv)].append(csv)
        self._planned: dict[str, list[tuple[Plan, PlannedCsv]]] = defaultdict(list)
        for plan in self.plans:
            for planned in plan.csvs:
                self._planned[self.package_of(planned)].append((plan, planned))
        self.handovers = {each.name: Handover(each) for each in snapshot.handovers if not each.deleting}
        self.operators = {each.key: Operator(self, each) for each in self.subscriptions}
        self._subscribers: dict[str, list[Operator]] = defaultdict(list)
        for operator in self.operators.values():
            self._subscribers[operator.package].append(operator)
        # While there is one of these, no plan is approved but theirs.
        self.in_handover = [each for each in self.operators.values() if each.has_open_handover]

    def _in_context(self, csv: Csv) -> Csv:
        is_waiting = csv.reason == "RequirementsNotMet" and csv.uid not in self.snapshot.new_csvs
        if is_waiting and not any(plan.in_flight for plan in self.plans):
            csv = csv._replace(waits_in_vain=True)
        return csv.without_config_of(self.subscriptions)

    def package_of(self, csv: Csv | PlannedCsv) -> str:
        """The CSV's package. Old CSVs do not state it, but the Subscription that points at one does."""
        return csv.package or self._claims.get(csv.name, "")

    def csvs_of(self, package: str) -> list[Csv]:
        """The package's CSVs, newest first. There are two while one replaces the other."""
        found = self._csvs.get(package, []) if package else []
        replaced = {csv.replaces for csv in found}
        by_age = sorted(found, key=lambda csv: (csv.name not in replaced, parse_version(csv.version) or ()))
        return by_age[::-1]

    def planned_for(self, package: str) -> list[tuple[Plan, PlannedCsv]]:
        """Newest plan first."""
        return self._planned.get(package, [])

    def subscribers(self, package: str) -> list[Operator]:
        return self._subscribers.get(package, [])

    @property
    def approves_itself(self) -> bool:
        """True if OLM approves plans here. One Manual Subscription makes them all wait."""
        return not any(each.manual for each in self.subscriptions)

    def require_groups(self) -> list[Group]:
        if self.groups_if_read is None:
            raise NotReadYet(Lookups(groups=True))
        return self.groups_if_read

    def require_not_upgradeable(self) -> dict[str, str]:
        if self.snapshot.not_upgradeable is None:
            raise NotReadYet(Lookups(conditions=True))
        return dict(self.snapshot.not_upgradeable)

    def require_copy(self, csv_name: str) -> str:
        """The namespace from which OLM has copied a CSV of this name, if it has."""
        try:
            return "" if self.snapshot.copies is None else self.snapshot.copies[csv_name]
        except KeyError:
            raise NotReadYet(Lookups(copies=frozenset({csv_name}))) from None


class Operator:
    """One Subscription and its pin. That comes from the values, or for another release's from itself."""

    def __init__(self, namespace: Namespace, subscription: Subscription, pin: Pin | None = None) -> None:
        self.namespace = namespace
        self.subscription = subscription
        self.name, self.package = subscription.key, subscription.package
        self.is_of_this_release = self.name in namespace.pins
        self.pin = pin or namespace.pins.get(self.name) or subscription.declared_pin()
        self.csvs = namespace.csvs_of(self.package)
        self.installed = self.csvs[0] if self.csvs else None
        self.planned = namespace.planned_for(self.package)
        self.guard = namespace.guards.get(names.guard_name(self.name))
        self.handover = namespace.handovers.get(self.name + names.HANDOVER_SUFFIX)
        self.differences = differences(subscription, self.pin)

    def csv_named(self, name: str) -> Csv | None:
        return next((csv for csv in self.csvs if csv.name == name), None)

    def neighbours(self) -> list[Operator]:
        return [each for each in self.namespace.operators.values() if each.name != self.name]

    @property
    def failure(self) -> Failure:
        # A handover's Subscription is new, so nothing on it is from before the handover.
        subscription = self.handover.subscription if self.handover else self.subscription
        return read_failure(subscription.complaint("ResolutionFailed"))

    @property
    def installed_version(self) -> Version | None:
        return parse_version(self.installed.version) if self.installed else None

    @property
    def guard_marks(self) -> Guard | None:
        return self.guard.guard if self.guard else None

    @property
    def guard_range(self) -> str:
        return next((wanted for _, wanted in self.guard.requires), "") if self.guard else ""

    @property
    def is_lifted(self) -> bool:
        """True if its guard has a lower bound."""
        return self.guard_range.startswith(">")

    @property
    def in_flight(self) -> list[PlannedCsv]:
        return [csv for plan, csv in self.planned if plan.in_flight]

    @property
    def announced_csv(self) -> str:
        """The CSV of a plan so new that OLM has yet to put it on the Subscription as `currentCSV`."""
        subscription = self.subscription
        for plan, csv in self.planned[:1]:
            is_unrecorded = plan is self.namespace.plans[0] and plan.generation > subscription.plan_generation
            if is_unrecorded and subscription.uid in plan.owner_uids:
                return csv.name
        return ""

    @property
    def has_lost_its_plan(self) -> bool:
        """True if its plan was replaced, and it names no other yet. OLM may still forget the pin."""
        subscription = self.subscription
        is_missing = all(plan.name != subscription.plan for plan in self.namespace.plans)
        return is_missing and subscription.plan_generation > 0 and subscription.installed_csv != self.pin.csv

    @property
    def may_hand_over(self) -> bool:
        """True if its approver has the permissions for a handover."""
        return self.pin.manual and (self.pin.allow_downgrade or self.pin.allow_reinstall)

    @property
    def hidden_csvs(self) -> tuple[Csv, ...]:
        return tuple(csv for csv in self.csvs if csv.hidden and not csv.deleting)

    @property
    def handover_plans(self) -> list[tuple[Plan, PlannedCsv]]:
        """Those that OLM has made for its handover's target, newest first."""
        handover = self.handover
        return [
            (plan, csv)
            for plan, csv in self.planned
            if handover and csv.name == handover.target and handover.subscription.uid in plan.owner_uids
        ]

    @property
    def handed_over_from(self) -> tuple[str, ...]:
        """The CSVs that its last approved plan was made to replace, its neighbours' among them."""
        return next((plan.handed_over_from for plan, _ in self.planned if plan.approved), ())

    @property
    def has_open_handover(self) -> bool:
        """True while there is a handover that can be undone, or what is left of one."""
        if not self.handover:
            return bool(self.hidden_csvs)
        has_target = self.csv_named(self.handover.target) is not None
        approved = (plan for plan, _ in self.handover_plans if plan.approved)
        is_carried_out = any(each.in_flight or (has_target and each.phase == "Complete") for each in approved)
        return not (is_carried_out or (has_target and self.handover.way is not Way.BACK))

    @property
    def handover_is_wanted(self) -> bool:
        """True if this run's values would begin the same handover."""
        handover, own, installed = self.handover, self.subscription, self.installed
        if (
            not (handover and installed and self.may_hand_over and self.is_of_this_release)
            or self.differences
        ):
            return False
        second = handover.subscription
        is_current = (
            self.namespace.snapshot.run in ("", handover.run)
            and (second.catalog_source, second.config or {}) == (own.catalog_source, own.config or {})
            and installed.name == handover.origin
        )
        if handover.way is Way.BACK:
            return is_current and self.csv_named(handover.target) is not None
        return is_current and (handover.target, second.channel) == (self.pin.csv, own.channel)

    @property
    def was_removed(self) -> bool:
        """True if a Job of 0.1.0 removed it, for a downgrade or a reinstall that has yet to succeed."""
        noted = self.subscription.annotations.keys() & {names.DOWNGRADED_FROM, names.REINSTALLED_FROM}
        return bool(noted) and self.may_hand_over

    @property
    def may_adopt(self) -> bool:
        return self.pin.self_repair or self.was_removed or bool(self.handover and self.may_hand_over)

    @property
    def may_replan(self) -> bool:
        return self.may_adopt or self.pin.hold

    @property
    def is_left_behind(self) -> bool:
        """True if its successor was removed, which leaves a CSV in Replacing for ever."""
        return len(self.csvs) == 1 and self.csvs[0].phase == "Replacing" and not self.csvs[0].deleting

    def may_be_replaced(self) -> bool:
        """True if the next version may come. Each must run first, as it may have data to migrate."""
        installed = self.installed
        if not installed or installed.running or self.is_left_behind or self.may_leave_a_broken_csv:
            return True
        return installed.failing and any(group.fails_forward for group in self.namespace.require_groups())

    @property
    def may_leave_a_broken_csv(self) -> bool:
        """True if its only CSV does not run, and the approver may take that out of its successor's way."""
        is_broken = len(self.csvs) == 1 and not self.csvs[0].gives_way
        return is_broken and self.may_hand_over and self.is_of_this_release and not self.is_on_its_route

    @property
    def is_on_its_route(self) -> bool:
        """True if the installed CSV is the pin, or was approved as a step toward this very pin."""
        name = self.installed.name if self.installed else ""
        brought = (plan for plan, csv in self.planned if plan.approved and csv.name == name)
        return name == self.pin.csv or any(self.pin.csv in each.approved_for for each in brought)

    @property
    def has_catalog(self) -> bool:
        return self.subscription.catalog_key in self.namespace.snapshot.catalogs

    def require_catalog(self) -> Catalog:
        """Its catalog, or raises NotReadYet, as does all below that needs the channel or a version."""
        key = self.subscription.catalog_key
        if not self.has_catalog:
            raise NotReadYet(Lookups(catalogs=frozenset({key})))
        return self.namespace.snapshot.catalogs[key]

    def channel(self) -> Channel | None:
        catalog = self.require_catalog()
        if self.subscription.channel:
            return catalog.channels.get(self.subscription.channel)
        # With no channel OLM takes from all of them, and prefers the default one.
        default = catalog.channels.get(catalog.default_channel)
        versions = {
            name: version for each in catalog.channels.values() for name, version in each.versions.items()
        }
        return default._replace(versions=versions) if default else None

    def catalog_lacks(self, csv_name: str) -> bool:
        """True only when the catalog lists its versions and this one is not among them."""
        channel = self.channel()
        if channel is None:
            return bool(self.subscription.channel and self.require_catalog().channels)
        return channel.complete and csv_name not in channel.versions

    def _pinned_csv(self) -> Csv | PlannedCsv | None:
        """The pin as installed or planned. A plan has only names until OLM has written its status."""
        known: list[Csv | PlannedCsv] = [*self.csvs, *(csv for _, csv in self.planned if csv.version)]
        return next((csv for csv in known if csv.name == self.pin.csv), None)

    def _true_pin_version_text(self) -> str:
        pinned = self._pinned_csv()
        if pinned and parse_version(pinned.version):
            return pinned.version
        channels = sorted(self.require_catalog().channels.items())
        return next(filter(None, (channel.versions.get(self.pin.csv) for _, channel in channels)), "")

    def true_pin_version(self) -> Version | None:
        """The pin's version according to the cluster: its CSV, a plan, or the catalog."""
        return parse_version(self._true_pin_version_text())

    def pin_version(self, *peers: Csv | PlannedCsv) -> Version | None:
        """The pin's version. Its name counts only if the installed CSV and `peers` have truthful names."""
        known = self.true_pin_version() or parse_version(self.pin.version)
        if known or not self.installed:
            return known
        truthful = all(
            version_in_name(csv.name) == parse_version(csv.version) for csv in (self.installed, *peers)
        )
        return version_in_name(self.pin.csv) if truthful else None

    def _pin_release(self) -> Identifiers:
        pinned = self._pinned_csv()
        if pinned:
            return self._release_of(pinned)
        return self._release_in(self.pin.csv, self._true_pin_version_text() or self.pin.version)

    def _release_of(self, csv: Csv | PlannedCsv) -> Identifiers:
        return parse_identifiers(csv.release) or self._release_in(csv.name, csv.version)

    def _release_in(self, csv_name: str, version: str) -> Identifiers:
        """The release in a name of the form PACKAGE-vVERSION-RELEASE. No PackageManifest shows it."""
        stem = f"{self.package}-v{version}-"
        return parse_identifiers(csv_name[len(stem) :] if csv_name.startswith(stem) else "")

    def later_builds(self) -> set[str]:
        """The channel's CSVs of the installed version that have a higher release or build number."""
        channel, installed = self.channel(), self.installed
        if not (channel and installed):
            return set()
        ours = self._release_of(installed), _build(installed.version)
        return {
            name
            for name, version in channel.versions.items()
            if parse_version(version) == self.installed_version
            and (self._release_in(name, version), _build(version)) > ours
        }

    def side_of(self, csv: Csv | PlannedCsv) -> Side:
        if csv.name == self.pin.csv:
            return Side.AT
        version, pin_version = parse_version(csv.version), self.pin_version(csv)
        if version and pin_version:
            theirs, ours = (version, self._release_of(csv)), (pin_version, self._pin_release())
            if theirs != ours:
                return Side.BEFORE if theirs < ours or self._leads_down_to_the_pin(csv) else Side.PAST
        # Semver cannot tell. A PackageManifest lists equal versions in no useful order, so only the
        # channel's head and a `replaces` link are evidence.
        pinned = self._pinned_csv()
        if csv.replaces == self.pin.csv:
            return Side.PAST
        if pinned and pinned.replaces == csv.name:
            return Side.BEFORE
        channel = self.channel()
        if channel and channel.head == self.pin.csv:
            return Side.BEFORE
        if channel and channel.head == csv.name and self.pin.csv in channel.versions:
            return Side.PAST
        return Side.UNKNOWN

    def _leads_down_to_the_pin(self, csv: Csv | PlannedCsv) -> bool:
        """True if the pin heads a channel that has this higher version: all its entries lead to its head."""
        has_arrived = self.installed and self.installed.name == self.pin.csv
        channel = self.channel() if self.subscription.channel and not has_arrived else None
        return bool(channel and channel.head == self.pin.csv and csv.name in channel.versions)

    def is_twin_of_pin(self, csv: Csv | PlannedCsv) -> bool:
        """True for another CSV of the pin's version, which no range tells from the pin."""
        version = parse_version(csv.version)
        return csv.name != self.pin.csv and version is not None and version == self.pin_version(csv)

    def seems_past_pin(self, csv: Csv | PlannedCsv) -> bool:
        """True if it is past the pin, or a later build. Builds have no order, so this never approves one."""
        side = self.side_of(csv)
        if side is Side.UNKNOWN and self.is_twin_of_pin(csv):
            pin_version = self._true_pin_version_text() or self.pin.version
            return _build(csv.version) > _build(pin_version)
        return side is Side.PAST


def _build(version: str) -> Identifiers:
    return parse_identifiers(version.partition("+")[2])


def differences(subscription: Subscription, pin: Pin) -> list[Difference]:
    def approval(manual: bool) -> str:
        return "Manual" if manual else "Automatic"

    if pin.foreign:
        return []
    compared = (
        ("installPlanApproval", approval(subscription.manual), approval(pin.manual)),
        ("startingCSV", subscription.starting_csv, pin.csv if pin.manual else None),
        ("channel", subscription.channel, pin.channel),
        ("source", subscription.source, pin.source),
        ("sourceNamespace", subscription.source_namespace, pin.source_namespace),
    )
    found = [
        Difference(field, actual, wanted)
        for field, actual, wanted in compared
        if wanted is not None and wanted != actual
    ]
    return found if pin.config is None else found + _config_differences(subscription, dict(pin.config))


def _config_differences(subscription: Subscription, wanted: dict[str, str]) -> list[Difference]:
    actual = config.digests(subscription.config or {})
    # The Subscription of an older OLM has no such field, and the API server drops it.
    keys = actual.keys() | (wanted.keys() - {"annotations"})
    compared = (Difference("config", actual.get(key, ""), wanted.get(key, ""), key) for key in sorted(keys))
    return [each for each in compared if each.actual != each.wanted]


def describe(csv: Csv | PlannedCsv | None) -> str:
    """A CSV's name, with its version where the name does not give it."""
    if csv is None:
        return "nothing"
    return csv.name if csv.name.endswith(csv.version) else f"{csv.name} ({csv.version})"

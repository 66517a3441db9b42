"""What a decision may know. Each value keeps only the fields that matter: CSVs and plans are large."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from typing import Any, NamedTuple

from operators_installer.kube.resources import Json
from operators_installer.olm import names
from operators_installer.olm.config import without_values
from operators_installer.olm.deployments import Deployment, WantedDeployment
from operators_installer.olm.rules import RULES


class Pin(NamedTuple):
    """The version that one Subscription should run, and what may be done to get there."""

    subscription: str  # its key: see Subscription.key
    csv: str
    # One field for each of RULES.
    version: str = ""
    hops: bool = False
    allow_upgrades_of: tuple[str, ...] = ()
    hold: bool = False
    self_repair: bool = True
    allow_downgrade: bool = False
    allow_reinstall: bool = False
    # What the values say of the Subscription's spec. None is not compared.
    manual: bool = True
    channel: str | None = None
    source: str | None = None
    source_namespace: str | None = None
    foreign: bool = False  # somebody else creates the Subscription, so `subscription` is its package
    catch_up: bool = False  # an Automatic operator's upgrades are approved too
    config: tuple[tuple[str, str], ...] | None = None  # each key of the values' `config`, with its digest
    targets: tuple[str, ...] | None = None  # of its OperatorGroup, if the values have that
    name: str = ""  # of the Subscription, if the values give it another than its package's

    @property
    def subscription_name(self) -> str:
        return self.name or self.subscription

    def as_annotations(self) -> dict[str, str]:
        """The annotations by which a foreign Subscription states this pin. A default is empty."""
        rules = {rule.annotation: rule.as_text(getattr(self, rule.field)) for rule in RULES}
        return {names.PIN: self.csv, **rules}


class CatalogKey(NamedTuple):
    package: str
    source: str
    source_namespace: str


class Subscription(NamedTuple):
    name: str
    namespace: str
    uid: str
    resource_version: str
    package: str
    channel: str
    source: str
    source_namespace: str
    manual: bool
    starting_csv: str
    installed_csv: str
    current_csv: str
    state: str
    plan: str
    plan_generation: int
    last_updated: str
    spec_changed: str  # a timestamp
    conditions: tuple[Json, ...]  # whole, because a write must give OLM's back unchanged
    healthy_catalogs: tuple[tuple[str, str], ...]
    annotations: Mapping[str, str]
    managed_by_argo: bool
    deleting: bool
    catalog_changed: str  # when OLM last saw its CatalogSource appear, or change in health
    managers: Mapping[str, str]  # who wrote each field of the spec last
    generation: int = 0
    alias: str = ""  # its package, where a pin knows it by that
    config: Json | None = None
    instance: str = ""  # its Argo CD Application, or its label's release
    created: str = ""  # a timestamp
    foreseen: bool = False  # its conditions are those that a dry run expects

    @property
    def key(self) -> str:
        """What its pin, its guard and the Jobs' log call it."""
        return self.alias or self.name

    @property
    def catalog_source(self) -> tuple[str, str]:
        return self.source, self.source_namespace

    @property
    def catalog_key(self) -> CatalogKey:
        return CatalogKey(self.package, self.source, self.source_namespace)

    @property
    def is_handover(self) -> bool:
        """True if an approver has made it, beside the operator's own."""
        return self.name.endswith(names.HANDOVER_SUFFIX) and names.HANDOVER_FROM in self.annotations

    def condition(self, kind: str) -> Json:
        return next((each for each in self.conditions if each.get("type") == kind), {})

    def complaint(self, kind: str) -> str:
        """OLM's words if this condition is true, otherwise nothing."""
        found = self.condition(kind)
        return (
            str(found.get("message") or found.get("reason") or kind) if found.get("status") == "True" else ""
        )

    def declared_pin(self) -> Pin:
        """The pin as the Subscription states it, whichever release it belongs to."""
        foreign_pin = self.annotations.get(names.PIN, "")
        rules: dict[str, Any] = {
            rule.field: rule.from_text(self.annotations.get(rule.annotation, "")) for rule in RULES
        }
        return Pin(
            subscription=self.key,
            name=self.name if names.PACKAGE in self.annotations else "",
            csv=foreign_pin or self.starting_csv,
            manual=self.manual or bool(foreign_pin),
            foreign=bool(foreign_pin),
            catch_up=self.annotations.get(names.APPROVES) == names.UPGRADES,
            **rules,
        )


class Guard(NamedTuple):
    pin: str
    ceiling: str
    owner_uid: str


class Csv(NamedTuple):
    name: str
    uid: str
    resource_version: str
    package: str
    version: str
    replaces: str
    phase: str
    reason: str
    message: str
    retry_reason: str  # of the failure that OLM is going round again for
    retry_message: str
    requires: tuple[tuple[str, str], ...]  # package and version range
    guard: Guard | None  # set when this is one of our guards and no operator
    copied: bool
    deleting: bool
    release: str  # orders the bundles of one version
    unfit: str  # a requirement on the cluster itself that is not met
    created: str = ""  # a timestamp
    deployments: tuple[WantedDeployment, ...] = ()
    crds: tuple[str, ...] = ()  # the names of those that it owns
    phase_since: str = ""  # a timestamp
    borrows_certificate: bool = False  # OLM has made none for its webhooks, as the version before it had one
    install_modes: frozenset[str] | None = None  # the supported ones, if it lists any
    properties: str = ""  # OLM's annotation, from which alone the resolver knows it
    hidden: bool = False  # from the resolver, by a handover. The other fields are as if it were not.
    namespace: str = ""
    missing_accounts: tuple[str, ...] = ()
    targets: str | None = None  # the namespaces that OLM has told it to watch, with commas between them
    waits_in_vain: bool = False  # for requirements that no InstallPlan is going to bring

    @property
    def running(self) -> bool:
        return self.phase == "Succeeded" and not self.deleting

    @property
    def failing(self) -> bool:
        return self.phase == "Failed" or bool(self.retry_reason)

    @property
    def gives_way(self) -> bool:
        """True if OLM lets a successor take over from it. It never does from one that is broken."""
        return self.phase in ("Succeeded", "Replacing", "Deleting") or self.deleting

    def without_config_of(self, subscriptions: Iterable[Subscription]) -> Csv:
        """With no value from their `config` in OLM's words, which our messages quote if it does not run."""
        if self.running:
            return self
        configs = [each.config for each in subscriptions]
        return self._replace(
            message=without_values(self.message, configs),
            retry_message=without_values(self.retry_message, configs),
        )


class PlannedCsv(NamedTuple):
    name: str
    package: str
    version: str
    replaces: str
    source: tuple[str, str]  # the catalog's name and namespace
    is_new_dependency: bool  # the plan brings a Subscription for it
    created: bool
    release: str = ""
    open_step: str = ""  # the kind and name of the first of its objects that the plan has not applied
    is_unpacked: bool = True  # OLM has written its steps
    # Each place in a handover's plan that states `replaces`: a JSON pointer, and the text there.
    edge_places: tuple[tuple[str, str], ...] = ()


class Plan(NamedTuple):
    name: str
    uid: str
    resource_version: str
    generation: int
    created: str  # a timestamp
    approved: bool
    phase: str
    message: str
    csvs: tuple[PlannedCsv, ...]
    owner_uids: frozenset[str] = frozenset()  # every Subscription that the namespace had when it was made
    approved_by: str = ""  # a release, as NAMESPACE/NAME
    foreseen: bool = False  # by a dry run
    approved_for: tuple[str, ...] = ()  # the pins that its approver had
    handed_over_from: tuple[str, ...] = ()  # the CSVs that its approver made it replace

    @property
    def title(self) -> str:
        return "The next InstallPlan" if self.foreseen else f"InstallPlan {self.name}"

    @property
    def pending(self) -> bool:
        # OLM writes the status after creating the plan, and never runs a plan that was patched in between.
        return not self.approved and self.phase == "RequiresApproval"

    @property
    def in_flight(self) -> bool:
        return self.approved and self.phase not in ("Complete", "Failed")


class Group(NamedTuple):
    name: str
    fails_forward: bool
    targets: tuple[str, ...] = ()


class Channel(NamedTuple):
    head: str
    versions: Mapping[str, str]  # by CSV name
    complete: bool  # OLM before 0.23 shows only the head
    deprecations: tuple[tuple[str, str], ...] = ()  # a CSV's name, or "" for the channel, and the notice
    head_skip_range: str = ""  # the one edge that a PackageManifest shows


class Catalog(NamedTuple):
    """One package, as its PackageManifest shows it. No channels: it is not there, or could not be read."""

    channels: Mapping[str, Channel]
    default_channel: str = ""
    other_packages: tuple[str, ...] = ()  # only filled when the package is missing
    deprecation: str = ""


class Snapshot(NamedTuple):
    """One namespace at one moment. Catalogs and groups are read only once a decision asks for them."""

    subscriptions: tuple[Subscription, ...]
    plans: tuple[Plan, ...]
    csvs: tuple[Csv, ...]
    catalogs: Mapping[CatalogKey, Catalog]
    groups: tuple[Group, ...] | None
    pins: tuple[Pin, ...] = ()  # from the release's values, which outrank what its Subscriptions say
    old_plans: frozenset[str] = frozenset()  # uids of plans that may be older than the catalog's content
    deployments: tuple[Deployment, ...] | None = None  # None where they are not read, and so not judged
    new_csvs: frozenset[str] = frozenset()  # uids of those that have only just entered their phase
    # By a CSV's name, the namespace from which OLM has copied it here, or "". None where that is not judged.
    copies: Mapping[str, str] | None = None
    handovers: tuple[Subscription, ...] = ()  # these are not among `subscriptions`
    # The name and the words of each CSV that says Upgradeable=False. None until that is read.
    not_upgradeable: tuple[tuple[str, str], ...] | None = ()
    run: str = ""  # of the Job that looks. Empty for the command line, which takes no handover for outdated.

    def with_subscriptions(self, listed: Collection[Subscription]) -> Snapshot:
        return self._replace(
            subscriptions=tuple(each for each in listed if not each.is_handover),
            handovers=tuple(each for each in listed if each.is_handover),
        )

    def with_pin(self, pin: Pin) -> Snapshot:
        others = (each for each in self.pins if each.subscription != pin.subscription)
        return self._replace(pins=(*others, pin))

    def subscription(self, key: str) -> Subscription | None:
        return self.subscriptions_by_key().get(key)

    def subscriptions_by_key(self) -> dict[str, Subscription]:
        """A Subscription with a foreign pin goes by its package, since no values can know its name."""
        by_key = self._with_renamed_by_package()
        packages = {pin.subscription for pin in self.pins if pin.foreign}
        packages |= {each.package for each in self.subscriptions if each.annotations.get(names.PIN)}
        for package in sorted(packages):
            subscribed = [each for each in self.subscriptions if each.package == package]
            namesake = by_key.get(package)
            if namesake and namesake.package == package:
                continue
            if namesake:
                alias = f"{package}.{namesake.package}"
                by_key[alias] = by_key.pop(package)._replace(alias=alias)
            if subscribed:
                # Of several, OLM lets only one install.
                chosen = min(subscribed, key=lambda each: (not each.installed_csv, each.name))
                by_key = {key: each for key, each in by_key.items() if each.name != chosen.name}
                by_key[package] = chosen._replace(alias=package)
        return dict(sorted(by_key.items()))

    def _with_renamed_by_package(self) -> dict[str, Subscription]:
        """By name, but one with a `subscriptionName` by its package. The values outrank its annotation."""
        by_key = {each.name: each for each in self.subscriptions}
        wanted = {each.package: each.name for each in self.subscriptions if names.PACKAGE in each.annotations}
        wanted.update((pin.subscription, pin.subscription_name) for pin in self.pins if not pin.foreign)
        renamed = {package: by_key.pop(name, None) for package, name in wanted.items() if name != package}
        for package, subscription in renamed.items():
            if namesake := by_key.pop(package, None):
                alias = f"{package}.{namesake.package}"
                by_key[alias] = namesake._replace(alias=alias)
            if subscription:
                by_key[package] = subscription._replace(alias=package)
        return by_key

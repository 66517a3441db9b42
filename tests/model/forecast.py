"""Whether values are good: the Jobs must then reach every pin. In any doubt the answer is no."""

import itertools
import math

from operators_installer.cli.catalog.entries import candidates
from operators_installer.olm.properties import covers
from tests.model.chart import HOPS, wave_of
from tests.model.kube.store import CSVS, PLANS, SUBSCRIPTIONS, is_deleting, name_of, status_of
from tests.model.olm.catalogs import entry_of
from tests.model.olm.csvs import seconds_to_start
from tests.model.routes import channel_of, csvs_of, is_past, pin_of, route_of


def are_good(site, values):
    """For all the operators of one namespace."""
    # Where several share a namespace, the pending upgrade of one that is not held blocks the others.
    may_block = len(values) > 1 and not all(each.get("holdAtPin") for each in values)
    if may_block or any(each.get("allowUpgradesOf") or not each.get("selfRepair", True) for each in values):
        return False
    pins = {each["name"]: pin_of(site.world, each) for each in values}
    return (
        all(pins.values())
        and _is_tidy(site)
        and not any(map(_has_a_bad_image, site.catalog().bundles.values()))
        and all(_can_reach(site, each, pins[each["name"]]) for each in values)
        and (len({wave_of(each) for each in values}) == 1 or not _depend_on_each_other(site, pins))
        and not any(_cannot_be_gone_back_to(site, csv) for csv in site.list(CSVS))
        and all(_serves_its_dependents(site, each, pins) for each in values)
        and not any(_must_wait_for_a_dependency(site, pin) for pin in pins.values())
    )


def _is_tidy(site):
    """Nothing is about to change, and no approval by hand has left CSVs that OLM cannot sort out."""
    if any(plan["spec"]["approved"] and status_of(plan)["phase"] != "Complete" for plan in site.list(PLANS)):
        return False
    recorded = {status_of(each).get("installedCSV") for each in site.list(SUBSCRIPTIONS)}
    for package in {entry_of(csv).package for csv in site.list(CSVS) if not is_deleting(csv)} - {""}:
        csvs = csvs_of(site.world, site.namespace, package)
        if any(new["spec"].get("replaces") != name_of(old) for old, new in itertools.pairwise(csvs)):
            return False
        if name_of(csvs[-1]) not in recorded and status_of(csvs[-1]).get("phase") != "Replacing":
            return False
    return True


def _has_a_bad_image(bundle):
    """Even one that OLM only offers stops the namespace."""
    return "/broken-image/" in bundle["image"] or "/missing-image/" in bundle["image"]


def _depend_on_each_other(site, names):
    return any(name in names for entry in site.catalog().entries for name, _ in entry.requires)


def _must_wait_for_a_dependency(site, pin):
    """A new operator whose installed dependency must move first may stop the namespace."""
    return not csvs_of(site.world, site.namespace, pin.package) and any(
        not covers(versions, entry_of(csv).version)
        for package, versions in pin.requires
        for csv in csvs_of(site.world, site.namespace, package)
    )


def _cannot_be_gone_back_to(site, csv):
    """Its successor hangs, and what it requires has since gone down."""
    return status_of(csv).get("phase") == "Replacing" and any(
        not covers(versions, entry_of(each).version)
        for package, versions in entry_of(csv).requires
        for each in csvs_of(site.world, site.namespace, package)[-1:]
    )


def _can_reach(site, operator, pin):
    def starts(entry):
        return seconds_to_start(site.world.catalogs.get(*entry.source).manifest(entry)) < math.inf

    present = csvs_of(site.world, site.namespace, operator["name"])
    if not starts(pin) or not present:
        return starts(pin)
    installed = entry_of(present[-1])
    if is_past(installed, pin):
        return operator.get("allowDowngrade")
    if any(seconds_to_start(csv) == math.inf for csv in present):
        return False
    if status_of(present[-1]).get("phase") == "Replacing" and not operator.get("allowDowngrade"):
        return False
    if installed.name == pin.name:
        return True

    channel = channel_of(site.world, operator)
    route = route_of(channel, installed, pin, held=operator.get("holdAtPin"))
    # While a dependency lags behind, OLM takes a shorter step than it otherwise would.
    between = [each for each in channel if is_past(each, installed) and is_past(pin, each)]
    steps = between if pin.requires else [each for each in route if each != pin]
    if not all(map(starts, steps)) or (steps and not operator.get(HOPS)):
        return False
    return pin in route or (operator.get("allowReinstall") and operator.get("holdAtPin"))


def _serves_its_dependents(site, operator, pins):
    """OLM takes a dependency only from a channel's chain."""
    pin = pins[operator["name"]]
    ranges = [versions for each in pins.values() for name, versions in each.requires if name == pin.package]
    installed = [entry_of(csv) for csv in site.list(CSVS)]
    is_required = ranges or any(pin.package in dict(each.requires) for each in installed if each.package)
    is_on_the_chain = pin in candidates(channel_of(site.world, operator))
    return all(covers(each, pin.version) for each in ranges) and (is_on_the_chain or not is_required)

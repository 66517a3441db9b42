"""The promises that hold in every test. Judged from the model's own facts, with none of the Jobs' code."""

import math

from operators_installer.cli.catalog.entries import candidates, covers
from operators_installer.olm.names import DOWNGRADED_FROM, WAKE
from tests.model.chart import HOPS, is_foreign, is_manual, run_of, subscription_spec
from tests.model.kube.pod import GAVE_UP, KILLED
from tests.model.kube.store import (
    CSVS,
    PLANS,
    SUBSCRIPTIONS,
    annotations_of,
    is_deleting,
    key_of,
    name_of,
    status_of,
)
from tests.model.olm.catalogs import entry_of
from tests.model.olm.conditions import condition
from tests.model.olm.csvs import seconds_to_start
from tests.model.olm.plans import planned_csvs
from tests.model.routes import channel_of, csvs_of, is_past, pin_of, route_of

NOTICE_SECONDS = 1.2


class Oracle:
    def __init__(self, world):
        self._world, self._store = world, world.store
        self._broken, self._ran, self._removed, self._wedged_before = [], set(), set(), set()
        self.values, self._superseded_at = (), {}
        for kind in SUBSCRIPTIONS, CSVS:
            self._store.watch(kind, lambda item: self._note_what_runs(key_of(item)[0]))

    def values_change(self, values):
        self._superseded_at.setdefault(run_of(self.values), self._world.timeline.now)
        self._superseded_at.pop(run_of(values), None)
        self.values = values

    def job_starts(self):
        self._ran, self._removed = set(), set()
        namespaces = {each["namespace"] for each in self.values}
        self._wedged_before = set(filter(self._world.resolution.is_wedged, namespaces))
        for namespace in namespaces:
            self._note_what_runs(namespace)

    def objections_to(self, request, role, served, run):
        """Asked just before a write. They count only if it lands."""
        if run in self._superseded_at:
            is_allowed = _takes_back_a_bound(request) or not self._must_know_it_is_superseded(run)
            return [] if is_allowed else [f"an earlier revision's {role} wrote to {request.name}"]
        stored = self._store.find(request.kind, request.namespace, request.name)
        served = [each for each in served if each["namespace"] == request.namespace]
        if request.kind == SUBSCRIPTIONS:
            return list(self._to_subscription(request, stored, served))
        if request.kind in (PLANS, CSVS) and role != "approver":
            return [f"the {role} wrote to {request.name}"]
        if not stored:
            return []
        if request.kind == PLANS:
            judge = self._to_plan_deletion if request.verb == "delete" else self._to_approval
            return list(judge(stored, served))
        if request.kind == CSVS and request.verb == "delete":
            return list(self._to_csv_deletion(stored, served))
        if request.kind == CSVS and entry_of(stored).package:
            return [f"{request.name} was changed, and is no guard"]
        return []

    def record(self, objections):
        for objection in objections:
            self._world.note(f"BROKEN PROMISE: {objection}")
            self._broken.append(objection)

    def job_ends(self, role, served, last_pod, run):
        if (
            self._must_know_it_is_superseded(run)
            and last_pod.exit_code == 0
            and role in ("approver", "verifier")
        ):
            self.record([f"an earlier revision's {role} succeeded"])
        for operator in [] if run in self._superseded_at else served:
            namespace = operator["namespace"]
            if role == "verifier" and last_pod.exit_code == 0:
                self.record(self._to_success(operator))
            if role == "approver" and last_pod.exit_code != KILLED:
                self.record(self._to_guard(operator))
            if role == "approver" and last_pod.exit_code == GAVE_UP:
                self.record(self._to_absence(operator))
            if self._world.resolution.is_wedged(namespace) and namespace not in self._wedged_before:
                self.record([f"OLM can never resolve {namespace} again"])
        assert not self._broken, self._broken

    def is_applied(self, operator):
        if is_foreign(operator):
            return True
        subscription = self._store.find(SUBSCRIPTIONS, operator["namespace"], operator["name"])
        return bool(subscription) and subscription["spec"] == subscription_spec(operator)

    def _must_know_it_is_superseded(self, run):
        """New values can land between a Job's look at its run and the write that follows."""
        return self._world.timeline.now > self._superseded_at.get(run, math.inf) + NOTICE_SECONDS

    def _note_what_runs(self, namespace):
        for subscription in self._store.list(SUBSCRIPTIONS, namespace):
            csv = self._store.find(CSVS, namespace, status_of(subscription).get("installedCSV"))
            if csv and _phase(csv) == "Succeeded" and not is_deleting(csv):
                self._ran.add(key_of(csv))

    def _to_subscription(self, request, stored, served):
        package = stored["spec"]["name"] if stored else request.name
        operator = next((each for each in served if each["name"] == package), None)
        if not operator or request.verb != "patch" or "spec" in request.body:
            yield f"Subscription {request.name} is not this Job's to {request.verb} in that way"
        elif request.subresource:
            old, new = (condition(status_of(each), "Pinned") for each in (stored or {}, request.body))
            if new != old and new.get("status") == "True":
                yield from self._to_success(operator)
            if not self.is_applied(operator) and "currentCSV" in status_of(request.body):
                yield f"the status of {request.name} was repaired, though its spec is not the values'"

    def _to_success(self, operator):
        if (operator["namespace"], operator["csv"]) not in self._ran:
            yield f"success was reported, but {operator['csv']} has not run during this Job"
        if not self.is_applied(operator):
            yield f"success was reported, but Subscription {operator['name']} is not what the values say"

    def _to_guard(self, operator):
        guard = self._store.find(CSVS, operator["namespace"], f"{operator['name']}-pin-guard")
        if guard and not is_deleting(guard) and ">" in entry_of(guard).requires[0][1]:
            yield f"the guard of {operator['name']} was left with a lower bound"

    def _to_absence(self, operator):
        key = operator["namespace"], operator["name"]
        if key in self._removed and not csvs_of(self._world, *key) and not self._shows_too_late(operator):
            yield f"{operator['name']} was removed, and its pin was then not installed"

    def _shows_too_late(self, operator):
        """As docs/repairs.md says: the pin's dependencies, and a downgrade to a skipped dependency."""
        pin, present = pin_of(self._world, operator), self._store.list(CSVS, operator["namespace"])
        subscription = self._store.get(SUBSCRIPTIONS, operator["namespace"], operator["name"])
        is_required = any(
            each.package and pin.package in dict(each.requires) for each in map(entry_of, present)
        )
        is_skipped = pin not in candidates(channel_of(self._world, operator))
        return pin.requires or (
            is_required and is_skipped and DOWNGRADED_FROM in annotations_of(subscription)
        )

    def _to_approval(self, plan, served):
        namespace = key_of(plan)[0]
        new = [csv for csv in planned_csvs(plan) if not self._store.find(CSVS, namespace, name_of(csv))]
        moves = {entry_of(csv).package: csv for csv in new}
        released = {each for mover in served if mover["name"] in moves for each in _releases(mover, moves)}
        for operator in filter(is_manual, self.values):
            if operator["namespace"] == namespace and operator["name"] in moves.keys() - released:
                csv = moves[operator["name"]]
                for objection in self._to_move(operator, csv):
                    yield f"approving {name_of(plan)} installs {name_of(csv)}, {objection}"

    def _to_move(self, operator, csv):
        target, pin = entry_of(csv), pin_of(self._world, operator)
        present = csvs_of(self._world, operator["namespace"], operator["name"])
        if not self.is_applied(operator):
            yield "though its Subscription is not what the values say"
        if target.name != operator["csv"]:
            if not pin or is_past(target, pin):
                yield f"which is not on the way to the pin {operator['csv']}"
            elif not (operator.get(HOPS) if present else is_foreign(operator)):
                yield "a hop that the values do not allow"
        if present and csv["spec"].get("replaces") != name_of(present[-1]):
            yield f"beside {name_of(present[-1])}"
        # A CSV gets to Replacing only from Succeeded.
        if present and _phase(present[-1]) not in ("Succeeded", "Replacing"):
            yield f"while {name_of(present[-1])} is {_phase(present[-1])}"

    def _to_plan_deletion(self, plan, served):
        values = "holdAtPin", "allowDowngrade"
        if not any(each.get("selfRepair", True) or any(map(each.get, values)) for each in served):
            yield f"{name_of(plan)} was deleted, which no value allows"
        if plan["spec"]["approved"] and _phase(plan) != "Failed":
            yield f"{name_of(plan)} was deleted, though it is approved"

    def _to_csv_deletion(self, csv, served):
        doomed = entry_of(csv)
        package = doomed.package or doomed.requires[0][0]
        operator = next((each for each in served if each["name"] == package), None)
        if not operator or not self.is_applied(operator):
            yield f"{doomed.name} was deleted, though the Job has no say over {package}"
        elif doomed.package and not is_deleting(csv):
            self._removed.add((operator["namespace"], package))
            objection = self._to_operator_deletion(operator, csv)
            yield from [f"{doomed.name} was deleted, though {objection}"] if objection else []

    def _to_operator_deletion(self, operator, csv):
        doomed, pin = entry_of(csv), pin_of(self._world, operator)
        if not pin:
            return "the channel lacks the pin"
        for other in map(entry_of, self._store.list(CSVS, operator["namespace"])):
            needed = dict(other.requires).get(pin.package)
            if other.package and needed and not covers(needed, pin.version) and self._stays(other):
                return f"{other.name} requires {needed}"
        if is_past(doomed, pin):
            return "" if operator.get("allowDowngrade") else "nothing allows a downgrade"
        if not (operator.get("allowDowngrade") or operator.get("allowReinstall")):
            return "no value allows that"
        if not self._is_healthy(csv, pin):
            return ""
        if doomed.name == pin.name:
            return "it is the pin, and healthy"
        present = map(entry_of, self._store.list(CSVS, operator["namespace"]))
        own = [each for each in present if each.package == pin.package]
        if operator.get("allowDowngrade") and any(is_past(each, pin) for each in own):
            return ""  # a stray older CSV goes with the one that is too new
        if not operator.get("allowReinstall"):
            return "it is healthy and below the pin"
        route = route_of(channel_of(self._world, operator), doomed, pin, held=True)
        if route and (operator.get(HOPS) or route[-1] == pin):
            return f"OLM can go on to {route[0].name}"
        return ""

    def _stays(self, entry):
        return not is_deleting(self._store.get(CSVS, entry.catalog_namespace, entry.name))

    def _is_healthy(self, csv, pin):
        """It runs, or will. One that is being replaced is as healthy as its successor."""
        if _phase(csv) in ("Replacing", "Deleting"):
            successor = self._world.csvs.successor(csv)
            stays = successor and not is_deleting(successor) and not is_past(entry_of(successor), pin)
            return bool(stays) and self._is_healthy(successor, pin)
        return seconds_to_start(csv) < math.inf and csv["metadata"]["uid"] not in self._world.plans.incomplete


def _takes_back_a_bound(request):
    """The JSON patch that puts a guard to rest, and the wake that follows it."""
    return isinstance(request.body, list) or set(annotations_of({"metadata": {}} | request.body)) == {WAKE}


def _releases(mover, packages):
    """The packages that an operator's `allowUpgradesOf` frees from their pins."""
    allowed = mover.get("allowUpgradesOf", [])
    return {each for each in packages if each != mover["name"] and (each in allowed or "*" in allowed)}


def _phase(item):
    return status_of(item).get("phase")

"""The promises that hold in every test. Judged from the model's own facts, with none of the Jobs' code."""

import math

from operators_installer.olm.names import HANDOVER_RUN, WAKE
from tests.model.chart import HOPS, is_foreign, is_manual, run_of, subscription_spec
from tests.model.kube.pod import KILLED
from tests.model.kube.store import (
    CSVS,
    DEPLOYMENTS,
    PLANS,
    SUBSCRIPTIONS,
    annotations_of,
    is_deleting,
    key_of,
    name_of,
    status_of,
)
from tests.model.olm.catalogs import HIDDEN, entry_of
from tests.model.olm.conditions import condition
from tests.model.olm.plans import planned_csvs
from tests.model.routes import channel_of, csvs_of, is_past, pin_of, route_of

NOTICE_SECONDS = 1.2
LINGER_SECONDS = 6  # a Job that has succeeded stays to see that OLM keeps its report


class Oracle:
    def __init__(self, world):
        self._world, self._store = world, world.store
        self._broken, self._ran, self._wedged_before = [], set(), set()
        self._deployments, self._handing_over = set(), set()
        self.values, self._superseded_at = (), {}
        for kind in SUBSCRIPTIONS, CSVS:
            self._store.watch(kind, lambda item: self._note_what_runs(key_of(item)[0]))

    def values_change(self, values):
        self._superseded_at.setdefault(run_of(self.values), self._world.timeline.now)
        self._superseded_at.pop(run_of(values), None)
        self.values = values

    def job_starts(self):
        self._ran = set()
        namespaces = {each["namespace"] for each in self.values}
        self._wedged_before = set(filter(self._world.resolution.is_wedged, namespaces))
        self._deployments = self._present_deployments(namespaces)
        for namespace in namespaces:
            self._note_what_runs(namespace)

    def objections_to(self, request, role, served, run):
        """Asked just before a write. They count only if it lands."""
        if run in self._superseded_at:
            is_undoing = (request.namespace, run) in self._handing_over and not _approves(request)
            is_allowed = (
                is_undoing or _takes_back_a_bound(request) or not self._must_know_it_is_superseded(run)
            )
            return [] if is_allowed else [f"an earlier revision's {role} wrote to {request.name}"]
        stored = self._store.find(request.kind, request.namespace, request.name)
        served = [each for each in served if each["namespace"] == request.namespace]
        if request.kind == SUBSCRIPTIONS and request.name.endswith("-handover"):
            self._handing_over.add((request.namespace, run))
            return list(self._to_second_subscription(request, role, served))
        if request.kind == SUBSCRIPTIONS:
            return list(self._to_subscription(request, stored, served))
        if request.kind in (PLANS, CSVS) and role != "approver":
            return [f"the {role} wrote to {request.name}"]
        if not stored:
            return []
        if request.kind == PLANS and request.subresource:
            return [] if any(map(_may_hand_over, served)) else [f"the steps of {request.name} were changed"]
        if request.kind == PLANS:
            judge = self._to_plan_deletion if request.verb == "delete" else self._to_approval
            return list(judge(stored, served))
        if request.kind == CSVS and request.verb == "delete":
            return list(self._to_csv_deletion(request, stored, served))
        may_be_changed = {"", *(each["name"] for each in served if _may_hand_over(each))}
        if request.kind == CSVS and entry_of(stored).package not in may_be_changed:
            return [f"{request.name} was changed, which no value allows"]
        return []

    def record(self, objections):
        for objection in objections:
            self._world.note(f"BROKEN PROMISE: {objection}")
            self._broken.append(objection)

    def job_ends(self, role, served, last_pod, run):
        if (
            self._must_know_it_is_superseded(run, later_by=LINGER_SECONDS)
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
                self.record(self._to_leftovers(operator, run))
            if self._world.resolution.is_wedged(namespace) and namespace not in self._wedged_before:
                self.record([f"OLM can never resolve {namespace} again"])
        lost = self._deployments - self._present_deployments({each[0] for each in self._deployments})
        self.record(f"Deployment {name} was deleted" for _, name, _ in lost)
        assert not self._broken, self._broken

    def is_applied(self, operator):
        if is_foreign(operator):
            return True
        subscription = self._store.find(SUBSCRIPTIONS, operator["namespace"], operator["name"])
        return bool(subscription) and subscription["spec"] == subscription_spec(operator)

    def _must_know_it_is_superseded(self, run, later_by=0):
        """New values can land between a Job's look at its run and the write that follows."""
        return self._world.timeline.now > self._superseded_at.get(run, math.inf) + NOTICE_SECONDS + later_by

    def _present_deployments(self, namespaces):
        """Of the operators in the values."""
        listed = {each["name"] for each in self.values}
        found = (each for namespace in namespaces for each in self._store.list(DEPLOYMENTS, namespace))
        watched = {each[1] for each in self._deployments} | listed
        return {(*key_of(each), each["metadata"]["uid"]) for each in found if name_of(each) in watched}

    def _second_subscription(self, operator):
        return self._store.find(SUBSCRIPTIONS, operator["namespace"], f"{operator['name']}-handover")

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
            may_be_repaired = self.is_applied(operator) or self._second_subscription(operator)
            if not may_be_repaired and "currentCSV" in status_of(request.body):
                yield f"the status of {request.name} was repaired, though its spec is not the values'"

    def _to_second_subscription(self, request, role, served):
        operator = next((each for each in served if f"{each['name']}-handover" == request.name), None)
        if role != "approver" or not (operator and _may_hand_over(operator)):
            yield f"Subscription {request.name} is not this Job's to {request.verb}"
        elif request.verb == "create":
            objection = self._to_handover(operator, request.body["spec"]["startingCSV"])
            yield from [f"a handover of {operator['name']} began, though {objection}"] if objection else []

    def _to_handover(self, operator, target):
        present, pin = (
            csvs_of(self._world, operator["namespace"], operator["name"]),
            pin_of(self._world, operator),
        )
        if not self.is_applied(operator):
            return "its Subscription is not what the values say"
        if target in map(name_of, present):
            return "the pin is in place" if name_of(present[-1]) == target and len(present) > 1 else ""
        if target != operator["csv"] or not pin:
            return f"{target} is no pin that the channel has"
        if is_past(entry_of(present[-1]), pin):
            return "" if operator.get("allowDowngrade") else "nothing allows a downgrade"
        if not operator.get("allowReinstall"):
            return "nothing allows passing over a version"
        route = route_of(channel_of(self._world, operator), entry_of(present[-1]), pin, held=True)
        has_a_route = route and (operator.get(HOPS) or route[-1] == pin)
        return f"OLM can go on to {route[0].name}" if has_a_route else ""

    def _to_success(self, operator):
        if any(
            HIDDEN in annotations_of(each)
            for each in csvs_of(self._world, operator["namespace"], operator["name"])
        ):
            yield f"success was reported, but {operator['name']} is hidden"
        if (operator["namespace"], operator["csv"]) not in self._ran:
            yield f"success was reported, but {operator['csv']} has not run during this Job"
        if not self.is_applied(operator):
            yield f"success was reported, but Subscription {operator['name']} is not what the values say"

    def _to_guard(self, operator):
        guard = self._store.find(CSVS, operator["namespace"], f"{operator['name']}-pin-guard")
        if guard and not is_deleting(guard) and ">" in entry_of(guard).requires[0][1]:
            yield f"the guard of {operator['name']} was left with a lower bound"

    def _to_leftovers(self, operator, run):
        """Before its approval, a handover is undone by any pod that can still write."""
        second = self._second_subscription(operator)
        if not second or annotations_of(second)[HANDOVER_RUN] != run:
            return
        owned = (each for each in self._store.list(PLANS, operator["namespace"]) if _owns(second, each))
        if not any(each["spec"]["approved"] for each in owned):
            yield f"{name_of(second)} was left behind"

    def _to_approval(self, plan, served):
        namespace = key_of(plan)[0]
        for csv in self._store.list(CSVS, namespace):
            if HIDDEN in annotations_of(csv) and not is_deleting(csv):
                yield f"{name_of(plan)} was approved while {name_of(csv)} is hidden"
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
        second = self._second_subscription(operator)
        is_handover = second and second["spec"]["startingCSV"] == target.name
        if target.name != operator["csv"] and not is_handover:
            if not pin or is_past(target, pin):
                yield f"which is not on the way to the pin {operator['csv']}"
            elif not (operator.get(HOPS) if present else is_foreign(operator)):
                yield "a hop that the values do not allow"
        if present and csv["spec"].get("replaces") != name_of(present[-1]):
            yield f"beside {name_of(present[-1])}"
        if any(each["spec"].get("replaces") == target.name for each in present):
            yield "which an installed CSV replaces"
        # A CSV gets to Replacing only from Succeeded.
        if present and _phase(present[-1]) not in ("Succeeded", "Replacing") and not _may_hand_over(operator):
            yield f"while {name_of(present[-1])} is {_phase(present[-1])}"

    def _to_plan_deletion(self, plan, served):
        values = "holdAtPin", "allowDowngrade"
        if not any(each.get("selfRepair", True) or any(map(each.get, values)) for each in served):
            yield f"{name_of(plan)} was deleted, which no value allows"
        if plan["spec"]["approved"] and _phase(plan) != "Failed":
            yield f"{name_of(plan)} was deleted, though it is approved"

    def _to_csv_deletion(self, request, csv, served):
        doomed = entry_of(csv)
        package = doomed.package or doomed.requires[0][0]
        operator = next((each for each in served if each["name"] == package), None)
        if not operator or not self.is_applied(operator):
            yield f"{doomed.name} was deleted, though the Job has no say over {package}"
        elif doomed.package and not is_deleting(csv):
            objection = self._to_operator_deletion(request, operator, csv)
            yield from [f"{doomed.name} was deleted, though {objection}"] if objection else []

    def _to_operator_deletion(self, request, operator, csv):
        heir, previous = self._world.csvs.successor(csv), csv["spec"].get("replaces")
        previous = self._store.find(CSVS, operator["namespace"], previous)
        if not _may_hand_over(operator):
            return "no value allows that"
        if request.body.get("propagationPolicy") != "Orphan":
            return "its Deployments go with it"
        if not heir or is_deleting(heir):
            return "no CSV replaces it, so its conversion webhooks go"
        if previous and _phase(previous) == "Replacing":
            return f"that leaves {name_of(previous)} in Replacing, on which OLM can crash"
        is_given_up = self._second_subscription(operator)
        return "it runs" if _phase(csv) == "Succeeded" and not is_given_up else ""


def _may_hand_over(operator):
    return is_manual(operator) and (operator.get("allowDowngrade") or operator.get("allowReinstall"))


def _approves(request):
    return request.kind == PLANS and request.verb == "patch" and not request.subresource


def _owns(owner, item):
    return any(
        each["uid"] == owner["metadata"]["uid"] for each in item["metadata"].get("ownerReferences", [])
    )


def _takes_back_a_bound(request):
    """The JSON patch that puts a guard to rest, and the wake that follows it."""
    return isinstance(request.body, list) or set(annotations_of({"metadata": {}} | request.body)) == {WAKE}


def _releases(mover, packages):
    """The packages that an operator's `allowUpgradesOf` frees from their pins."""
    allowed = mover.get("allowUpgradesOf", [])
    return {each for each in packages if each != mover["name"] and (each in allowed or "*" in allowed)}


def _phase(item):
    return status_of(item).get("phase")

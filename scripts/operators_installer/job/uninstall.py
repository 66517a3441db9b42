"""The Jobs of `deleteCSVOnUninstall` and `state: absent`. Neither removes a CRD or a custom resource."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from operators_installer.decision.act import removal
from operators_installer.decision.act.removal import Removal
from operators_installer.decision.namespace import Namespace, Operator
from operators_installer.decision.phases import Notice
from operators_installer.decision.reasons import Reason
from operators_installer.job.budget import Exit
from operators_installer.job.clock import Clock
from operators_installer.job.failures import state_for_error
from operators_installer.job.observer import Observer, wait_for_a_change
from operators_installer.job.output import Output
from operators_installer.job.own_job import OwnJob
from operators_installer.job.summary import Result
from operators_installer.kube import fields
from operators_installer.kube.api import ApiError
from operators_installer.kube.resources import JOBS, Json, annotate, delete
from operators_installer.olm import names, parse
from operators_installer.olm.model import Csv, Pin, Subscription
from operators_installer.olm.resources import CSVS, SUBSCRIPTIONS

_FINALIZER_SECONDS = 30
_EXIT_CODES: dict[str, Exit] = {
    Reason.UNINSTALLED: Exit.DONE,
    Reason.UNINSTALL_SKIPPED: Exit.DONE,
    Reason.REMOVAL_BLOCKED: Exit.GAVE_UP,
    Reason.SUPERSEDED: Exit.GAVE_UP,
}


class Remover:
    """Works in one namespace."""

    def __init__(self, observer: Observer, job: OwnJob, release: str, clock: Clock, output: Output) -> None:
        """`release` is NAMESPACE/NAME."""
        self._observer, self._job, self._release = observer, job, release
        self._clock, self._output = clock, output

    def run(self, pins: list[Pin], is_uninstall: bool) -> Iterable[Result]:
        try:
            job = self._job.api.get(JOBS, self._job.name)
            endings = self._uninstall(job, pins[0]) if is_uninstall else self._remove_absent(job, pins)
        except ApiError as error:
            state = state_for_error(error)
            ending = Notice(state.reason, state.message)
            if state.reason is Reason.OLM_NOT_INSTALLED:
                ending = Notice(Reason.UNINSTALL_SKIPPED, "OLM is gone, and its objects with it.")
            endings = {pin.subscription: ending for pin in pins}
        for name, (reason, message) in endings.items():
            yield Result(self._label(name), _EXIT_CODES.get(reason, Exit.NOT_YET), reason, message)

    def _remove_absent(self, job: Json, pins: list[Pin]) -> dict[str, Notice]:
        def is_ours(subscription: Subscription) -> bool:
            if _owner(subscription) != "/" and not subscription.managed_by_argo:
                return _owner(subscription) == self._release
            # Whatever has applied this Job has marked the release's Subscriptions in the same way.
            return bool(subscription.instance) and subscription.instance == parse.instance(job)

        endings = self._remove(lambda namespace: removal.of_the_absent(namespace, pins, is_ours))
        self._observer.confirm_run()
        return endings

    def _uninstall(self, job: Json, pin: Pin) -> dict[str, Notice]:
        name = pin.subscription
        # Once the Subscription is gone, only this note tells the next pod what to remove.
        uid, *csvs = fields.strings(job, "metadata", "annotations").get(names.REMOVING, "").split(" ")
        namespace = self._read()
        subscription = namespace.snapshot.subscription(name)
        if why := self._why_to_skip(job, name, subscription, uid):
            return {name: Notice(Reason.UNINSTALL_SKIPPED, why)}
        if subscription:
            uid, ours = subscription.uid, Operator(namespace, subscription, pin)
            csvs = sorted(removal.csvs_of_the_release(ours, self._release))
            self._job.api.write(annotate(JOBS, self._job.name, {names.REMOVING: " ".join([uid, *csvs])}))
        endings = self._remove(lambda namespace: {name: removal.at_uninstall(namespace, name, uid, csvs)})
        staying = ", ".join(csv.name for csv in self._read().csvs_of(name) if not csv.deleting)
        if staying and endings[name].reason is Reason.UNINSTALLED:
            why = f"{staying} stays: this release did not install it, or another Subscription has it."
            return {name: Notice(Reason.UNINSTALL_SKIPPED, why)}
        return endings

    def _why_to_skip(self, job: Json, name: str, subscription: Subscription | None, noted_uid: str) -> str:
        if _was_applied_by_kubectl(job) or (subscription and _owner(subscription) != self._release):
            return f"This is no `helm uninstall` of a release that owns Subscription {name}."
        if not subscription:
            return "" if noted_uid else f"Subscription {name} is already gone, so no CSV is known to be ours."
        if noted_uid not in ("", subscription.uid):
            return f"Subscription {name} has been created again since this uninstall began."
        if names.FOUND in subscription.annotations:
            return f"Subscription {name} was there before the release's last revision took it over."
        return ""

    def _remove(self, decide: Callable[[Namespace], dict[str, Removal]]) -> dict[str, Notice]:
        """Deletes what is due, and decides again, until nothing is left or OLM takes too long."""
        end, changed = self._clock.now() + _FINALIZER_SECONDS, set()
        while True:
            namespace = self._read()
            removals = decide(namespace)
            awaited = removal.next_to_go(removals.values())
            due = [
                (name, item)
                for name, each in removals.items()
                for item in (each.guard, *each.subscriptions, *each.csvs)
                if item and item in awaited and not item.deleting
            ]
            # An approved InstallPlan goes on without its Subscription.
            going = (name for name, each in removals.items() if not each.objection)
            planned = (each for name in going for each in namespace.planned_for(name))
            is_coming = any(plan.in_flight and not csv.created for plan, csv in planned)
            if not due and (not (awaited or is_coming) or self._clock.now() >= end):
                waiting_for = ", ".join(each.name for each in awaited)
                return {
                    name: _ending(name, each, name in changed, waiting_for) for name, each in removals.items()
                }
            for name, item in due:
                resource = CSVS if isinstance(item, Csv) else SUBSCRIPTIONS
                self._observer.write(delete(resource, item.name, uid=item.uid))
                self._output.log(f"{self._label(name)}: Deleted {resource.plural}/{item.name}.")
                changed.add(name)
                end = self._clock.now() + _FINALIZER_SECONDS
            if not due:
                wait_for_a_change([self._observer], end - self._clock.now())

    def _read(self) -> Namespace:
        self._observer.request_relist()
        self._observer.catch_up()
        return Namespace(self._observer.snapshot())

    def _label(self, name: str) -> str:
        return f"{self._observer.namespace}/{name}"


def _ending(name: str, left: Removal, has_changed: bool, waiting_for: str) -> Notice:
    if left.subscriptions or not all(csv.deleting for csv in left.csvs):
        message = f"{waiting_for} must go first, and is still there. Check that OLM runs, and its finalizers."
        return Notice(Reason.WAITING_FOR_OLM, message)
    if left.objection:
        return left.objection
    if marked := [*left.csvs, *filter(None, [left.guard])]:
        message = f"{marked[0].name} is marked for deletion, and OLM has yet to finish that."
    elif has_changed:
        message = f"Removed {name}. Its CRDs and custom resources stay."
    else:
        message = f"Nothing of {name} is left to remove."
    return Notice(Reason.UNINSTALLED, message)


def _owner(subscription: Subscription) -> str:
    return "/".join(
        subscription.annotations.get(f"meta.helm.sh/release-{key}", "") for key in ("namespace", "name")
    )


def _was_applied_by_kubectl(job: Json) -> bool:
    """True if another tool than Helm made the Job. `helm template | kubectl apply` runs hooks at once."""
    managers = (fields.text(each, "manager") for each in fields.objects(job, "metadata", "managedFields"))
    return any(
        manager.startswith(("kubectl", "kustomize", "argocd")) or manager == "oc" for manager in managers
    )

"""`deleteCSVOnUninstall`: removes the Subscription, then its CSV. Never a CRD or a custom resource."""

from __future__ import annotations

from operators_installer.decision.act.removal import csvs_of_the_release, removable
from operators_installer.decision.namespace import Namespace, Operator
from operators_installer.decision.reasons import Reason
from operators_installer.job.budget import Exit
from operators_installer.job.clock import Clock
from operators_installer.job.failures import state_for_error
from operators_installer.job.observer import Observer, wait_for_a_change
from operators_installer.job.output import Output
from operators_installer.job.own_job import OwnJob
from operators_installer.kube import fields
from operators_installer.kube.api import ApiError
from operators_installer.kube.resources import JOBS, Json, Resource, annotate, delete
from operators_installer.olm import names
from operators_installer.olm.model import Pin, Subscription
from operators_installer.olm.resources import CSVS, SUBSCRIPTIONS

_FINALIZER_SECONDS = 30


class Uninstall:
    def __init__(self, observer: Observer, pin: Pin, release: str, clock: Clock, output: Output) -> None:
        """`release` is NAMESPACE/NAME."""
        self._observer, self._name, self._pin, self._release = observer, pin.subscription, pin, release
        self._clock, self._output = clock, output

    def run(self, own_job: OwnJob) -> Exit:
        try:
            reason, message = self._remove(own_job)
            code = Exit.DONE
        except ApiError as error:
            state = state_for_error(error)
            reason, message, code = state.reason, state.message, Exit.NOT_YET
            if reason is Reason.OLM_NOT_INSTALLED:
                reason, message = Reason.UNINSTALL_SKIPPED, "OLM is gone, and its objects with it."
                code = Exit.DONE
        self._log(f"{reason}: {message}")
        self._output.terminate(f"{reason}: {message}")
        return code

    def _remove(self, own_job: OwnJob) -> tuple[Reason, str]:
        job = own_job.api.get(JOBS, own_job.name)
        # Once the Subscription is gone, only this note tells the next pod what to remove.
        uid, *to_delete = fields.strings(job, "metadata", "annotations").get(names.REMOVING, "").split(" ")
        self._observer.catch_up()
        subscription = self._observer.snapshot().subscription(self._name)
        if why := self._why_to_skip(job, subscription, uid):
            return Reason.UNINSTALL_SKIPPED, why
        if subscription:
            ours = Operator(Namespace(self._observer.snapshot()), subscription, self._pin)
            to_delete = sorted(csvs_of_the_release(ours, self._release))
            note = " ".join([subscription.uid, *to_delete])
            own_job.api.write(annotate(JOBS, own_job.name, {names.REMOVING: note}))
            if ours.guard:  # without its Subscription, a guard would have OLM subscribe to the package again
                self._delete(CSVS, ours.guard.name, ours.guard.uid)
            self._delete(SUBSCRIPTIONS, subscription.name, subscription.uid)
        return self._remove_csvs(set(to_delete))

    def _why_to_skip(self, job: Json, subscription: Subscription | None, noted_uid: str) -> str:
        if _was_applied_by_kubectl(job) or (subscription and _owner(subscription) != self._release):
            return f"This is no `helm uninstall` of a release that owns Subscription {self._name}."
        if not subscription:
            return (
                ""
                if noted_uid
                else f"Subscription {self._name} is already gone, so no CSV is known to be ours."
            )
        if noted_uid not in ("", subscription.uid):
            return f"Subscription {self._name} has been created again since this uninstall began."
        if names.FOUND in subscription.annotations:
            return f"Subscription {self._name} was there before the release's last revision took it over."
        return ""

    def _remove_csvs(self, to_delete: set[str]) -> tuple[Reason, str]:
        end = self._clock.now() + _FINALIZER_SECONDS
        while True:
            self._observer.request_relist()
            self._observer.catch_up()
            namespace = Namespace(self._observer.snapshot())
            left = removable(namespace, to_delete)
            for csv in left:
                if not csv.deleting:
                    self._delete(CSVS, csv.name, csv.uid)
            if not left:
                break
            if self._clock.now() >= end:
                return (
                    Reason.UNINSTALLED,
                    f"{left[0].name} is marked for deletion, and OLM has yet to finish that.",
                )
            if all(csv.deleting for csv in left):
                wait_for_a_change([self._observer], end - self._clock.now())
        if staying := ", ".join(csv.name for csv in namespace.csvs_of(self._name)):
            return (
                Reason.UNINSTALL_SKIPPED,
                f"{staying} stays: this release did not install it, or another Subscription has it.",
            )
        return Reason.UNINSTALLED, f"Removed {self._name}. Its CRDs and custom resources stay."

    def _delete(self, resource: Resource, name: str, uid: str) -> None:
        self._observer.write(delete(resource, name, uid=uid))
        self._log(f"Deleted {resource.plural}/{name}.")

    def _log(self, text: str) -> None:
        self._output.log(f"{self._observer.namespace}/{self._name}: {text}")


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

"""`deleteCSVOnUninstall`: removes the Subscription, then its CSV. Never a CRD or a custom resource."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import NamedTuple

from operators_installer.decision.reasons import Reason
from operators_installer.decision.view import Namespace, Operator
from operators_installer.job.budget import Exit
from operators_installer.job.failures import explain
from operators_installer.job.observer import Observer, wait_for_a_change
from operators_installer.job.output import Output
from operators_installer.job.own_job import OwnJob
from operators_installer.kube import fields
from operators_installer.kube.api import ApiError
from operators_installer.kube.resources import JOBS, Json, Resource, annotate, delete
from operators_installer.olm import names
from operators_installer.olm.model import Csv, Snapshot, Subscription
from operators_installer.olm.resources import CSVS, SUBSCRIPTIONS

_FINALIZER_SECONDS = 30


class Release(NamedTuple):
    name: str
    namespace: str

    def owns(self, subscription: Subscription) -> bool:
        owner = (subscription.annotations.get(f"meta.helm.sh/release-{key}") for key in ("name", "namespace"))
        return tuple(owner) == self


def uninstall(observer: Observer, name: str, release: Release, job: OwnJob, output: Output) -> Exit:
    label = f"{observer.namespace}/{name}"
    try:
        reason, message = _remove(observer, name, release, job, lambda text: output.log(f"{label}: {text}"))
        code = Exit.DONE
    except ApiError as error:
        state = explain(error)
        reason, message, code = state.reason, state.message, Exit.NOT_YET
        if reason is Reason.OLM_NOT_INSTALLED:
            reason, message, code = (
                Reason.UNINSTALL_SKIPPED,
                "OLM is gone, and its objects with it.",
                Exit.DONE,
            )
    output.log(f"{label}: {reason}: {message}")
    output.terminate(f"{reason}: {message}")
    return code


def _remove(
    observer: Observer, name: str, release: Release, own_job: OwnJob, log: Callable[[str], None]
) -> tuple[Reason, str]:
    def remove(resource: Resource, name: str, uid: str) -> None:
        observer.write(delete(resource, name, uid=uid))
        log(f"Deleted {resource.plural}/{name}.")

    job = own_job.api.get(JOBS, own_job.name)
    observer.catch_up()
    subscription = observer.snapshot().subscription(name)
    if _was_applied_by_kubectl(job) or (subscription and not release.owns(subscription)):
        return (
            Reason.UNINSTALL_SKIPPED,
            f"This is no `helm uninstall` of a release that owns Subscription {name}.",
        )

    # The package and its CSVs: once the Subscription is gone, only this tells the next pod what to remove.
    note = fields.strings(job, "metadata", "annotations").get(names.REMOVING, "").split()
    if subscription:
        ours = Operator(Namespace(observer.snapshot()), subscription)
        note = [ours.package, *(csv.name for csv in ours.csvs)]
        own_job.api.write(annotate(JOBS, own_job.name, {names.REMOVING: " ".join(note)}))
        if ours.guard:  # without its Subscription, a guard would have OLM subscribe to the package again
            remove(CSVS, ours.guard.name, ours.guard.uid)
        remove(SUBSCRIPTIONS, name, subscription.uid)
    if not note:
        return (
            Reason.UNINSTALL_SKIPPED,
            f"Subscription {name} is already gone, so no CSV is known to be ours.",
        )

    end = time.monotonic() + _FINALIZER_SECONDS
    while True:
        observer.distrust()
        observer.catch_up()
        left = _left_over(observer.snapshot(), name, note[0], note[1:])
        for csv in left:
            if not csv.deleting:
                remove(CSVS, csv.name, csv.uid)
        if not left:
            return Reason.UNINSTALLED, f"Removed {note[0]}. Its CRDs and custom resources stay."
        if time.monotonic() >= end:
            return (
                Reason.UNINSTALLED,
                f"{left[0].name} is marked for deletion, and OLM has yet to finish that.",
            )
        if all(csv.deleting for csv in left):
            wait_for_a_change([observer], end - time.monotonic())


def _was_applied_by_kubectl(job: Json) -> bool:
    """`helm template | kubectl apply` runs hooks at once, and Helm's annotations may be left from before."""
    managers = (fields.text(each, "manager") for each in fields.objects(job, "metadata", "managedFields"))
    return any(
        manager.startswith(("kubectl", "kustomize", "argocd")) or manager == "oc" for manager in managers
    )


def _left_over(snapshot: Snapshot, subscription: str, package: str, csv_names: list[str]) -> list[Csv]:
    in_use = {each.installed_csv for each in snapshot.subscriptions if each.name != subscription}
    ours = (csv for csv in Namespace(snapshot).csvs if csv.package == package or csv.name in csv_names)
    return [csv for csv in ours if csv.name not in in_use]

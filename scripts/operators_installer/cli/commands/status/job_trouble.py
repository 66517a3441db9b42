"""Why one of our Jobs has no pod, or a pod that cannot start or end. No log can tell that."""

from __future__ import annotations

from datetime import datetime, timedelta

from operators_installer.decision.phases import Notice
from operators_installer.kube.fields import number, objects, text
from operators_installer.kube.resources import Json

NO_POD, CANNOT_START, CANNOT_END = "JobHasNoPod", "JobCannotStart", "JobCannotEnd"

_TIME_FOR_A_FIRST_POD = timedelta(minutes=1)
_ROUTINE_WAITS = ("", "ContainerCreating", "PodInitializing")
_PULL_FAILURES = ("ErrImagePull", "ImagePullBackOff", "ErrImageNeverPull", "InvalidImageName")
_INTERNAL_REGISTRY = "image-registry.openshift-image-registry.svc"
_IMAGE_KEY = "`installPlanApproverAndVerifyJobsImage`"
_SECRET_KEY = "`installPlanApproverAndVerifyJobsImagePullSecret`"


def may_be_in_trouble(job: Json) -> bool:
    return _ending(job) in ("", "DeadlineExceeded")


def job_trouble(job: Json, pods: list[Json], events: list[Json], now: datetime) -> Notice | None:
    """Why its pod is missing or stuck, if it is. `pods` and the Warning `events` may be anybody's."""
    name, uid = f"Job {text(job, 'metadata', 'namespace')}/{_name(job)}", text(job, "metadata", "uid")
    own = [
        pod
        for pod in pods
        if any(each.get("uid") == uid for each in objects(pod, "metadata", "ownerReferences"))
    ]
    newest_pod = max(map(_created, own), default="")
    refusal = _last_message(
        [
            each
            for each in _events_about(job, events)
            if each.get("reason") == "FailedCreate" and _last_seen(each) >= newest_pod
        ]
    )
    if _ending(job):
        return _out_of_time(name, job, refusal, events)
    if not number(job, "status", "active"):
        if refusal:
            return Notice(NO_POD, f"{name} cannot create a pod.{_says(refusal)}{_creation_fix(refusal)}")
        has_had_one = own or number(job, "status", "failed") or number(job, "status", "succeeded")
        if not has_had_one and _created(job) < f"{now - _TIME_FOR_A_FIRST_POD:%Y-%m-%dT%H:%M:%SZ}":
            return Notice(NO_POD, f"{name} has had no pod for over a minute. Its Events say why.")
    for pod in own:
        subject = f"Pod {_name(pod)} of {name}"
        if why := _why_pending(pod, events):
            return Notice(CANNOT_START, f"{subject} cannot start.{why}")
        if sidecars := _running_sidecars(job, pod):
            return Notice(
                CANNOT_END,
                f"{subject} has done its work, but the injected container {', '.join(sidecars)} keeps "
                "running. Switch the injection off with `podAnnotations` or `podLabels`.",
            )
    return None


def _ending(job: Json) -> str:
    """Complete, the reason why it failed, or nothing."""
    for each in objects(job, "status", "conditions"):
        if each.get("status") == "True" and each.get("type") in ("Complete", "Failed"):
            return "Complete" if each["type"] == "Complete" else text(each, "reason")
    return ""


def _out_of_time(name: str, job: Json, refusal: str, events: list[Json]) -> Notice | None:
    """Why it reached its deadline, by Events alone, as the deadline deletes the pods."""
    if refusal and not number(job, "status", "failed"):
        return Notice(NO_POD, f"{name} ran out of time with no pod.{_says(refusal)}{_creation_fix(refusal)}")
    prefix = f"{_name(job)}-"[:58]  # as Kubernetes names a Job's pods
    of_its_pods = [
        each
        for each in events
        if text(each, "metadata", "namespace") == text(job, "metadata", "namespace")
        and text(each, "involvedObject", "name").startswith(prefix)
        and text(each, "involvedObject", "kind") == "Pod"
        and _last_seen(each) >= _created(job)
    ]
    if words := _last_message(of_its_pods):
        return Notice(CANNOT_START, f"{name} ran out of time, after a warning about its pod.{_says(words)}")
    return None


def _creation_fix(refusal: str) -> str:
    if "quota" in refusal or "usage per" in refusal:  # the second is a LimitRange
        return " Make room for it, set `resources` to fit, or move the Jobs with `jobNamespace`."
    if "PodSecurity" in refusal or "security context constraint" in refusal:
        return " Set `podSecurityContext` and `securityContext` to what the namespace allows."
    return ""


def _why_pending(pod: Json, events: list[Json]) -> str:
    """Sentences to append, or nothing while it starts as it should."""
    if text(pod, "status", "phase") != "Pending" or text(pod, "metadata", "deletionTimestamp"):
        return ""
    for each in objects(pod, "status", "conditions"):
        if (each.get("type"), each.get("status")) == ("PodScheduled", "False"):
            fix = "Check `nodeSelector`, `affinity`, `resources` and the Jobs' tolerations."
            return f"{_says(text(each, 'message') or text(each, 'reason'))} {fix}"
    warnings = _last_message(_events_about(pod, events))
    for each in (
        *objects(pod, "status", "initContainerStatuses"),
        *objects(pod, "status", "containerStatuses"),
    ):
        reason, message = (text(each, "state", "waiting", key) for key in ("reason", "message"))
        if reason in _PULL_FAILURES:
            return _says(warnings or f"{reason}: {message}") + _pull_fix(pod, text(each, "image"))
        if reason not in _ROUTINE_WAITS:
            return _says(f"{reason}: {message}")
    # A pod that has found its node since keeps the scheduler's warnings.
    return _says(
        _last_message(
            [each for each in _events_about(pod, events) if each.get("reason") != "FailedScheduling"]
        )
    )


def _pull_fix(pod: Json, image: str) -> str:
    if image.startswith(_INTERNAL_REGISTRY) and not objects(pod, "spec", "imagePullSecrets"):
        return (
            " The pod was made before OpenShift gave its account the internal registry's pull secret, and "
            f"never gets it. Delete the pod, and set {_SECRET_KEY} for the next time."
        )
    return f" Mirror the image, or correct {_IMAGE_KEY} or {_SECRET_KEY}."


def _running_sidecars(job: Json, pod: Json) -> list[str]:
    ours = {text(each, "name") for each in objects(job, "spec", "template", "spec", "containers")}
    states = {
        text(each, "name"): each.get("state") or {} for each in objects(pod, "status", "containerStatuses")
    }
    if not all("terminated" in states.get(name, {}) for name in ours):
        return []
    return [name for name, state in states.items() if "running" in state]


def _events_about(raw: Json, events: list[Json]) -> list[Json]:
    return [each for each in events if text(each, "involvedObject", "uid") == text(raw, "metadata", "uid")]


def _last_message(events: list[Json]) -> str:
    """The newest message, but for the kubelet's bare reminders such as "Error: ImagePullBackOff"."""
    telling = [each for each in events if text(each, "message").removeprefix("Error: ") not in _PULL_FAILURES]
    return text(max(telling, key=_last_seen, default=None), "message")


def _last_seen(event: Json) -> str:
    return text(event, "lastTimestamp") or text(event, "series", "lastObservedTime") or _created(event)


def _name(raw: Json) -> str:
    return text(raw, "metadata", "name")


def _created(raw: Json) -> str:
    return text(raw, "metadata", "creationTimestamp")


def _says(words: str) -> str:
    return f' Kubernetes says: "{words}".' if words else ""

"""Turns API objects into the model. Any field may be missing, null or of another type."""

from __future__ import annotations

from operators_installer.kube.fields import embedded, field, number, objects, strings, text
from operators_installer.kube.resources import Json
from operators_installer.olm import names
from operators_installer.olm.deployments import wanted_deployments
from operators_installer.olm.edges import edge_places
from operators_installer.olm.model import Catalog, Channel, Csv, Group, Guard, Plan, PlannedCsv, Subscription
from operators_installer.olm.properties import package_ranges_in, values_in


def _identity(properties: str) -> tuple[str, str, str]:
    package = next(iter(values_in(embedded(properties), "olm.package")), None)
    return text(package, "packageName"), text(package, "version"), text(package, "release")


def subscription(raw: Json) -> Subscription:
    managers = objects(raw, "metadata", "managedFields")
    source = text(raw, "spec", "source"), text(raw, "spec", "sourceNamespace")
    health = {
        (text(each, "catalogSourceRef", "name"), text(each, "catalogSourceRef", "namespace")): each
        for each in objects(raw, "status", "catalogHealth")
    }
    return Subscription(
        name=text(raw, "metadata", "name"),
        namespace=text(raw, "metadata", "namespace"),
        uid=text(raw, "metadata", "uid"),
        resource_version=text(raw, "metadata", "resourceVersion"),
        package=text(raw, "spec", "name"),
        channel=text(raw, "spec", "channel"),
        source=source[0],
        source_namespace=source[1],
        manual=text(raw, "spec", "installPlanApproval") == "Manual",
        starting_csv=text(raw, "spec", "startingCSV"),
        installed_csv=text(raw, "status", "installedCSV"),
        current_csv=text(raw, "status", "currentCSV"),
        state=text(raw, "status", "state"),
        plan=text(raw, "status", "installPlanRef", "name"),
        plan_generation=number(raw, "status", "installPlanGeneration"),
        last_updated=text(raw, "status", "lastUpdated"),
        spec_changed=max((text(m, "time") for m in managers if field(m, "fieldsV1", "f:spec")), default=""),
        conditions=tuple(objects(raw, "status", "conditions")),
        healthy_catalogs=tuple(key for key, each in health.items() if each.get("healthy")),
        annotations=strings(raw, "metadata", "annotations"),
        managed_by_argo=any(text(each, "manager").startswith("argocd") for each in managers),
        deleting=bool(text(raw, "metadata", "deletionTimestamp")),
        catalog_changed=text(health.get(source), "lastUpdated"),
        managers=_spec_managers(managers),
        generation=number(raw, "metadata", "generation"),
        config=config if isinstance(config := field(raw, "spec", "config"), dict) else None,
        created=text(raw, "metadata", "creationTimestamp"),
        instance=instance(raw),
    )


def instance(raw: Json) -> str:
    """The Argo CD Application that has applied an object, or else the release that its label names."""
    application = text(raw, "metadata", "annotations", "argocd.argoproj.io/tracking-id").partition(":")[0]
    return application or text(raw, "metadata", "labels", "app.kubernetes.io/instance")


def _spec_managers(managers: list[Json]) -> dict[str, str]:
    found = {}
    for each in sorted(managers, key=lambda each: text(each, "time")):
        owned = field(each, "fieldsV1", "f:spec")
        for key in owned if isinstance(owned, dict) else ():
            found[key.removeprefix("f:")] = text(each, "manager")
    return found


def csv(raw: Json) -> Csv:
    labels = strings(raw, "metadata", "labels")
    annotations = strings(raw, "metadata", "annotations")
    properties = annotations.get(names.HIDDEN_PROPERTIES, annotations.get(names.PROPERTIES, ""))
    package, version, release = _identity(properties)
    guard = None
    if names.GUARD_LABEL in labels:
        owner = next(iter(objects(raw, "metadata", "ownerReferences")), None)
        guard = Guard(
            annotations.get(names.GUARD_PIN, ""), annotations.get(names.GUARD_CEILING, ""), text(owner, "uid")
        )
    reason, message = text(raw, "status", "reason"), text(raw, "status", "message")
    requirements = objects(raw, "status", "requirementStatus") if reason == "RequirementsNotMet" else []
    unmet = [each for each in requirements if each.get("status") != "Present"]
    history, modes = objects(raw, "status", "conditions"), objects(raw, "spec", "installModes")
    retried = _failure_being_retried(history)
    return Csv(
        name=text(raw, "metadata", "name"),
        uid=text(raw, "metadata", "uid"),
        resource_version=text(raw, "metadata", "resourceVersion"),
        package=package,
        version=version or text(raw, "spec", "version"),
        replaces=text(raw, "spec", "replaces"),
        phase=text(raw, "status", "phase"),
        reason=reason,
        message=f"{message}: {_describe_requirements(unmet)}" if unmet else message,
        retry_reason=text(retried, "reason"),
        retry_message=text(retried, "message"),
        requires=package_ranges_in(embedded(properties)),
        guard=guard,
        copied=names.COPIED_FROM in labels or reason == "Copied",
        deleting=bool(text(raw, "metadata", "deletionTimestamp")),
        release=release or text(raw, "spec", "release"),
        unfit=_describe_requirements([each for each in unmet if _is_about_the_cluster(each)]),
        created=text(raw, "metadata", "creationTimestamp"),
        deployments=wanted_deployments(raw),
        crds=tuple(text(each, "name") for each in objects(raw, "spec", "customresourcedefinitions", "owned")),
        phase_since=text(raw, "status", "lastTransitionTime"),
        borrows_certificate=_needs_certificate(raw) and not text(raw, "status", "certsLastUpdated"),
        install_modes=frozenset(text(each, "type") for each in modes if each.get("supported")) or None,
        properties=properties,
        hidden=names.HIDDEN_PROPERTIES in annotations,
        namespace=text(raw, "metadata", "namespace"),
        targets=annotations.get(names.TARGETS),
        missing_accounts=tuple(
            text(each, "name")
            for each in unmet
            if (each.get("kind"), each.get("status")) == ("ServiceAccount", "NotPresent")
        ),
        waits_in_vain=bool(unmet) and any(each.get("phase") == "Succeeded" for each in history),
    )


def copied_csv(raw: Json) -> tuple[str, str]:
    """Its name, and the namespace of the original."""
    return text(raw, "metadata", "name"), text(raw, "metadata", "labels", names.COPIED_FROM)


def _needs_certificate(raw: Json) -> bool:
    return bool(
        objects(raw, "spec", "webhookdefinitions") or objects(raw, "spec", "apiservicedefinitions", "owned")
    )


def _is_about_the_cluster(requirement: Json) -> bool:
    """`minKubeVersion` is listed under the CSV's own kind, and a native API has no name."""
    return requirement.get("kind") == "ClusterServiceVersion" or not requirement.get("name")


def _describe_requirements(unmet: list[Json]) -> str:
    def describe(each: Json) -> str:
        subject = " ".join(filter(None, (text(each, "kind"), text(each, "name"))))
        detail = f" ({text(each, 'message')})" if text(each, "message") else ""
        return f"{subject} is {text(each, 'status')}{detail}"

    return ", ".join(map(describe, unmet))


def _failure_being_retried(history: list[Json]) -> Json | None:
    """Its entry. OLM cycles through Failed, Pending, InstallReady and Installing, several times a second."""
    for entry in reversed(history[-4:]):
        reason, message = text(entry, "reason"), text(entry, "message")
        if entry.get("phase") == "Succeeded" or message == "install timeout":  # that one is merely slow
            break
        if reason in ("InstallComponentFailed", "InstallCheckFailed"):
            return entry
    return None


def plan(raw: Json) -> Plan:
    failure = next(
        (each for each in objects(raw, "status", "conditions") if each.get("status") == "False"), None
    )
    annotations = strings(raw, "metadata", "annotations")
    return Plan(
        name=text(raw, "metadata", "name"),
        uid=text(raw, "metadata", "uid"),
        resource_version=text(raw, "metadata", "resourceVersion"),
        generation=number(raw, "spec", "generation"),
        created=text(raw, "metadata", "creationTimestamp"),
        approved=field(raw, "spec", "approved") is True,
        phase=text(raw, "status", "phase"),
        message=text(failure, "message") or text(raw, "status", "message"),
        csvs=_planned_csvs(raw),
        owner_uids=frozenset(text(each, "uid") for each in objects(raw, "metadata", "ownerReferences")),
        approved_by=annotations.get(names.APPROVED_BY, ""),
        approved_for=tuple(filter(None, annotations.get(names.PIN, "").split(","))),
        handed_over_from=tuple(filter(None, annotations.get(names.HANDOVER_FROM, "").split(","))),
    )


def _planned_csvs(raw: Json) -> tuple[PlannedCsv, ...]:
    """Every CSV that the plan names anywhere: one that we overlooked would be approved unjudged."""
    steps = objects(raw, "status", "plan")
    lookups = {text(each, "identifier"): each for each in objects(raw, "status", "bundleLookups")}
    csv_steps = {
        text(step, "resource", "name"): step
        for step in steps
        if text(step, "resource", "kind") == "ClusterServiceVersion"
    }
    dependencies = {
        text(step, "resolving") for step in steps if text(step, "resource", "kind") == "Subscription"
    }
    listed = field(raw, "spec", "clusterServiceVersionNames")
    all_names = {*lookups, *csv_steps, *(map(str, listed) if isinstance(listed, list) else ())}

    planned = []
    for name in sorted(all_names):
        step, lookup = csv_steps.get(name), lookups.get(name)
        if lookup:
            package, version, release = _identity(text(lookup, "properties"))
            replaces = text(lookup, "replaces")
            source = text(lookup, "catalogSourceRef", "name"), text(lookup, "catalogSourceRef", "namespace")
        else:
            manifest = embedded(text(step, "resource", "manifest"))
            inline = csv(manifest if isinstance(manifest, dict) else {})
            package, version, release, replaces = (
                inline.package,
                inline.version,
                inline.release,
                inline.replaces,
            )
            source = text(step, "resource", "sourceName"), text(step, "resource", "sourceNamespace")
        planned.append(
            PlannedCsv(
                name=name,
                package=package,
                version=version,
                replaces=replaces,
                source=source,
                is_new_dependency=name in dependencies,
                created=text(step, "status") in ("Created", "Present"),
                release=release,
                open_step=_open_step(steps, name),
                is_unpacked=step is not None,
                edge_places=edge_places(raw, name),
            )
        )
    return tuple(planned)


def _open_step(steps: list[Json], csv_name: str) -> str:
    for step in steps:
        # NotCreated is an optional object whose kind the cluster lacks.
        if step.get("resolving") == csv_name and step.get("status") not in (
            "Created",
            "Present",
            "NotCreated",
        ):
            return f"{text(step, 'resource', 'kind')} {text(step, 'resource', 'name')}"
    return ""


def group(raw: Json) -> Group:
    targets = field(raw, "spec", "targetNamespaces")
    return Group(
        text(raw, "metadata", "name"),
        text(raw, "spec", "upgradeStrategy").endswith("FailForward"),
        tuple(map(str, targets)) if isinstance(targets, list) else (),
    )


def operator_condition(raw: Json) -> tuple[str, str]:
    """Its CSV's name, and the operator's words if it says Upgradeable=False. An override comes first."""
    stated = (
        *objects(raw, "spec", "overrides"),
        *objects(raw, "spec", "conditions"),
        *objects(raw, "status", "conditions"),
    )
    found = next((each for each in stated if each.get("type") == "Upgradeable"), {})
    words = text(found, "message") or text(found, "reason") or "Upgradeable=False"
    return text(raw, "metadata", "name"), words if found.get("status") == "False" else ""


def catalog(package_manifest: Json) -> Catalog:
    channels = {}
    for channel in objects(package_manifest, "status", "channels"):
        entries = {text(each, "name"): text(each, "version") for each in objects(channel, "entries")}
        head = text(channel, "currentCSV")
        versions = {head: text(channel, "currentCSVDesc", "version"), **entries}
        notices = {
            text(each, "name"): text(each, "deprecation", "message") for each in objects(channel, "entries")
        }
        notices[""] = text(channel, "deprecation", "message")
        deprecations = tuple(sorted((name, notice) for name, notice in notices.items() if notice))
        skip_range = text(channel, "currentCSVDesc", "annotations", "olm.skipRange")
        channels[text(channel, "name")] = Channel(head, versions, bool(entries), deprecations, skip_range)
    status = field(package_manifest, "status")
    return Catalog(
        channels, text(status, "defaultChannel"), deprecation=text(status, "deprecation", "message")
    )

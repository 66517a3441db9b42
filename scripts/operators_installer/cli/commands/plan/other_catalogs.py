"""Names the catalogs that have a package, when the one in the values does not."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from operators_installer.cli.cluster.reader import Reader
from operators_installer.cli.commands.plan.verdict import Verdict
from operators_installer.decision.reasons import Reason
from operators_installer.kube.fields import text
from operators_installer.olm.model import Pin
from operators_installer.olm.resources import PACKAGES

_REASONS = (Reason.PACKAGE_NOT_FOUND.value, Reason.CATALOG_UNAVAILABLE.value)


def with_other_catalogs(verdict: Verdict, pin: Pin, find: Callable[[], Iterable[str]]) -> Verdict:
    """`find` gives NAME or NAMESPACE/NAME, and is called only if there is a need."""
    if verdict.reason not in _REASONS and not any(each.startswith(_REASONS) for each in verdict.warnings):
        return verdict
    others = sorted(set(find()) - {pin.source, f"{pin.source_namespace}/{pin.source}"})
    if not others:
        return verdict
    where = " and in ".join(others)
    hint = f" Package {verdict.name} is in catalog {where}: name that in `source` and `sourceNamespace`."
    return verdict._replace(
        message=verdict.message + (hint if verdict.reason in _REASONS else ""),
        warnings=[each + (hint if each.startswith(_REASONS) else "") for each in verdict.warnings],
    )


def catalogs_in_cluster(reader: Reader, namespace: str, package: str) -> list[str]:
    manifests = reader.if_readable(PACKAGES, namespace, fieldSelector=f"metadata.name={package}") or []
    return [
        f"{text(each, 'status', 'catalogSourceNamespace')}/{text(each, 'status', 'catalogSource')}"
        for each in manifests
        if text(each, "status", "packageName") == package and text(each, "status", "catalogSource")
    ]

"""With any `--catalog`, a changed pin that no catalog covers is refused: a mistyped name would pass it."""

from __future__ import annotations

from collections.abc import Iterator

from operators_installer.cli.catalog.packages import Catalogs
from operators_installer.cli.commands.plan.remarks import Remark
from operators_installer.cli.values.chart_checks import is_foreign, is_pinned
from operators_installer.cli.values.effective import Effective, Key
from operators_installer.cli.values.scalars import as_text
from operators_installer.decision.phases import Notice
from operators_installer.kube.resources import Json

CATALOG_NOT_GIVEN = "CatalogNotGiven"


def uncovered_changes(old: Effective, new: Effective, given: Catalogs) -> Iterator[Remark]:
    """For `--from`, where nothing else can look at a pin."""
    for place, operator in new.operators.items() if given else ():
        before, source = old.operators.get(place), as_text(operator.get("source"))
        is_covered = source in given or (is_foreign(operator) and given.offering(place[1]))
        if not is_covered and (before is None or _is_changed(before, operator)):
            yield not_covered(place, source, given)


def not_covered(place: Key, source: str, given: Catalogs) -> Remark:
    lack = f"its source is {source}" if source else "it has no `source`"
    message = (
        f"No catalog can check this change: {lack}, and --catalog gives only {', '.join(sorted(given))}. "
        f"Correct `source`, or give --catalog {source or 'NAME'}=SOURCE."
    )
    return Remark([place], refusal=Notice(CATALOG_NOT_GIVEN, message))


def _is_changed(old: Json, new: Json) -> bool:
    has_new_pin = is_pinned(new) and not (is_pinned(old) and old.get("csv") == new.get("csv"))
    return has_new_pin or any(as_text(old.get(key)) != as_text(new.get(key)) for key in ("source", "channel"))

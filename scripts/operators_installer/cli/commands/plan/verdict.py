"""What a sync would do to one operator, as `plan` reports it."""

from __future__ import annotations

from typing import NamedTuple

from operators_installer.cli.cluster.findings import command_to_delete_csv
from operators_installer.cli.dry_run.routes import Route


class Verdict(NamedTuple):
    namespace: str
    name: str
    action: str  # nothing, install, upgrade, downgrade, update, remove or refused
    installed: str
    target: str
    reason: str  # of a refusal, as is the message
    message: str
    changes: list[str]
    unknown: list[str]
    warnings: list[str]
    route: Route | None = None  # with a catalog, if anything is installed on the way
    kind: str = ""  # of what is no operator: Namespace, OperatorGroup, CatalogSource or Release


def removal(namespace: str, name: str, installed: str, is_foreign: bool = False) -> Verdict:
    """For an operator that the values no longer list."""
    if is_foreign:
        change, fate = (
            "stop verifying the pin",
            "Its Subscription keeps the pin and any guard: see docs/guides/child-operators.md#letting-go.",
        )
    else:
        change = "delete the Subscription"
        fate = (
            f"{installed or 'The operator'} keeps running, with no Subscription and no upgrades. "
            f"To remove it too, run: {command_to_delete_csv(installed or 'NAME', namespace)}"
        )
    return Verdict(namespace, name, "remove", installed, "", "", "", [change], [], [fate])


def letting_go(namespace: str, name: str, installed: str) -> Verdict:
    """The same, where an annotation keeps the Subscription."""
    change = "let go of the Subscription, which stays"
    return Verdict(namespace, name, "remove", installed, "", "", "", [change], [], [])


def exit_code(verdicts: list[Verdict]) -> int:
    actions = {each.action for each in verdicts}
    return 1 if "refused" in actions else 2 if actions - {"nothing"} else 0

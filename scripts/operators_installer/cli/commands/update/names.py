"""The operators that a command names: by package, as NAMESPACE/PACKAGE, or by their key in `operators`."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Sequence
from difflib import get_close_matches

from operators_installer.cli.errors import CliError
from operators_installer.cli.repository.clusters import Cluster, combined
from operators_installer.cli.values.chart import WantedSubscription


def named(operators: Iterable[WantedSubscription], names: Collection[str]) -> list[WantedSubscription]:
    """No name at all means everyone."""
    return [
        each
        for each in operators
        if not names
        or any(spelling in names for spelling in (each.name, f"{each.namespace}/{each.name}", each.entry))
    ]


def check_names(clusters: Sequence[Cluster], names: Iterable[str], warn: Callable[[str], None]) -> None:
    """Each must be in one of the clusters."""
    rendered = combined([each.rendered for each in clusters])
    for name in names:
        found = named(rendered.subscriptions, [name])
        if not found and named(rendered.absent, [name]):
            warn(f"{name} is absent, so it has no pin to raise.")
        elif not found:
            known = list(dict.fromkeys(each.name for each in rendered.subscriptions))
            nearest = get_close_matches(name, known, n=1)
            fix = (
                f"Did you mean {nearest[0]}?" if nearest else f"They have: {', '.join(known[:20]) or 'none'}."
            )
            raise CliError(f"the values have no operator {name}. {fix}")
        elif not any(each.is_pinned for each in found):
            warn(f"{name} is Automatic, so it has no pin to raise.")

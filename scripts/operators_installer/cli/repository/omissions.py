"""What a command leaves out, so that a bad release or cluster hides neither itself nor the others."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from operators_installer.cli import markdown
from operators_installer.cli.errors import CliError
from operators_installer.cli.repository.clusters import Cluster
from operators_installer.cli.terminal import one_line, report_error, warn
from operators_installer.kube.resources import Json


class Omission(NamedTuple):
    cluster: str  # empty unless the configuration names it
    file: str
    reason: str
    failed: bool  # it is an error. Otherwise the files just cannot tell.

    def __str__(self) -> str:
        file = "" if self.file in self.reason else self.file
        return ": ".join(filter(None, (self.cluster, file, self.reason)))


class Omissions:
    def __init__(self, clusters: Iterable[Cluster]) -> None:
        """Starts with their releases that are not usable."""
        self.found = [
            Omission(
                cluster.name if cluster.is_named else "",
                each.file,
                one_line(each.error or each.skipped),
                bool(each.error),
            )
            for cluster in clusters
            for each in cluster.releases
            if not (each.is_usable or each.is_doubtful)
        ]

    @property
    def has_errors(self) -> bool:
        return any(each.failed for each in self.found)

    @contextmanager
    def on_error_in(self, cluster: Cluster) -> Iterator[None]:
        """The one release of -f has no others to go on with."""
        try:
            yield
        except CliError as error:
            if not cluster.name:
                raise
            self.found.append(Omission(cluster.name, "", one_line(str(error)), True))

    def require_a_release(self, clusters: Iterable[Cluster]) -> None:
        """For a command whose empty answer would be taken for a good one."""
        if not (self.has_errors or any(each.usable for each in clusters)):
            self.report()
            raise CliError("every release is skipped, so there is nothing to go by.")

    def report(self) -> None:
        """An error that several clusters have is told once."""
        clusters: dict[Omission, list[str]] = {}
        for each in self.found:
            clusters.setdefault(each._replace(cluster=""), []).append(each.cluster)
        for omission, names in clusters.items():
            line = str(omission._replace(cluster=", ".join(filter(None, dict.fromkeys(names)))))
            if omission.failed:
                report_error(line)
            else:
                warn(f"skipped {line}")

    def as_json(self) -> list[Json]:
        return [
            {**each._asdict(), "cluster": each.cluster or None, "file": each.file or None}
            for each in self.found
        ]

    def as_markdown(self) -> list[str]:
        lines = (f"{'error' if each.failed else 'skipped'}: {each}" for each in self.found)
        return markdown.section("Not looked at", markdown.bullets(lines))

"""The Jobs' arguments, as templates/_arguments.tpl renders them. They are private to one version."""

from __future__ import annotations

from argparse import ArgumentParser
from typing import NamedTuple, NoReturn

from operators_installer import __version__
from operators_installer.job.pins import BadArguments, PinEntry, parse_pins


class Arguments(NamedTuple):
    command: str
    pins: list[PinEntry]  # all of the release's operators in the namespaces that the Job serves
    transport: str
    chart_version: str
    job_namespace: str
    release: str
    run: str
    runs: str
    runs_namespace: str
    mark_synced: bool
    cron_job: str
    sync_job: list[str]

    @property
    def served(self) -> list[PinEntry]:
        return [each for each in self.pins if each.is_served]


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise BadArguments(message)


def parse_arguments(argv: list[str]) -> Arguments:
    """Raises BadArguments."""
    _check_chart_version(argv)
    arguments = Arguments(**vars(_parser().parse_args(argv)))
    if not arguments.served:
        raise BadArguments("--pins has no operator for this Job: give at least one")
    labels = set()
    for each in arguments.pins:
        if each.label in labels:
            raise BadArguments(f"--pins has {each.label} twice: remove one")
        labels.add(each.label)
    if arguments.command == "uninstall":
        if not arguments.release or len(arguments.pins) > 1:
            raise BadArguments("uninstall needs --release, and one operator in --pins")
    elif not (arguments.run and arguments.runs):
        raise BadArguments(f"{arguments.command} needs --run and --runs")
    return arguments


def _check_chart_version(argv: list[str]) -> None:
    """Before parsing, as another version's arguments may differ. Every chart names the transport this way."""
    given = dict(each.split("=", 1) for each in argv if "=" in each)
    version = given.get("--chart-version")
    if given.get("--transport") == "client" and version != __version__:
        raise BadArguments(
            f"this image has version {__version__}, and the chart {version or 'an older one'}: "
            "set installPlanApproverAndVerifyJobsImage to an image of the chart's version, "
            "or codeFromImage to false"
        )


def _parser() -> ArgumentParser:
    parser = _Parser(
        prog="python3 -m operators_installer",
        description="The Jobs of operators-installer. Only the chart of the same version may call them.",
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("command", choices=("approve", "verify", "check", "unmark", "uninstall", "remove"))
    add("--pins", action="extend", type=parse_pins, required=True, help="one namespace's operators, as JSON")
    add("--transport", choices=("stdlib", "client"), default="stdlib", help="client with codeFromImage")
    add("--chart-version", default="", help="with codeFromImage")
    add("--job-namespace", default="", help="where this Job is, if not with its operators")
    add("--release", default="", help="the Job's release, as NAMESPACE/NAME")
    add("--run", default="", help="the hash that the chart has put on the Job's Subscriptions")
    add("--runs", default="", help="the ConfigMap that must list --run")
    add("--runs-namespace", default="", help="where that is, if not with each operator")
    add("--mark-synced", action="store_true", help="tell a scheduled check that the sync has ended")
    add("--cron-job", default="", help="a check's own CronJob, if it has one")
    add("--sync-job", action="append", default=[], help="a Job that shows a check that a sync is at work")
    return parser

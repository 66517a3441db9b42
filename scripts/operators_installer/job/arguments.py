"""The Jobs' command line, as the chart renders it."""

from __future__ import annotations

import json
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from functools import partial

from operators_installer.decision.durations import parse_duration
from operators_installer.olm import names
from operators_installer.olm.model import Pin
from operators_installer.olm.versions import parse_version


def parse_arguments(argv: list[str]) -> Namespace:
    """Exits with 2 on bad arguments."""
    parser = ArgumentParser(
        prog="python3 -m operators_installer", description="The Jobs of operators-installer."
    )
    commands = parser.add_subparsers(dest="command", required=True)
    has_pins = any(each.partition("=")[0] == "--pins" for each in argv)
    for name, purpose in (
        ("approve", "approve the InstallPlans that lead to the pins"),
        ("verify", "wait until the pinned CSVs run"),
        ("check", "look once for drift, and report it"),
        ("unmark", "take a check's drift marks off"),
        ("uninstall", "delete the Subscription and its CSV"),
    ):
        command = commands.add_parser(name, help=purpose, description=purpose, allow_abbrev=False)
        command.add_argument("--transport", choices=("stdlib", "client"), default="stdlib")
        command.add_argument(
            "--job-namespace", type=_name, help="where this Job is, if not with its operator"
        )
        for flag in "--release", "--release-namespace":
            command.add_argument(flag, default="", required=name == "uninstall", help="of the Job's release")
        if name == "uninstall":
            _add_subscription(command)
            command.add_argument("--csv", default="", help="the pin, if it has one")
            continue
        command.add_argument("--runs", default="", metavar="NAME", help="the ConfigMap that must list --run")
        command.add_argument("--runs-namespace", type=_name, help="where that is, if not with each operator")
        if name == "check":
            command.add_argument(
                "--cron-job", default="", metavar="NAME", help="the check's own, if it has one"
            )
            command.add_argument(
                "--sync-job",
                action="append",
                default=[],
                metavar="NAME",
                help="a Job that shows a sync at work",
            )
        elif name != "unmark":
            command.add_argument(
                "--mark-synced", action="store_true", help="tell a scheduled check of the end"
            )
        command.add_argument(
            "--pins",
            action="extend",
            type=partial(_operators, _entry_parser()) if has_pins else str,
            metavar="JSON",
            help="in place of the flags below: a list of objects, whose keys are those flags",
        )
        if not has_pins:
            _add_operator(command, needs_csv=True)
    arguments = parser.parse_args(argv)
    if problem := _contradiction(operators_from(arguments)) if "pins" in arguments else "":
        parser.error(problem)
    return arguments


def operators_from(arguments: Namespace) -> list[Namespace]:
    """Each operator's flags, in either form."""
    return [arguments] if arguments.pins is None else list(arguments.pins)


def is_served(operator: Namespace) -> bool:
    """The release's other operators are there only so that plans are judged by their values too."""
    if getattr(operator, "automatic", False):
        return operator.approves is not None
    return not getattr(operator, "other_job", False)


def pin_from(arguments: Namespace) -> Pin:
    return Pin(
        subscription=arguments.subscription,
        csv=arguments.csv or "",
        version=arguments.version or "",
        hops=arguments.intermediate_upgrades,
        allow_upgrades_of=tuple(arguments.allow_upgrades_of),
        hold=arguments.hold_at_pin,
        self_repair=not arguments.no_self_repair,
        allow_downgrade=arguments.allow_downgrade,
        allow_reinstall=arguments.allow_reinstall,
        manual=not getattr(arguments, "automatic", False),
        channel=arguments.channel,
        source=arguments.source,
        source_namespace=arguments.source_namespace,
        foreign=arguments.foreign,
        catch_up=getattr(arguments, "approves", None) == names.UPGRADES,
        config=arguments.config,
    )


def _contradiction(operators: list[Namespace]) -> str:
    seen = set()
    for each in operators:
        name, pin = f"{each.namespace}/{each.subscription}", pin_from(each)
        if name in seen:
            return f"--pins has {name} twice: remove one"
        if pin.manual and not pin.csv:
            return f"--pins has no csv for {name}: give its pin"
        if pin.allow_reinstall and not pin.hold:
            return f"allow-reinstall needs hold-at-pin: give that too for {name}"
        seen.add(name)
    return "" if any(map(is_served, operators)) else "--pins has no operator for this Job: give at least one"


def _entry_parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog="an entry of --pins", usage="a JSON object", allow_abbrev=False, add_help=False
    )
    _add_operator(parser, needs_csv=False)
    parser.add_argument("--other-job", action="store_true")
    parser.add_argument("--automatic", action="store_true")
    parser.add_argument("--approves", choices=(names.FIRST_INSTALL, names.UPGRADES))
    return parser


def _operators(entry_parser: ArgumentParser, document: str) -> list[Namespace]:
    try:
        entries = json.loads(document)
    except ValueError as error:
        raise ArgumentTypeError(f"is not JSON: {error}") from error
    if not isinstance(entries, list) or not all(isinstance(each, dict) for each in entries):
        raise ArgumentTypeError("must be a list of objects")
    return [entry_parser.parse_args(_as_flags(each)) for each in entries]


def _as_flags(entry: dict[str, object]) -> list[str]:
    flags = []
    for key, value in entry.items():
        if value is True:
            flags.append(f"--{key}")
        elif value is not False and value is not None:
            flags += (f"--{key}={each}" for each in (value if isinstance(value, list) else [value]))
    return flags


def _add_subscription(command: ArgumentParser) -> None:
    command.add_argument("--namespace", required=True, type=_name)
    command.add_argument("--subscription", required=True, type=_name)


def _add_operator(command: ArgumentParser, needs_csv: bool) -> None:
    _add_subscription(command)
    add = command.add_argument
    add("--csv", required=needs_csv, type=_name, help="the pin")
    add("--foreign", action="store_true", help="somebody else creates it, and --subscription is its package")
    for field in "channel", "source", "source-namespace":
        add(f"--{field}", help="what the Subscription must have")
    add("--config", type=_digests, metavar="KEY=DIGEST,...", help="what its config must be")
    add("--version", type=_version, help="the pin's version, for when the catalog does not give it")
    add("--intermediate-upgrades", action="store_true", help="pass through the versions before the pin")
    add(
        "--allow-upgrades-of",
        action="append",
        default=[],
        metavar="PACKAGE",
        help="a neighbour that may move, or *",
    )
    add("--hold-at-pin", action="store_true", help="keep a guard CSV")
    add("--no-self-repair", action="store_true")
    add("--allow-downgrade", action="store_true")
    add("--allow-reinstall", action="store_true")
    add("--run", default="", help="the hash that the chart put on the Subscription")
    add("--wait-loop", action="store_true", help="make all attempts in this pod")
    add(
        "--retries", type=_count, help="attempts with --wait-loop (10); else retries (the Job's backoffLimit)"
    )
    add("--deadline", type=_duration, help="seconds, or such as 1h30m; 0 for no limit")
    add(
        "--attempt-seconds",
        type=_duration,
        default=10,
        help="without --wait-loop: the wait while nothing happens",
    )
    add("--step-seconds", type=_count, default=225, help="without --wait-loop: the wait while OLM installs")


def _name(text: str) -> str:
    if not text.strip():
        raise ArgumentTypeError("must not be empty")
    return text


def _digests(text: str) -> tuple[tuple[str, str], ...]:
    pairs = (each.partition("=") for each in text.split(",") if each)
    return tuple((key, digest) for key, _, digest in pairs)


def _count(text: str) -> int:
    if not (text.isascii() and text.isdecimal()):
        raise ArgumentTypeError(f"{text!r} is not a whole number of 0 or more")
    return int(text)


def _duration(text: str) -> int:
    try:
        return parse_duration(text)
    except ValueError as error:
        raise ArgumentTypeError(str(error)) from error


def _version(text: str) -> str:
    if parse_version(text) is None:
        raise ArgumentTypeError(f"{text!r} is not a semantic version, such as 1.13.0")
    return text

"""The commands, their options and their help."""

from __future__ import annotations

import re
from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError, Namespace, RawDescriptionHelpFormatter
from typing import NoReturn

from operators_installer import __version__
from operators_installer.cli.errors import CliError
from operators_installer.olm.names import PRODUCT


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        # argparse would exit with 2, which `plan` uses for "there are changes".
        raise CliError(f"{message}. See `{self.prog} --help`.")


class _Commands:
    """The command NAME is run by NAME_command.py."""

    def __init__(self, parser: ArgumentParser) -> None:
        self._parsers = parser.add_subparsers(dest="command", required=True)
        self.first_examples: list[str] = []

    def add(self, name: str, purpose: str, *examples: str, more: str = "") -> ArgumentParser:
        command = self._parsers.add_parser(
            name,
            help=purpose,
            description=f"{purpose[0].upper()}{purpose[1:]}.\n{more}",
            epilog=_examples(*examples),
            formatter_class=RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )
        _add_cluster_options(command)
        self._parsers.metavar = "{" + ",".join(self._parsers.choices) + "}"
        self.first_examples.append(examples[0])
        return command


def parse_arguments(argv: list[str] | None) -> Namespace:
    parser = _Parser(
        prog=PRODUCT,
        description="Shows, raises and checks the pins of OLM operators. It only reads the cluster.",
        formatter_class=RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"{PRODUCT} {__version__}")
    _add_cluster_options(parser)
    commands = _Commands(parser)
    for add_command in _add_status, _add_versions, _add_update, _add_plan, _add_mirror, _add_export:
        add_command(commands)
    parser.epilog = _examples(*commands.first_examples)
    return parser.parse_args(argv, Namespace(kubeconfig=None, context=None, namespace=None))


def _add_status(commands: _Commands) -> None:
    command = commands.add(
        "status",
        "show each Subscription's pin, installed and newest version, and state",
        "status -n cert-manager",
        "status -A -o json",
        "status -A --check",
    )
    command.add_argument(
        "--check",
        action="store_true",
        help="exit with 1 on drift, on what is not Ready, or if OLM cannot resolve",
    )
    _add_all_namespaces(command)
    _add_output(command, "json", "prometheus")


def _add_plan(commands: _Commands) -> None:
    command = commands.add(
        "plan",
        "say what a sync of values files would do to each operator",
        "plan -f values.yaml -f production.yaml -n operators",
        "plan -f umbrella/values.yaml --values-key operators-installer -o json",
        "plan -f values.yaml --from old.yaml --catalog redhat-operators=./catalog",
        more="Exits with 0 for no change, 2 for changes, and 1 for a refusal or an error.",
    )
    _add_values_options(command)
    _add_from(command)
    _add_catalog(command)
    command.add_argument(
        "--release",
        metavar="NAME",
        help="the release that the values are for; default: the one that has these Subscriptions",
    )
    command.add_argument(
        "--allow-namespace-deletion",
        action="store_true",
        help="do not refuse a sync that deletes a Namespace, with all that is in it",
    )
    _add_output(command, "json")


def _add_export(commands: _Commands) -> None:
    command = commands.add(
        "export",
        "print a values file that pins what is installed now",
        "export -n cert-manager > values.yaml",
        "export -A --pin-automatic > values.yaml",
    )
    command.add_argument("--pin-automatic", action="store_true", help="make Automatic Subscriptions Manual")
    command.add_argument("--release", metavar="NAME", help="export this release of the chart, and no more")
    _add_all_namespaces(command)


def _add_versions(commands: _Commands) -> None:
    command = commands.add(
        "versions",
        "list a package's channels and CSVs, and which of them can be reached",
        "versions cert-manager -n cert-manager",
        "versions cert-manager --catalog community=./catalog --from values.yaml",
    )
    command.add_argument("package", metavar="PACKAGE")
    _add_catalog(command)
    installed = command.add_mutually_exclusive_group()
    installed.add_argument("--installed", metavar="CSV", help="take this CSV for what is installed")
    installed.add_argument(
        "--from",
        dest="old_values",
        action="append",
        metavar="FILE",
        help="take the pin of these values for what is installed; repeatable",
    )
    _add_reading_options(command)
    _add_output(command, "json")


def _add_update(commands: _Commands) -> None:
    command = commands.add(
        "update",
        "raise the pins in values files to the newest versions that one sync can reach",
        "update -f values.yaml --catalog community=./catalog",
        "update -f values.yaml --catalog community=./catalog --level minor --dry-run cert-manager",
    )
    add = command.add_argument
    add("names", nargs="*", metavar="NAME", help="raise only these packages, and what they require")
    _add_values_options(command)
    _add_catalog(command, required=True)
    add(
        "--level",
        choices=("patch", "minor", "major"),
        default="patch",
        help="the highest part of a version that may change; default: patch",
    )
    add("--dry-run", action="store_true", help="change no file")
    _add_output(command, "json", "markdown")


def _add_mirror(commands: _Commands) -> None:
    command = commands.add(
        "mirror",
        "print an ImageSetConfiguration for oc-mirror v2, with all that the values need",
        "mirror -f values.yaml --from old.yaml --catalog community=example.com/index:v1 > images.yaml",
    )
    _add_values_options(command)
    _add_from(command)
    _add_catalog(command, required=True)
    command.add_argument(
        "--catalog-image",
        action="append",
        metavar="NAME=IMAGE",
        help="the image to mirror, where --catalog NAME is a folder or a file; repeatable",
    )


def _add_values_options(command: ArgumentParser) -> None:
    add = command.add_argument
    add(
        "-f",
        "--values",
        action="append",
        required=True,
        metavar="FILE",
        help="a values file, or - for standard input; later ones win, as in Helm",
    )
    _add_reading_options(command)


def _add_reading_options(command: ArgumentParser) -> None:
    add = command.add_argument
    add("--values-key", metavar="KEY", help="this chart's key in a parent's values: a, or a.b")
    add(
        "--helm-version",
        type=int,
        choices=(3, 4),
        help="for a file of several YAML documents: 3 reads the first, 4 (the default) merges them",
    )


def _add_from(command: ArgumentParser) -> None:
    command.add_argument(
        "--from",
        dest="old_values",
        action="append",
        metavar="FILE",
        help="take these values for what is installed, and read no cluster; repeatable, like -f",
    )


def _add_catalog(command: ArgumentParser, required: bool = False) -> None:
    command.add_argument(
        "--catalog",
        action="append",
        required=required,
        metavar="NAME=SOURCE",
        help="the content of the CatalogSource NAME: a folder or a file of a file-based catalog, "
        "or an image if opm is on the path; repeatable",
    )


def _add_all_namespaces(command: ArgumentParser) -> None:
    command.add_argument("-A", "--all-namespaces", action="store_true", help="read every namespace")


def _add_output(command: ArgumentParser, *formats: str) -> None:
    command.add_argument("-o", "--output", choices=("table", *formats), default="table", help="the format")


def _add_cluster_options(parser: ArgumentParser) -> None:
    """They may stand before or after the command, so neither place has a default."""
    add = parser.add_argument
    add("--kubeconfig", default=SUPPRESS, metavar="FILE", help="default: $KUBECONFIG, or ~/.kube/config")
    add("--context", default=SUPPRESS, metavar="NAME", help="default: the kubeconfig's current context")
    add(
        "-n",
        "--namespace",
        default=SUPPRESS,
        type=_namespace,
        metavar="NAME",
        help="with values, the release's namespace; default: the context's",
    )


def _namespace(text: str) -> str:
    if not re.fullmatch(r"[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?", text):
        raise ArgumentTypeError(f"{text!r} is no namespace: use up to 63 of a-z, 0-9 and -")
    return text


def _examples(*examples: str) -> str:
    return "examples:\n" + "\n".join(f"  {PRODUCT} {each}" for each in examples)

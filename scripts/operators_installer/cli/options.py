"""The parser, and the options that several commands have."""

from __future__ import annotations

import re
from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError, Namespace, RawDescriptionHelpFormatter
from collections.abc import Callable, Iterable
from typing import NoReturn

from operators_installer import __version__
from operators_installer.cli.errors import CliError
from operators_installer.olm.names import PRODUCT


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        # argparse would exit with 2, which `plan` uses for "there are changes".
        raise CliError(f"{message}. See `{self.prog} --help`.")


class Commands:
    """Gives each command the same form of help."""

    def __init__(self, parser: ArgumentParser) -> None:
        self.parser = parser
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


def parse_arguments(argv: list[str] | None, adders: Iterable[Callable[[Commands], None]]) -> Namespace:
    parser = _Parser(
        prog=PRODUCT,
        description="Shows, raises and checks the pins of OLM operators. It only reads the cluster.",
        formatter_class=RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"{PRODUCT} {__version__}")
    _add_cluster_options(parser)
    commands = Commands(parser)
    for add_command in adders:
        add_command(commands)
    parser.epilog = _examples(*commands.first_examples)
    return parser.parse_args(argv, Namespace(kubeconfig=None, context=None, namespace=None))


def add_values_options(command: ArgumentParser) -> None:
    add = command.add_argument
    add(
        "-f",
        "--values",
        action="append",
        metavar="FILE",
        help="a values file, an Application, a HelmRelease or a kustomization, or - for standard input; "
        "later ones win, as in Helm; default: the repository around this folder",
    )
    add(
        "--cluster",
        action="append",
        metavar="NAME",
        help="a cluster of operators-installer.yaml, or else a release; repeatable; default: all",
    )
    add_reading_options(command)


def add_reading_options(command: ArgumentParser) -> None:
    command.add_argument("--values-key", metavar="KEY", help="this chart's key in the files: a, or a.b")
    add_helm_version(command)


def add_helm_version(command: ArgumentParser) -> None:
    command.add_argument(
        "--helm-version",
        type=int,
        choices=(3, 4),
        help="for a file of several YAML documents: 3 reads the first, 4 (the default) merges them",
    )


def add_from(command: ArgumentParser) -> None:
    add = command.add_mutually_exclusive_group().add_argument
    add(
        "--from",
        dest="old_values",
        action="append",
        metavar="FILE",
        help="take these values for what is installed, and read no cluster; repeatable, like -f",
    )
    add("--from-ref", metavar="REF", help="the same, with the values of this Git branch or commit")


def add_catalog(command: ArgumentParser, openshift_flag: str = "--openshift") -> None:
    command.add_argument(
        "--catalog",
        action="append",
        metavar="NAME=SOURCE",
        help="the content of the CatalogSource NAME: an index image, or a folder or a file of a file-based "
        "catalog; repeatable; `auto` finds each source's image",
    )
    command.add_argument(
        openshift_flag,
        dest="openshift",
        type=_openshift,
        metavar="X.Y",
        help="the version of OpenShift that runs now, for {openshift} in a SOURCE and for `auto`",
    )
    command.set_defaults(openshift_flag=openshift_flag)


def add_next_openshift(command: ArgumentParser, meaning: str, required: bool = False) -> None:
    """Such a command calls the present version --from-openshift."""
    add_catalog(command, "--from-openshift")
    command.add_argument(
        "--openshift", dest="next_openshift", type=_openshift, required=required, metavar="X.Y", help=meaning
    )


def add_all_namespaces(command: ArgumentParser) -> None:
    command.add_argument("-A", "--all-namespaces", action="store_true", help="read every namespace")


def add_output(command: ArgumentParser, *formats: str) -> None:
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


def _openshift(text: str) -> str:
    found = re.fullmatch(r"v?([0-9]{1,2}\.[0-9]{1,3})(\.[0-9]+)?", text)
    if not found:
        raise ArgumentTypeError(f"{text!r} is no version of OpenShift: write it like 4.18")
    return found[1]


def _examples(*examples: str) -> str:
    return "examples:\n" + "\n".join(f"  {PRODUCT} {each}" for each in examples)

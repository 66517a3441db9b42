"""The options and the help of `status`."""

from operators_installer.cli import options


def add_to(commands: options.Commands) -> None:
    command = commands.add(
        "status",
        "show each Subscription's pin, installed and newest version, and state",
        "status -n cert-manager",
        "status -A -o json",
        "status -A --check",
        "status --cluster dev --cluster prod",
    )
    command.add_argument(
        "--check",
        action="store_true",
        help="exit with 1 on drift, on what is not Ready, or if OLM cannot resolve",
    )
    command.add_argument(
        "--cluster",
        action="append",
        nargs="?",
        metavar="NAME",
        help="read this cluster of operators-installer.yaml, or with no NAME each of them; repeatable",
    )
    options.add_all_namespaces(command)
    options.add_output(command, "json", "prometheus")

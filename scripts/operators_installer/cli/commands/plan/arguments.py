"""The options and the help of `plan`."""

from operators_installer.cli import options


def add_to(commands: options.Commands) -> None:
    command = commands.add(
        "plan",
        "say what a sync would do to each operator",
        "plan --from-ref main -o markdown",
        "plan -f values.yaml -f production.yaml -n operators",
        "plan -f umbrella/values.yaml --values-key operators-installer -o json",
        "plan -f values.yaml --from old.yaml --catalog redhat-operators=./catalog",
        more="Exits with 0 for no change, 2 for changes, and 1 for a refusal or an error.",
    )
    options.add_values_options(command)
    options.add_from(command)
    options.add_catalog(command)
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
    command.add_argument(
        "--strict",
        action="store_true",
        help="fail on a warning, and on a changed pin whose route is not known",
    )
    options.add_output(command, "json", "markdown")

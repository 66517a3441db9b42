"""The options and the help of `readiness`."""

from operators_installer.cli import options


def add_to(commands: options.Commands) -> None:
    command = commands.add(
        "readiness",
        "say whether each pin works on a later OpenShift, and else the smallest that does",
        "readiness --openshift 4.20",
        "readiness -f values.yaml --catalog auto --from-openshift 4.18 --openshift 4.20",
        more="Exits with 0 if all are fine, 2 if pins must be raised, and 1 if one is blocked or unknown.",
    )
    options.add_values_options(command)
    options.add_next_openshift(command, "the version of OpenShift to go to", required=True)
    options.add_output(command, "json", "markdown")

"""The options and the help of `pins`."""

from operators_installer.cli import options


def add_to(commands: options.Commands) -> None:
    command = commands.add(
        "pins",
        "show the pins of every release in the repository, side by side",
        "pins",
        "pins --catalog auto --openshift 4.18 -o markdown",
        more="With catalogs, it also shows the newest version that one sync can reach.",
    )
    options.add_values_options(command)
    options.add_catalog(command)
    options.add_output(command, "json", "markdown")

"""The options and the help of `completion`."""

from operators_installer.cli import options


def add_to(commands: options.Commands) -> None:
    command = commands.add(
        "completion",
        "print a script that completes commands and options in your shell",
        "completion bash > ~/.local/share/bash-completion/completions/operators-installer",
    )
    command.add_argument("shell", choices=("bash", "zsh", "tcsh"))
    command.set_defaults(parser=commands.parser)

"""The command `ask`."""

from idiomary.cli.options import Commands


def register(commands: Commands) -> None:
    pass

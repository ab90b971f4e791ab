"""The command `mcp`."""

from argparse import Namespace

from idiomary.cli.options import FOUND, Commands, add_command, open_engine
from idiomary.errors import needs_extra


def register(commands: Commands) -> None:
    add_command(commands, "mcp", mcp)


def mcp(options: Namespace) -> int:
    """Serve examples to a coding assistant: MCP over standard input and output."""
    with needs_extra("portal"):
        from idiomary_portal.tools import mcp_server

    engine = open_engine(options)
    mcp_server(lambda _: engine).run()
    return FOUND

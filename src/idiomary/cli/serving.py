"""The command `serve`. Services are found, and their flags read, only once it runs."""

import os
import signal
from argparse import REMAINDER, Namespace
from types import ModuleType

from idiomary.cli.options import FOUND, Commands
from idiomary.errors import InvalidRequest


def register(commands: Commands) -> None:
    # No argument can start with this prefix, so flags reach the service like any other word.
    parser = commands.add_parser("serve", help=serve.__doc__, add_help=False, prefix_chars="\0")
    parser.add_argument("arguments", nargs=REMAINDER)
    parser.set_defaults(run=serve)


def serve(options: Namespace) -> int:
    """Serve an index over gRPC: all in one process, or as one SERVICE of a cluster."""
    # A container's first process is never sent a signal that it has no handler for. Until `Process` is
    # ready to drain there is nothing to finish, and an exception could be lost in a library's callback.
    signal.signal(signal.SIGTERM, lambda *_: os._exit(FOUND))
    from idiomary.serving.heap import use_one_heap

    use_one_heap()
    from idiomary.serving.process import Process

    name, settings, services = read_settings(options.arguments)
    Process(name, settings).run(service.start for service in services)
    return FOUND


def read_settings(arguments: list[str]) -> tuple[str, Namespace, list[ModuleType]]:
    """From the words after `serve`: the process's name, its settings and the services that it runs."""
    from importlib.metadata import entry_points

    from idiomary.serving.flags import add_process_flags
    from idiomary.serving.settings import Settings, address, variable

    known = entry_points(group="idiomary.services")
    choices = ", ".join(sorted(known.names))
    if arguments and not arguments[0].startswith("-"):
        name, *arguments = arguments
        if name not in known.names:
            raise InvalidRequest(f"there is no service {name!r}; choose from {choices}")
        services = [known[name].load()]
        parser = Settings(f"idiomary serve {name}", services[0].__doc__.partition("\n")[0])
    else:
        wants_portal = os.environ.get(variable("--http")) or any(
            argument.partition("=")[0] == "--http" for argument in arguments
        )
        name = "all"
        names = ["indexer", "searcher", "portal"] if wants_portal else ["indexer", "searcher"]
        services = [known[each].load() for each in names]
        parser = Settings(
            "idiomary serve", f"{serve.__doc__} `idiomary serve SERVICE` runs one of: {choices}."
        )
        parser.add_argument("--http", type=address, metavar="HOST:PORT", help="also serve the portal, here")
    add_process_flags(parser)
    for service in services:
        service.configure(parser)
    return name, parser.read(arguments), services

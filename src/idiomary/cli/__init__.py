"""The `idiomary` command. It exits with 0 for results, 1 for none and 2 for an error."""

import argparse
import os
import sys
import traceback
from collections.abc import Sequence
from typing import NoReturn

from idiomary import __version__
from idiomary.cli import asking, exploring, indexing, modelling, searching, serving
from idiomary.cli.options import FAILED
from idiomary.cli.terminal import complain
from idiomary.errors import IdiomaryError

_INTERRUPTED = 130
_PIPE_CLOSED = 141


def main(arguments: Sequence[str] | None = None) -> int:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads would spin beside the real work
    os.environ.setdefault("GRPC_VERBOSITY", "ERROR")  # or it notes each closed connection on standard error
    arguments = sys.argv[1:] if arguments is None else arguments
    try:
        options = _parser(arguments).parse_args(arguments)
        status = int(options.run(options))
        sys.stdout.flush()
        return status
    except IdiomaryError as error:
        complain(str(error))
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _PIPE_CLOSED
    except Exception:  # Python's own status would be 1, which here means "nothing found"
        complain(traceback.format_exc())
    return FAILED


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        """Arguments may hold credentials, so they are not echoed as they came."""
        self.print_usage(sys.stderr)
        complain(message)
        self.exit(FAILED)


def _parser(arguments: Sequence[str]) -> argparse.ArgumentParser:
    parser = _Parser(
        prog="idiomary", description="See how an API is really used in your organisation's code."
    )
    parser.add_argument("--version", action="version", version=f"idiomary {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for group in (searching, asking, exploring, indexing, modelling, serving):
        group.register(commands)
    if not arguments or arguments[0] not in commands.choices:  # looking for other packages' commands is slow
        from importlib.metadata import entry_points

        for entry in entry_points(group="idiomary.commands"):
            try:
                entry.load().register(commands)
            except ImportError as error:
                complain(f"the command {entry.name} cannot be loaded: {error}")
    return parser

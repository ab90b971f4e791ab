"""The `idiomary` command. It exits with 0 for results, 1 for none and 2 for an error."""

import argparse
import atexit
import gc
import logging
import os
import sys
from collections.abc import Sequence
from io import TextIOWrapper
from typing import NoReturn

from idiomary import __version__
from idiomary.cli import asking, exploring, indexing, modelling, reviewing, searching, serving, showing
from idiomary.cli.options import FAILED
from idiomary.cli.terminal import Notices, complain
from idiomary.errors import IdiomaryError

_INTERRUPTED = 130
_PIPE_CLOSED = 141
_BRIEF = {"search", "uses", "show", "ask", "context", "like", "mine", "status", "index"}


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command. With no `arguments` it is the process's own, and the process is set up for it."""
    if arguments is not None:
        return _run(arguments)
    # OpenBLAS's idle threads would otherwise spin beside the real work.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # gRPC would otherwise report each closed connection on standard error.
    os.environ.setdefault("GRPC_VERBOSITY", "ERROR")
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    return (_run_briefly if _BRIEF.intersection(sys.argv[1:2]) else _run)(sys.argv[1:])


def _run_briefly(arguments: Sequence[str]) -> int:
    """Collecting garbage and taking modules apart at the end would be a quarter of a search's time."""
    status = None

    @atexit.register  # first, so that it runs after every library's own clean-up
    def skip_teardown() -> None:
        if status is not None:
            os._exit(status)

    gc.set_threshold(1_000_000)
    sys.meta_path.insert(0, _WithoutPandas())
    status = _run(arguments)
    return status


class _WithoutPandas:
    """Arrow tries to import pandas, merely to recognise its values. That takes a quarter of a second."""

    def find_spec(self, name: str, *_: object) -> None:
        if name == "pandas" and "torch" not in sys.modules:  # torch looks for it, and expects no error
            raise ModuleNotFoundError(name)


def _run(arguments: Sequence[str]) -> int:
    if "serve" not in arguments[:1]:  # a server has a log of its own
        upgrades = logging.getLogger("idiomary.engine.indexing.upgrading")
        upgrades.setLevel(logging.INFO)
        upgrades.handlers, upgrades.propagate = [Notices()], False
    try:
        options = _parser(arguments).parse_args(arguments)
        return int(options.run(options))
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _PIPE_CLOSED
    except (IdiomaryError, OSError) as error:
        complain(str(error))
    except Exception:  # Python's own status would be 1, which here means "nothing found"
        import traceback

        complain(traceback.format_exc())
    return FAILED


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        """Arguments may hold credentials, so they are not echoed as they came."""
        complain(f"{message}; see `{self.prog} --help`")
        self.exit(FAILED)


def _parser(arguments: Sequence[str]) -> argparse.ArgumentParser:
    parser = _Parser(
        prog="idiomary", description="See how an API is really used in your organisation's code."
    )
    parser.add_argument("--version", action="version", version=f"idiomary {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for group in (searching, showing, asking, exploring, reviewing, indexing, modelling, serving):
        group.register(commands)
    if not arguments or arguments[0] not in commands.choices:  # looking for other packages' commands is slow
        from importlib.metadata import entry_points

        for entry in entry_points(group="idiomary.commands"):
            try:
                entry.load().register(commands)
            except ImportError as error:
                complain(f"the command {entry.name} cannot be loaded: {error}")
    return parser

"""The options that commands share, and how they are carried out."""

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

import idiomary
from idiomary.cli.terminal import progress_bar

if TYPE_CHECKING:
    from idiomary.engine.answers import IndexResponse
    from idiomary.engine.embedded import Engine, SourceLike

FOUND, NOTHING, FAILED = 0, 1, 2

Answer = TypeVar("Answer")
Commands = Any  # argparse keeps the type of its subcommand registry private


def add_command(commands: Commands, name: str, run: Callable[[Namespace], int]) -> ArgumentParser:
    """A command that works on an index, described by the docstring of `run`."""
    parser: ArgumentParser = commands.add_parser(name, help=run.__doc__, description=run.__doc__)
    parser.set_defaults(run=run)
    parser.add_argument(
        "--index",
        metavar="DIR",
        default=os.environ.get("IDIOMARY_INDEX") or ".idiomary",
        help="the index's folder (default: $IDIOMARY_INDEX, or .idiomary)",
    )
    parser.add_argument(
        "--device", default="cpu", choices=("cpu", "cuda"), help="where the model runs (default: cpu)"
    )
    return parser


def add_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the answer as JSON")


def add_query(commands: Commands, name: str, run: Callable[[Namespace], int]) -> ArgumentParser:
    parser = add_command(commands, name, run)
    add_json(parser)
    parser.add_argument(
        "--repo", metavar="NAME", action="append", default=[], help="look only here; repeatable"
    )
    parser.add_argument(
        "--in", dest="sources", metavar="SOURCE", action="append", default=[],
        help="look only in this source, indexing it first if need be; repeatable",
    )  # fmt: skip
    return parser


def open_engine(options: Namespace) -> "Engine":
    return idiomary.open(options.index, device=options.device)


def open_for_query(options: Namespace) -> tuple["Engine", list[str]]:
    """The engine, and the repositories that the query is limited to."""
    engine = open_engine(options)
    changes = index_with_progress(engine, options.sources).repositories if options.sources else []
    return engine, [*options.repo, *(change.status.name for change in changes)]


def index_with_progress(
    engine: "Engine", sources: Sequence["SourceLike"], **settings: Any
) -> "IndexResponse":
    with progress_bar() as progress:
        return engine.index(sources, progress=progress, **settings)


def report(options: Namespace, answer: Answer, show: Callable[[Answer], None]) -> None:
    if options.json:
        from idiomary.rpc.convert import to_json

        print(to_json(answer))
    else:
        show(answer)

"""The options that commands share, and how they are carried out."""

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from typing import TYPE_CHECKING, Any, TypeVar

import idiomary
from idiomary.cli.terminal import progress_bar, safe, say
from idiomary.engine.answers import InOneLanguage
from idiomary.engine.notation import NOTATIONS
from idiomary.engine.wording import language_note
from idiomary.errors import NameConflict
from idiomary.kernel_cache import is_compiled

if TYPE_CHECKING:
    from idiomary.engine.answers import IndexResponse, RepositoryChange
    from idiomary.engine.indexing.specs import SourceLike
    from idiomary.engine.interface import Index
    from idiomary.engine.requests import Filters

FOUND, NOTHING, FAILED = 0, 1, 2

_CONNECTION = {
    "token": ("TOKEN", "better given as the variable, which other users cannot see"),
    "indexer": ("HOST:PORT", "where changes go, if the indexer has an address of its own"),
    "tls_ca": ("FILE", "use TLS, trusting this authority"),
    "tls_cert": ("FILE", "your certificate, for mutual TLS"),
    "tls_key": ("FILE", "its private key"),
}

Answer = TypeVar("Answer")
Commands = Any  # argparse keeps the type of its subcommand registry private


def add_command(commands: Commands, name: str, run: Callable[[Namespace], int]) -> ArgumentParser:
    """A command that works on an index, described by the docstring of `run`."""
    parser: ArgumentParser = commands.add_parser(name, help=run.__doc__, description=run.__doc__)
    parser.set_defaults(run=run)
    where = parser.add_mutually_exclusive_group()
    where.add_argument(
        "--index",
        metavar="DIR",
        help="the index's folder or s3:// URL (default: $IDIOMARY_INDEX, or .idiomary)",
    )
    where.add_argument(
        "--server", metavar="HOST:PORT", help="use a server's index (default: $IDIOMARY_SERVER)"
    )
    parser.add_argument(
        "--device", default="cpu", choices=("cpu", "cuda"), help="where the model runs (default: cpu)"
    )
    remote = parser.add_argument_group("with --server", "Each --some-name defaults to $IDIOMARY_SOME_NAME.")
    remote.add_argument("--tls", action="store_true", help="use TLS, trusting the public authorities")
    for name, (metavar, text) in _CONNECTION.items():
        remote.add_argument("--" + name.replace("_", "-"), metavar=metavar, help=text)
    return parser


def add_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the answer as JSON")


def add_query(commands: Commands, name: str, run: Callable[[Namespace], int]) -> ArgumentParser:
    parser = add_command(commands, name, run)
    add_json(parser)
    parser.add_argument(
        "--repo", metavar="NAME", action="append", default=[],
        help="take results only from this repository, or those that fit a glob; repeatable",
    )  # fmt: skip
    parser.add_argument(
        "--path", metavar="GLOB", action="append", default=[],
        help="only from these files or folders, written as in .gitignore; repeatable",
    )  # fmt: skip
    parser.add_argument("--no-tests", action="store_true", help="leave out tests")
    parser.add_argument(
        "--language",
        metavar="NAME",
        default="",
        help=f"one of {', '.join(NOTATIONS)} (default: the one that fits best)",
    )
    parser.add_argument(
        "--in", dest="sources", metavar="SOURCE", action="append", default=[],
        help="look only in this source, indexing it first if need be; repeatable",
    )  # fmt: skip
    return parser


def add_count(parser: ArgumentParser, things: str, default: int) -> None:
    text = f"the most {things} to show (default: {default})"
    parser.add_argument("-k", metavar="N", type=int, default=default, help=text)


def open_engine(options: Namespace) -> "Index":
    if server := server_of(options):
        tls = options.tls or os.environ.get("IDIOMARY_TLS", "").lower() not in ("", "0", "false", "no")
        return idiomary.connect(server, tls=tls, **{name: _setting(options, name) for name in _CONNECTION})
    return idiomary.open(_setting(options, "index") or ".idiomary", device=options.device)


def server_of(options: Namespace) -> str | None:
    """A flag wins over both variables, and $IDIOMARY_SERVER over $IDIOMARY_INDEX."""
    return None if options.index else _setting(options, "server")


def _setting(options: Namespace, name: str) -> Any:
    return getattr(options, name) or os.environ.get(f"IDIOMARY_{name.upper()}")


@contextmanager
def querying(options: Namespace, *, compiles: bool = True) -> Iterator[tuple["Index", "Filters"]]:
    """The engine, and the query's filters."""
    with ExitStack() as stack:
        engine = open_engine(options)
        engine, changes = _holding_sources(engine, options, stack) if options.sources else (engine, [])
        for status in (change.status for change in changes if change.pinned):
            note = f"{status.name} stays at commit {status.commit[:12]}; `idiomary index` moves it."
            say(safe(note, "dim"), stderr=True)
        if compiles:
            stack.enter_context(compiling(options))
        filters: Filters = {
            "repositories": [*options.repo, *(change.status.name for change in changes)],
            "paths": options.path,
            "no_tests": options.no_tests,
            "language": options.language,
        }
        yield engine, filters


def _holding_sources(
    engine: "Index", options: Namespace, stack: ExitStack
) -> tuple["Index", list["RepositoryChange"]]:
    """The index with the sources of --in, or a temporary one if they clash with what it holds."""
    from tempfile import TemporaryDirectory

    from idiomary.engine.indexing.specs import SourceSpec
    from idiomary.engine.interface import IndexingIncomplete

    specs = [SourceSpec(source, reuse=True) for source in options.sources]
    try:
        return engine, index_with_progress(engine, specs).repositories
    except IndexingIncomplete as incomplete:
        only_clashes = all(isinstance(failure, NameConflict) for failure in incomplete.failures)
        if server_of(options) or options.repo or not only_clashes:
            raise
    engine = idiomary.open(stack.enter_context(TemporaryDirectory(prefix="idiomary-")), device=options.device)
    return engine, index_with_progress(engine, specs).repositories


def compiling(options: Namespace) -> AbstractContextManager[object]:
    """Explains the wait of an installation's first search."""
    if server_of(options) or is_compiled():
        return nullcontext()
    return progress_bar("Compiling, once for this installation")


def index_with_progress(engine: "Index", sources: Sequence["SourceLike"], **settings: Any) -> "IndexResponse":
    with progress_bar() as progress:
        return engine.index(sources, progress=progress, **settings)


def report(options: Namespace, answer: Answer, show: Callable[[Answer], None]) -> None:
    if options.json:
        from idiomary.rpc.convert import to_json

        print(to_json(answer), flush=True)
        return
    if isinstance(answer, InOneLanguage) and (note := language_note(answer, "--language ")):
        say(safe(note, "dim"), stderr=True)
    show(answer)

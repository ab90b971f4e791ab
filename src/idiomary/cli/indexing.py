"""The commands that change or describe an index: `index`, `sync`, `remove`, `compact` and `status`."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, cast

from idiomary.cli.options import (
    FOUND,
    NOTHING,
    Commands,
    add_command,
    add_json,
    compiling,
    index_with_progress,
    open_engine,
    report,
    server_of,
)
from idiomary.cli.terminal import progress_bar, safe, say
from idiomary.engine.wording import counted
from idiomary.errors import InvalidRequest
from idiomary.kernel_cache import is_compiled, kernel_folder

if TYPE_CHECKING:
    from idiomary.engine.answers import IndexResponse, RepositoryStatus, StatusResponse
    from idiomary.engine.embedded import Engine
    from idiomary.rpc.client import Client
    from idiomary.sources.hosts import Organisation

_PROBLEMS_SHOWN = 3
_UNCHANGED_SHOWN = 20  # More would hide the few changes in an organisation.
_HOSTS = {"github": "GitHub organisation", "gitlab": "GitLab group", "gitea": "Gitea organisation"}


def register(commands: Commands) -> None:
    parser = add_command(commands, "index", index)
    add_json(parser)
    parser.add_argument("sources", metavar="SOURCE", nargs="*", help="a folder, file, archive or git URL")
    parser.add_argument("--name", help="the repository's name (default: that of its folder or file)")
    parser.add_argument("--ref", help="the git branch, tag or commit to read")
    parser.add_argument("--replace", action="store_true", help="let a source take over another's name")
    parser.add_argument(
        "--embeddings", action=BooleanOptionalAction, help="embed call sites (default: yes for a new index)"
    )
    _add_discovery(parser)
    parser = add_command(commands, "sync", sync)
    add_json(parser)
    parser.add_argument("names", metavar="NAME", nargs="*", help="a repository (default: all)")
    add_command(commands, "remove", remove).add_argument(
        "name", metavar="NAME", help="a repository, or the address of an organisation"
    )
    add_command(commands, "compact", compact)
    add_json(add_command(commands, "status", status))


def _add_discovery(parser: ArgumentParser) -> None:
    add = parser.add_argument_group(
        "discovery", "Addresses and globs are repeatable. Give tokens as IDIOMARY_HOST_TOKENS=HOST=TOKEN."
    ).add_argument
    for kind, title in _HOSTS.items():
        add(f"--{kind}", metavar="URL", action="append", default=[], help=f"index this {title}")
    add("--include", metavar="GLOB", action="append", default=[], help="only the repositories that fit")
    add("--exclude", metavar="GLOB", action="append", default=[], help="leave out the repositories that fit")
    add("--forks", action="store_true", help="index forks too")
    add("--archived", action="store_true", help="index archived repositories too")
    add("--prefix", metavar="TEXT", default="", help="put this before each repository's path, to name it")


def _organisations(options: Namespace) -> list["Organisation"]:
    from idiomary.sources.hosts import Organisation

    choices = {name: getattr(options, name) for name in ("include", "exclude", "forks", "archived", "prefix")}
    found = [Organisation(kind, url, **choices) for kind in _HOSTS for url in getattr(options, kind)]
    if not found and (given := next(filter(choices.get, choices), None)):
        raise InvalidRequest(f"--{given} applies to an organisation; give --github, --gitlab or --gitea")
    if not found and not options.sources:
        raise InvalidRequest("name a SOURCE, or an organisation with --github, --gitlab or --gitea")
    if not options.sources and (options.name or options.ref):
        raise InvalidRequest("--name and --ref apply to a SOURCE, and not to an organisation")
    return found


def index(options: Namespace) -> int:
    """Add repositories to the index, or bring them up to date."""
    from idiomary.engine.indexing.specs import SourceSpec

    if options.name and len(options.sources) > 1:
        raise InvalidRequest("--name names one repository, so give it one source")
    specs = [SourceSpec(source, options.name, options.ref) for source in options.sources]
    sources: list[SourceSpec | Organisation] = [*specs, *_organisations(options)]
    engine = open_engine(options)
    with _reporting_the_rest(options):
        answer = index_with_progress(engine, sources, embeddings=options.embeddings, replace=options.replace)
    report(options, answer, _show_changes)
    if not server_of(options) and kernel_folder() and not is_compiled():
        with compiling(options):  # now, so that the first search after installing is as quick as any other
            cast("Engine", engine).warm_up()
    return FOUND


def sync(options: Namespace) -> int:
    """Have a server read its repositories again."""
    if not server_of(options):
        raise InvalidRequest("`sync` needs --server; for a local index, run `idiomary index` again")
    with _reporting_the_rest(options), progress_bar() as progress:
        answer = cast("Client", open_engine(options)).sync(options.names, progress=progress)
    report(options, answer, _show_changes)
    return FOUND


def remove(options: Namespace) -> int:
    """Remove a repository from the index."""
    open_engine(options).remove(options.name)
    say(f"Removed {options.name}.")
    return FOUND


def compact(options: Namespace) -> int:
    """Free the space of changed and deleted files."""
    engine = open_engine(options)
    engine.compact()
    say(_size(engine.status()))
    return FOUND


def status(options: Namespace) -> int:
    """Check the index, and list its repositories and every file that was left out."""
    answer = open_engine(options).status(verify=True)
    report(options, answer, _show_status)
    return FOUND if answer.repositories else NOTHING


@contextmanager
def _reporting_the_rest(options: Namespace) -> Iterator[None]:
    """If some sources fail, still show what became of the others."""
    from idiomary.engine.interface import IndexingIncomplete

    try:
        yield
    except IndexingIncomplete as incomplete:
        report(options, incomplete.response, _show_changes)
        raise


def _show_changes(answer: "IndexResponse") -> None:
    unchanged = sum(not (change.parsed or change.removed) for change in answer.repositories)
    is_summed_up = unchanged > _UNCHANGED_SHOWN
    for change in answer.repositories:
        if is_summed_up and not (change.parsed or change.removed):
            continue
        news = (
            f"{change.parsed:,} read, {change.removed:,} removed"
            if change.parsed or change.removed
            else "unchanged"
        )
        say(safe(change.status.name, "bold"), f": {_counts(change.status)} ({news})")
        _show_problems(change.status, _PROBLEMS_SHOWN)
    for name in answer.removed:
        say(safe(name, "bold"), ": removed")
    if is_summed_up:
        say(f"{unchanged:,} repositories are unchanged.")


def _show_status(answer: "StatusResponse") -> None:
    for repository in answer.repositories:
        say(safe(repository.name, "bold"), f": {_counts(repository)}")
        commit = f" at {repository.commit[:12]}" if repository.commit else ""
        say(safe(f"  from {repository.location}{commit}, read {repository.indexed_at}", "dim"))
        _show_problems(repository, len(repository.problems))
    say(_size(answer))


def _show_problems(repository: "RepositoryStatus", limit: int) -> None:
    for problem in repository.problems[:limit]:
        say(
            safe("  partly read " if problem.partly_read else "  skipped ", "yellow"),
            f"{problem.path}: {problem.reason}",
        )
    if (more := len(repository.problems) - limit) > 0:
        say(safe(f"  and {more:,} more; `idiomary status` lists them", "dim"))


def _counts(repository: "RepositoryStatus") -> str:
    return ", ".join(
        map(counted, (repository.files, repository.functions, repository.calls), ("file", "function", "call"))
    )


def _size(answer: "StatusResponse") -> str:
    repositories = counted(len(answer.repositories), "repository", "repositories")
    model = f"embeddings of model {answer.model}" if answer.model else "no embeddings"
    stored = f" in {counted(answer.segments, 'segment')}, {answer.size_bytes / 1e6:,.1f} MB"
    return f"{repositories}{stored if answer.size_bytes else ''}, {model}."

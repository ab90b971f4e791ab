"""Opens one commit of a local or remote repository, reading git's objects with no checkout."""

import contextlib
import os
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from idiomary.errors import SourceError
from idiomary.sources import limits
from idiomary.sources.git import Repository
from idiomary.sources.links import web_link
from idiomary.sources.listing import list_members
from idiomary.sources.project import Root
from idiomary.sources.reading import ReadFailed
from idiomary.sources.remotes import NoCommits, checked_ref, fetch, fetch_failed
from idiomary.sources.rules import HEAD_BYTES, Languages
from idiomary.sources.source import Revision, Source
from idiomary.sources.urls import Remote

_LINK_MODE, _SUBMODULE_MODE = "120000", "160000"


@contextlib.contextmanager
def open_local(folder: Path, name: str, languages: Languages, ref: str | None) -> Iterator[Source]:
    repository, ref = Repository(folder), checked_ref(ref)
    with contextlib.ExitStack() as stack:
        try:
            commit = _require(repository.resolve(ref), ref)
            revision = Revision(commit, repository.link(commit))
            source = stack.enter_context(_open(repository, name, languages, str(folder), revision))
        except SourceError as error:
            raise SourceError(f"cannot read {folder} as a git repository: {error}") from None
        yield source


@contextlib.contextmanager
def open_remote(
    remote: Remote, name: str, languages: Languages, ref: str | None, waiting: Callable[[], object]
) -> Iterator[Source]:
    ref = checked_ref(ref)
    with contextlib.ExitStack() as stack:
        try:
            repository = Repository(
                Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="idiomary-"))), waiting
            )
            commit = _require(fetch(repository, remote, ref), ref)
            revision = Revision(commit, web_link(remote.url, commit))
            source = stack.enter_context(_open(repository, name, languages, remote.location, revision))
        except (SourceError, OSError) as error:
            raise fetch_failed(remote, error) from None
        yield source


def _require(commit: str, ref: str) -> str:
    if commit:
        return commit
    if ref == "HEAD":
        raise NoCommits("it has no commits")
    raise SourceError(f"it has no branch, tag or commit {ref!r}")


@contextlib.contextmanager
def _open(
    repository: Repository, name: str, languages: Languages, location: str, revision: Revision
) -> Iterator[Source]:
    entries = repository.tree(revision.commit)
    is_subfolder = repository.run("rev-parse", "--show-prefix").strip()
    if is_subfolder and not entries:
        raise SourceError(f"commit {revision.commit[:12]} does not have this folder")
    blobs, refused = {}, {}
    for mode, object_id, path in entries:
        if len(path) > limits.MAX_PATH_LENGTH or {"", ".", ".."} & set(path.split("/")):
            refused[path[: limits.MAX_PATH_LENGTH]] = "unsafe path"
        elif mode == _SUBMODULE_MODE:
            refused[path] = "submodule; index it as a source of its own"
        elif mode != _LINK_MODE:
            blobs[path] = object_id
        elif languages.may_be_code(path):
            refused[path] = "link, not followed"
    with repository.start("cat-file", "--batch", errors=subprocess.DEVNULL) as process:
        listing = list_members(
            blobs, refused, languages, lambda path: _read_blob(process, blobs[path], HEAD_BYTES, cut=True)
        )
        # What lies above a repository's top on this disk is no part of the commit.
        root = Root(listing.root_entries, repository.folder, stands_alone=not is_subfolder)
        yield Source(
            name,
            location,
            listing,
            root,
            lambda path, limit: _read_blob(process, blobs[path], limit),
            revision,
        )


def _read_blob(process: subprocess.Popen[bytes], object_id: str, limit: int, *, cut: bool = False) -> bytes:
    """A blob over the limit is refused, or with `cut` read up to there."""
    assert process.stdin and process.stdout
    with contextlib.suppress(BrokenPipeError):  # The empty answer below reports it.
        os.write(process.stdin.fileno(), f"{object_id}\n".encode())
    header = process.stdout.readline().split()
    if len(header) != 3:
        raise ReadFailed("its content is missing from the repository")
    size = int(header[2])
    data = process.stdout.read(min(size, limit))
    for start in range(limit, size, limits.MIB):  # The next answer comes after this one.
        process.stdout.read(min(limits.MIB, size - start))
    if process.stdout.read(1) != b"\n":
        raise ReadFailed("its content is damaged in the repository")
    if not cut:
        limits.check_size(size, limit)
    return data

"""Opens one commit of a local or remote repository, reading git's objects with no checkout."""

import contextlib
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from idiomary.errors import SourceError
from idiomary.sources import limits
from idiomary.sources.git import GitFailed, Repository
from idiomary.sources.links import web_link
from idiomary.sources.listing import list_members
from idiomary.sources.project import Root
from idiomary.sources.reading import ReadFailed
from idiomary.sources.rules import HEAD_BYTES, Languages
from idiomary.sources.source import Revision, Source
from idiomary.sources.urls import Remote

# A ref may hold nothing that git could read as an option, a refspec or a pattern.
_REF = re.compile(r"(?![-+^])[^\x00-\x20\x7f:*?\[\\]+")
_OBJECT_ID = re.compile(r"[0-9a-fA-F]{4,64}")
_OTHER_HASH = re.compile(r"mismatched algorithms|object format")
_ELSEWHERE = re.compile(r"returned error: 30\d|repository '.*' not found")
_FETCHED = "refs/idiomary/source"
_LINK_MODE, _SUBMODULE_MODE = "120000", "160000"


@contextlib.contextmanager
def open_local(folder: Path, name: str, languages: Languages, ref: str | None) -> Iterator[Source]:
    repository, ref = Repository(folder), _checked(ref)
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
    ref = _checked(ref)
    with contextlib.ExitStack() as stack:
        try:
            repository = Repository(
                Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="idiomary-"))), waiting
            )
            algorithm = "sha256" if len(ref) == 64 and _OBJECT_ID.fullmatch(ref) else "sha1"
            commit = _require(_fetch_afresh(repository, remote, ref, algorithm), ref)
            revision = Revision(commit, web_link(remote.url, commit))
            source = stack.enter_context(_open(repository, name, languages, remote.location, revision))
        except (SourceError, OSError) as error:
            raise SourceError(f"cannot fetch {remote.location}: {remote.scrub(str(error))}") from None
        yield source


def _checked(ref: str | None) -> str:
    if ref is not None and not _REF.fullmatch(ref):
        raise SourceError(f"{ref!r} is not the name of a branch, tag or commit")
    return ref or "HEAD"


def _require(commit: str, ref: str) -> str:
    if not commit:
        raise SourceError(
            "it has no commits" if ref == "HEAD" else f"it has no branch, tag or commit {ref!r}"
        )
    return commit


def _fetch_afresh(repository: Repository, remote: Remote, ref: str, algorithm: str) -> str:
    """Fetch into a new repository, and again if the remote turns out to have another hash or address."""
    shutil.rmtree(repository.folder / ".git", ignore_errors=True)
    repository.run("init", "--quiet", "--template=", f"--object-format={algorithm}")
    try:
        return _fetch_commit(repository, remote, ref)
    except GitFailed as error:
        if algorithm == "sha1" and _OTHER_HASH.search(str(error)):
            return _fetch_afresh(repository, remote, ref, "sha256")
        # GitLab redirects to the address with ".git", and the indexer follows no redirect.
        path = remote.path.rstrip("/")
        if remote.is_web and path and not path.endswith(".git") and _ELSEWHERE.search(str(error)):
            return _fetch_afresh(repository, replace(remote, path=f"{path}.git"), ref, algorithm)
        raise


def _fetch_commit(repository: Repository, remote: Remote, ref: str) -> str:
    try:
        _fetch(repository, remote, "--depth=1", "origin", f"+{ref}:{_FETCHED}")
    except GitFailed as error:
        if "couldn't find remote ref" not in str(error) and "unadvertised object" not in str(error):
            raise
        if not _OBJECT_ID.fullmatch(ref):
            return ""
        # An abbreviated commit cannot be asked for, only looked up in the whole history.
        _fetch(
            repository, remote, "origin", "+refs/heads/*:refs/remotes/origin/*", "+refs/tags/*:refs/tags/*"
        )
        return repository.resolve(ref)
    return repository.resolve(_FETCHED)


def _fetch(repository: Repository, remote: Remote, *arguments: str) -> None:
    # A credential helper such as `store` would write the URL's password to disk.
    settings = ["-c", "credential.helper="] if remote.authenticates else []
    repository.run(
        *settings,
        # Passed this way, the URL is never written to a file or read as an option.
        "--config-env=remote.origin.url=IDIOMARY_REMOTE_URL",
        *("fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", *arguments),
        seconds=limits.FETCH_SECONDS,
        environment={"GIT_ALLOW_PROTOCOL": "file:git:http:https:ssh", "IDIOMARY_REMOTE_URL": remote.url},
    )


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

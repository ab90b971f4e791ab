"""Tells what kind of source the user named, and names its repository."""

import contextlib
import os
import re
import stat
from collections.abc import Callable
from pathlib import Path

from idiomary.errors import SourceError
from idiomary.sources.listing import printable
from idiomary.sources.rules import Languages
from idiomary.sources.source import Source
from idiomary.sources.urls import Remote, redact

_ARCHIVE_SUFFIXES = (".zip", ".tar", ".tgz", ".tbz2", ".txz", ".tar.gz", ".tar.bz2", ".tar.xz")
# "-1.2" or "-202611" starts a version; the "-2" of "chapter-2" does not.
_VERSION = re.compile(r"(?<=.)-v?(?:\d+[.!]\d|\d{6,}).*")


def open_source(
    spec: str | os.PathLike[str],
    languages: Languages,
    *,
    name: str | None = None,
    ref: str | None = None,
    waiting: Callable[[], object] = bool,
) -> contextlib.AbstractContextManager[Source]:
    """Open a folder, file, archive or git URL for a `with` block, or raise SourceError.

    `languages` says which files to list. `ref` is a branch, tag or commit to read in place of a work tree
    or a remote's default branch. `waiting` is called often during a fetch, and ends it by raising.
    """
    # Queries import this package but open no source, so the readers are loaded only here.
    from idiomary.sources import archive, commit, folder

    text = os.fspath(spec)
    if remote := remote_of(text):
        return commit.open_remote(remote, name or remote.name, languages, ref, waiting)

    path, is_folder = _resolve(text)
    # A link keeps the name that it was given by, but "." and ".." have none.
    label = Path(text).name if Path(text).name not in ("", "..") else path.name or "root"
    if is_folder and _is_bare(path):
        return commit.open_local(path, name or label.removesuffix(".git") or path.parent.name, languages, ref)
    if ref is not None:
        if not is_folder:
            raise SourceError(f"{printable(text)} is a file; a ref applies only to a git repository")
        return commit.open_local(path, name or label, languages, ref)
    suffixes = "|".join(map(re.escape, (*_ARCHIVE_SUFFIXES, *languages.zips)))
    if not is_folder and (match := re.fullmatch(f"(.+?)({suffixes})", label, re.IGNORECASE)):
        stem, suffix = match[1], match[2].lower()
        rules = languages.zips.get(suffix)
        project = rules.project_name(stem) if rules else _VERSION.sub("", stem)
        return archive.open_archive(path, name or project or stem, languages, suffix)
    name = name or (label if is_folder else Path(label).stem)
    return contextlib.nullcontext(folder.open_path(path, name, languages))


def location_of(spec: str | os.PathLike[str]) -> str:
    """Return the `location` that a source would have, without reading it, or raise SourceError."""
    remote = remote_of(os.fspath(spec))
    return printable(remote.location if remote else str(_resolve(os.fspath(spec))[0]))


def remote_of(text: str) -> Remote | None:
    """Return None for what is not a git URL, or raise SourceError for one that is malformed."""
    remote = None if os.path.lexists(text) else Remote.parse(text)
    if remote:
        remote.check()
    return remote


def _resolve(text: str) -> tuple[Path, bool]:
    shown = redact(text.encode(errors="backslashreplace").decode())
    if not text:
        raise SourceError("the source is an empty string; name a folder, a file or a git URL")
    try:
        path = Path(os.path.realpath(text, strict=True))
        mode = path.stat().st_mode
    except FileNotFoundError:
        raise SourceError(f"{shown} does not exist; name a folder, a file or a git URL") from None
    except OSError as error:
        raise SourceError(f"cannot open {shown}: {error.strerror}") from None
    except ValueError:
        raise SourceError(f"{shown!r} is not a valid path") from None
    if not (stat.S_ISDIR(mode) or stat.S_ISREG(mode)):
        raise SourceError(f"{shown} is neither a folder nor a regular file")
    return path, stat.S_ISDIR(mode)


def _is_bare(folder: Path) -> bool:
    return all(os.path.lexists(folder / name) for name in ("HEAD", "objects", "refs"))

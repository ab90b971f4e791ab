"""Finds where a work tree's repository is kept, which may be far from the work tree."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from idiomary.errors import SourceError
from idiomary.sources.git import Repository, top_of
from idiomary.sources.reading import read_file


def common_folder(top: Path) -> Path:
    """Return the folder with a work tree's `info/exclude`, or raise UnreadableFile. This needs no git."""
    folder = _pointed_to(top / ".git", "gitdir: ") or top / ".git"
    return _pointed_to(folder / "commondir") or folder


def _pointed_to(file: Path, prefix: str = "") -> Path | None:
    if not os.path.isfile(file):  # noqa: PTH113 (Path.is_file can raise)
        return None
    text = os.fsdecode(read_file(os.path.realpath(file))).partition("\0")[0]
    return file.parent / text.removeprefix(prefix).rstrip("\r\n")


def places_read(folder: Path) -> Iterator[Path]:
    """Yield the resolved paths under which lies all that git reads for a folder.

    Each is yielded before it is searched for links, so a caller can stop at one that it does not allow.
    Raises OSError or an IdiomaryError if that cannot be told.
    """
    seen: set[Path] = set()
    for store in _stores(folder):
        pending = [store]
        while pending:
            if (place := Path(os.path.realpath(pending.pop()))) not in seen:
                seen.add(place)
                yield place
                pending += _links_in(place)


def _stores(folder: Path) -> Iterator[Path]:
    if top := top_of(folder):
        yield top / ".git"
        yield common_folder(top)
    # Git passes over a `.git` that is no repository, and also finds bare ones, so it has the last word.
    repository = Repository(folder)
    try:
        found = [
            repository.run("rev-parse", "--path-format=absolute", option).removesuffix("\n")
            for option in ("--git-dir", "--git-common-dir")
        ]
    except SourceError:  # Git cannot read anything here.
        return
    yield from map(Path, found)
    for line in repository.run("-c", "core.quotePath=false", "count-objects", "-v").split("\n"):
        name, _, path = line.partition(": ")
        if name == "alternate":
            if not path.startswith("/"):
                raise SourceError("the path of an alternate has special characters")
            yield Path(path)


def _links_in(store: Path) -> list[Path]:
    """Hooks are left out: they are often links, and are never run."""
    links, pending = [], [str(store)]
    while pending:
        with suppress(FileNotFoundError, NotADirectoryError), os.scandir(pending.pop()) as entries:
            for entry in entries:
                if entry.path == f"{store}/hooks":
                    continue
                if entry.is_symlink():
                    links.append(Path(entry.path))
                elif entry.is_dir():
                    pending.append(entry.path)
    return links

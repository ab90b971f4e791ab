"""Gather what `review` is asked about: files on disk, those changed since a commit, or those of a diff."""

import codecs
import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from idiomary.engine.answers import FileProblem
from idiomary.engine.requests import ReviewedFile
from idiomary.engine.review import diffs
from idiomary.engine.review.findings import MAX_CHARACTERS
from idiomary.errors import InvalidRequest, SourceError, UnreadableFile
from idiomary.languages import FILE_RULES, LANGUAGES
from idiomary.sources import Source, open_source
from idiomary.sources.git import Repository, top_of
from idiomary.sources.listing import printable
from idiomary.sources.rules import HEAD_BYTES, lacks_suffix


class Change(NamedTuple):
    file: ReviewedFile
    diff: str = ""

    @property
    def size(self) -> int:
        return len(self.file.text) + len(self.file.before) + len(self.diff)


def in_paths(paths: list[str], against: str | None, problems: list[FileProblem]) -> Iterator[Change]:
    """A folder is listed as indexing would list it, less its generated and vendored files."""
    seen = set()
    for named in map(Path, paths):
        if not named.exists():
            raise SourceError(f"{printable(str(named))} does not exist; name a file or a folder")
        if named.is_file() and not _is_code(named):
            problems.append(
                FileProblem(printable(str(named)), "it is in no known language", partly_read=False)
            )
            continue
        folder = named if named.is_dir() else named.parent
        base = None if against is None else _Base(folder, against)
        with open_source(named, FILE_RULES) as source:
            for path in source.paths:
                shown = folder / path if named.is_dir() else named
                is_wanted = not (named.is_dir() and _is_foreign(source, path)) and (
                    not base or base.differs(path)
                )
                if is_wanted and (real := shown.resolve()) not in seen:
                    seen.add(real)
                    yield from _read(source, path, printable(shown.as_posix()), problems, base)


def in_diff(data: bytes, problems: list[FileProblem]) -> Iterator[Change]:
    """A file that is not here, as the diff leaves it or finds it, is left to the index to supply."""
    is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))  # as PowerShell redirects
    patches = diffs.changed_files(data.decode("utf-16" if is_wide else "utf-8", "replace"))
    here = Path.cwd().resolve()
    for path, patch in patches.items():
        if not FILE_RULES.may_be_code(path):
            continue
        local: list[Change] = []
        for folder in filter(None, dict.fromkeys([top_of(here), here])):
            # A diff may come from anyone, and must not have a file from elsewhere sent to a server.
            if (file := Path(os.path.realpath(folder / path))).is_relative_to(folder) and file.is_file():
                if not _is_code(file):
                    continue
                with open_source(file, FILE_RULES) as source:
                    local += _read(source, source.paths[0], path, [], None)
        fitting = [each.file for each in local if diffs.versions(patch, each.file.text)]
        chosen = fitting[0] if fitting else ReviewedFile(path, "")
        yield from _within_limit(Change(chosen, str(patch)), problems)


class _Base:
    """The commit at which the work tree left a ref, as a pull request is compared."""

    def __init__(self, folder: Path, ref: str) -> None:
        self._git = Repository(folder.resolve())
        try:
            if ref.startswith("-") or not (commit := self._git.resolve(ref)):
                raise InvalidRequest(f"git knows no {ref[:100]!r} here; in a shallow clone, fetch it first")
            self._commit = (
                self._git.run("merge-base", commit, "HEAD", may_find_nothing=True).strip() or commit
            )
            listed = self._git.run("diff", "--name-status", "-z", "-M", "--relative", self._commit, "--", ".")
        except SourceError as error:
            raise SourceError(
                f"cannot compare {printable(str(folder))} with {ref[:100]!r}: {error}"
            ) from None
        self._tracked = set(self._git.tracked("."))
        self._old_paths = {}
        fields = iter(listed.split("\0")[:-1])
        for status, old in zip(fields, fields, strict=True):
            new = next(fields) if status[0] in "RC" else old
            self._old_paths[new] = "" if status == "A" else old

    def differs(self, path: str) -> bool:
        return path in self._old_paths or path not in self._tracked

    def content(self, path: str) -> bytes:
        old = self._old_paths.get(path)
        return os.fsencode(self._git.run("cat-file", "blob", f"{self._commit}:./{old}")) if old else b""


def _read(
    source: Source, path: str, shown: str, problems: list[FileProblem], base: _Base | None
) -> Iterator[Change]:
    language = source.language(path)
    try:
        data = source.read(path)
        text = _text(language, path, data)
    except UnreadableFile as error:
        problems.append(FileProblem(shown, str(error), partly_read=False))
        return
    before = base.content(path).decode(errors="replace") if base else ""
    file = ReviewedFile(
        shown, text, source.module(path), before, language, dict(source.import_targets(path, data))
    )
    yield from _within_limit(Change(file), problems)


def _text(language: str, path: str, data: bytes) -> str:
    """A notebook goes as it is saved, so that the engine knows its cells and a diff fits it."""
    document = LANGUAGES[language].files.decode(path, data)
    return data.decode(errors="replace") if document.cells else document.text


def _within_limit(change: Change, problems: list[FileProblem]) -> Iterator[Change]:
    if change.size <= MAX_CHARACTERS:
        yield change
    else:
        reason = f"it has {change.size:,} characters, and the limit is {MAX_CHARACTERS:,}"
        problems.append(FileProblem(change.file.path, reason, partly_read=False))


def _is_code(file: Path) -> bool:
    if lacks_suffix(file.name):
        with file.open("rb") as stream:
            return FILE_RULES.script_claimant(stream.read(HEAD_BYTES)) is not None
    return FILE_RULES.claimant(file.name) is not None


def _is_foreign(source: Source, path: str) -> bool:
    conventions = LANGUAGES[source.language(path)].conventions
    return bool(conventions.generated.search(path) or conventions.vendored.search(path))

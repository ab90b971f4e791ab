"""The catalog says which names are called, and which segments hold the calls.

Entries are immutable and keyed by segment, and only the writer changes them. Segments are the truth: a reader
whose segments are not all entered is told so and reads them instead, and the next writer enters them again.
"""

import sqlite3
from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Protocol

from xxhash import xxh3_64_hexdigest

from idiomary.errors import StorageError


class CatalogIncomplete(StorageError):
    """The catalog lacks some of the segments that it was asked about, or is corrupt."""


class Catalog(Protocol):
    def segments(self) -> set[str]:
        """The segments whose words are entered. Raises `CatalogIncomplete` if any entry is damaged."""

    def add(self, segment: str, words: Iterable[str]) -> None:
        """Enter all of a segment's words or none. They can be found as soon as this returns."""

    def retain(self, segments: Collection[str]) -> None:
        """Forget all other segments."""

    def clear(self) -> None:
        """Forget everything, even if the catalog is damaged."""

    def holding(self, segments: Collection[str], word: str) -> set[str]:
        """Those of the segments in which something of this name is called. All must be entered."""

    def words(self, segments: Collection[str]) -> set[str]:
        """The names that are called in these segments. All must be entered."""


_DAMAGE = ("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_CANTOPEN", "SQLITE_ERROR")
_SCHEMA = "CREATE TABLE IF NOT EXISTS entries (segment TEXT PRIMARY KEY, checksum TEXT, words BLOB)"


class SqliteCatalog:
    """A checksummed row for each segment: SQLite overlooks a flipped bit, which would hide a word's calls."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._known: dict[str, bytes] = {}  # each segment's words, sorted, one a line

    def segments(self) -> set[str]:
        return set(self._load()) if self._path.exists() else set()

    def add(self, segment: str, words: Iterable[str]) -> None:
        data = "".join(f"{word}\n" for word in sorted(words)).encode()
        with self._connect("rwc") as database:
            database.execute(_SCHEMA)
            row = segment, _checksum(segment, data), data
            database.execute("INSERT OR IGNORE INTO entries VALUES (?, ?, ?)", row)

    def retain(self, segments: Collection[str]) -> None:
        if others := self.segments() - set(segments):
            self._known = {}
            with self._connect("rw") as database:
                database.executemany("DELETE FROM entries WHERE segment = ?", zip(others))

    def clear(self) -> None:
        self._known = {}
        try:
            self._path.unlink(missing_ok=True)
        except OSError as error:
            raise StorageError(f"cannot rebuild the damaged catalog {self._path}: {error}") from error

    def holding(self, segments: Collection[str], word: str) -> set[str]:
        known = self._entries(segments)
        line = word.encode(errors="surrogatepass") + b"\n"
        return {name for name in segments if known[name].startswith(line, _seek(known[name], line))}

    def words(self, segments: Collection[str]) -> set[str]:
        known = self._entries(segments)
        return set(b"".join(known[segment] for segment in segments).decode().split("\n")[:-1])

    def _entries(self, segments: Collection[str]) -> dict[str, bytes]:
        known = self._known  # entries never change, so the file is read again only for a new segment
        if not known.keys() >= set(segments) and not (known := self._load()).keys() >= set(segments):
            raise CatalogIncomplete(f"the catalog {self._path} lacks some segments")
        return known

    def _load(self) -> dict[str, bytes]:
        with self._connect("rw") as database:  # SQLite falls back to reading where it may not write
            rows = database.execute("SELECT segment, checksum, words FROM entries").fetchall()
        if not all(isinstance(data, bytes) and mark == _checksum(name, data) for name, mark, data in rows):
            raise CatalogIncomplete(f"the catalog {self._path} fails its checksum")
        self._known = known = {name: data for name, _, data in rows}
        return known

    @contextmanager
    def _connect(self, mode: str) -> Iterator[sqlite3.Connection]:
        try:
            address = f"{self._path.absolute().as_uri()}?mode={mode}"
            with closing(sqlite3.connect(address, uri=True, timeout=30)) as database, database:
                yield database
        except (sqlite3.Error, UnicodeDecodeError) as error:
            # Errors without a name come from text that is not UTF-8.
            is_damage = getattr(error, "sqlite_errorname", "SQLITE_CORRUPT") in _DAMAGE
            kind = CatalogIncomplete if is_damage else StorageError
            raise kind(f"cannot use the catalog {self._path}: {error}") from error


def _seek(lines: bytes, wanted: bytes) -> int:
    """Where the first line begins that does not sort before `wanted`."""

    def line_at(place: int) -> bytes:
        return lines[lines.rfind(b"\n", 0, place) + 1 : lines.find(b"\n", place) + 1]

    return bisect_left(range(len(lines)), wanted, key=line_at)


def _checksum(segment: str, words: bytes) -> str:
    return xxh3_64_hexdigest(f"{segment}".encode() + words)

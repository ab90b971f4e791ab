"""The catalog says which names are called, and which segments hold the calls.

Entries are immutable and keyed by segment, and only the writer changes them. Segments are the truth: a reader
whose segments are not all entered is told so and reads them instead, and the next writer enters them again.
"""

import json
import sqlite3
from collections.abc import Collection, Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Protocol

from idiomary.errors import StorageError


class CatalogIncomplete(StorageError):
    """The catalog lacks some of the segments that it was asked about, or is corrupt."""


class Catalog(Protocol):
    def segments(self) -> set[str]:
        """The segments whose words are entered."""

    def add(self, segment: str, words: Iterable[str]) -> None:
        """Enter all of a segment's words or none. They can be found as soon as this returns."""

    def retain(self, segments: Collection[str]) -> None:
        """Forget all other segments."""

    def clear(self) -> None:
        """Forget everything, even if the catalog is damaged."""

    def holding(self, segments: Collection[str], word: str) -> set[str]:
        """Those of the segments in which something of this name is called. All must be entered."""

    def words(self, segments: Collection[str], prefix: str = "") -> set[str]:
        """The names that begin with `prefix` in these segments. All must be entered."""


_DAMAGE = ("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_CANTOPEN", "SQLITE_ERROR")
_SCHEMA = """
CREATE TABLE IF NOT EXISTS segments (id INTEGER PRIMARY KEY, name TEXT UNIQUE);
CREATE TABLE IF NOT EXISTS words (segment INTEGER, word TEXT, PRIMARY KEY (segment, word)) WITHOUT ROWID;
"""
_NAMED = "name IN (SELECT value FROM json_each(?))"


class SqliteCatalog:
    def __init__(self, path: Path) -> None:
        self._path = path

    def segments(self) -> set[str]:
        if not self._path.exists():
            return set()
        with self._connect("rw") as database:
            return {name for (name,) in database.execute("SELECT name FROM segments")}

    def add(self, segment: str, words: Iterable[str]) -> None:
        with self._connect("rwc") as database:
            database.executescript(_SCHEMA)
            if added := database.execute(
                "INSERT OR IGNORE INTO segments (name) VALUES (?) RETURNING id", [segment]
            ).fetchall():
                database.executemany(f"INSERT INTO words VALUES ({added[0][0]}, ?)", zip(sorted(words)))

    def retain(self, segments: Collection[str]) -> None:
        if others := self.segments() - set(segments):
            with self._connect("rw") as database:
                query = f"DELETE FROM segments WHERE {_NAMED} RETURNING id"
                keys = database.execute(query, [json.dumps([*others])]).fetchall()
                database.executemany("DELETE FROM words WHERE segment = ?", keys)

    def clear(self) -> None:
        try:
            self._path.unlink(missing_ok=True)
        except OSError as error:
            raise StorageError(f"cannot rebuild the damaged catalog {self._path}: {error}") from error

    def holding(self, segments: Collection[str], word: str) -> set[str]:
        return self._find("name", segments, word, word)

    def words(self, segments: Collection[str], prefix: str = "") -> set[str]:
        return self._find("word", segments, prefix, prefix + "\U0010ffff")

    def _find(self, column: str, segments: Collection[str], first: str, last: str) -> set[str]:
        if not segments:
            return set()
        names = json.dumps([*segments])
        with self._connect("rw") as database:  # SQLite falls back to reading where it may not write
            database.execute("BEGIN")  # so that both queries see one state
            (entered,) = database.execute(f"SELECT count(*) FROM segments WHERE {_NAMED}", [names]).fetchone()
            if entered < len(set(segments)):
                raise CatalogIncomplete(f"the catalog {self._path} lacks some segments")
            query = (
                f"SELECT json_group_array({column}) FROM segments CROSS JOIN words ON segment = id "
                f"WHERE {_NAMED} AND word BETWEEN ? AND ?"
            )
            return set(json.loads(database.execute(query, [names, first, last]).fetchone()[0]))

    @contextmanager
    def _connect(self, mode: str) -> Iterator[sqlite3.Connection]:
        try:
            address = f"{self._path.absolute().as_uri()}?mode={mode}"
            with closing(sqlite3.connect(address, uri=True, timeout=30)) as database, database:
                yield database
        except sqlite3.Error as error:
            kind = CatalogIncomplete if getattr(error, "sqlite_errorname", "") in _DAMAGE else StorageError
            raise kind(f"cannot use the catalog {self._path}: {error}") from error

"""The catalog says which names are called, and which segments hold the calls.

Entries are immutable and keyed by segment, and readers filter them by their own snapshot. Segments are the
truth: a catalog can always be rebuilt from them.
"""

import sqlite3
import time
from collections.abc import Collection, Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Protocol

from idiomary.errors import StorageError

# Longer than any query, so that a reader of the previous snapshot still finds its entries.
GRACE_SECONDS = 600


class CatalogDamaged(StorageError):
    """The catalog is lost or corrupt, and rebuilding it will help."""


class Catalog(Protocol):
    def segments(self) -> set[str]:
        """The segments whose words are entered."""

    def add(self, segment: str, words: Iterable[str]) -> None:
        """Enter a segment's words. They can be found as soon as this returns."""

    def retain(self, segments: Collection[str]) -> None:
        """Forget all other segments once their grace period is over."""

    def clear(self) -> None:
        """Forget everything, even if the catalog is damaged."""

    def holding(self, word: str) -> set[str]:
        """The segments in which something of this name is called."""

    def words(self, segments: Collection[str], prefix: str = "") -> set[str]:
        """The names that begin with `prefix` in these segments."""


_DAMAGE = ("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_CANTOPEN", "SQLITE_ERROR")
_SCHEMA = """
CREATE TABLE IF NOT EXISTS segments (id INTEGER PRIMARY KEY, name TEXT UNIQUE, retired REAL);
CREATE TABLE IF NOT EXISTS words (segment INTEGER, word TEXT, PRIMARY KEY (segment, word)) WITHOUT ROWID;
"""


class SqliteCatalog:
    def __init__(self, path: Path) -> None:
        self._path = path

    def segments(self) -> set[str]:
        return self._column("SELECT name FROM segments") if self._path.exists() else set()

    def add(self, segment: str, words: Iterable[str]) -> None:
        with self._connect("rwc") as database:
            database.executescript(_SCHEMA)
            if added := database.execute(
                "INSERT OR IGNORE INTO segments (name) VALUES (?) RETURNING id", [segment]
            ).fetchall():
                database.executemany(f"INSERT INTO words VALUES ({added[0][0]}, ?)", zip(sorted(words)))

    def retain(self, segments: Collection[str]) -> None:
        if not self.segments():
            return
        now = time.time()
        with self._connect("rw") as database:
            for key, name, retired in database.execute("SELECT id, name, retired FROM segments").fetchall():
                if name in segments or retired is None:
                    retired = None if name in segments else now
                    database.execute("UPDATE segments SET retired = ? WHERE id = ?", [retired, key])
                elif retired < now - GRACE_SECONDS:
                    database.execute("DELETE FROM words WHERE segment = ?", [key])
                    database.execute("DELETE FROM segments WHERE id = ?", [key])

    def clear(self) -> None:
        try:
            self._path.unlink(missing_ok=True)
        except OSError as error:
            raise StorageError(f"cannot rebuild the damaged catalog {self._path}: {error}") from error

    def holding(self, word: str) -> set[str]:
        return self._column("SELECT name FROM segments CROSS JOIN words ON segment = id AND word = ?", word)

    def words(self, segments: Collection[str], prefix: str = "") -> set[str]:
        query = "SELECT word FROM segments JOIN words ON segment = id WHERE name = ? AND word BETWEEN ? AND ?"
        return set().union(*(self._column(query, name, prefix, prefix + "\U0010ffff") for name in segments))

    def _column(self, query: str, *parameters: str) -> set[str]:
        with self._connect("rw") as database:  # SQLite falls back to reading where it may not write
            return {value for (value,) in database.execute(query, parameters)}

    @contextmanager
    def _connect(self, mode: str) -> Iterator[sqlite3.Connection]:
        try:
            address = f"{self._path.absolute().as_uri()}?mode={mode}"
            with closing(sqlite3.connect(address, uri=True, timeout=30)) as database, database:
                yield database
        except sqlite3.Error as error:
            kind = CatalogDamaged if getattr(error, "sqlite_errorname", "") in _DAMAGE else StorageError
            raise kind(f"cannot use the catalog {self._path}: {error}") from error

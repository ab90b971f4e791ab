"""What one query works on: the files of one language, in some repositories of one snapshot.

Nothing here depends on how files are spread over segments, or on a repository that the caller may not see.
That is why an updated index answers as a fresh one does, and a limited token's as an index of only its own.

A filtered corpus has fewer files to take results from. Names still mean what they do in `unfiltered`.
"""

import threading
from collections import Counter
from collections.abc import Callable, Collection
from functools import cached_property, lru_cache
from itertools import islice
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from idiomary.errors import NotFound, Unavailable
from idiomary.languages import DEFAULT, LANGUAGES, Language
from idiomary.sast.graph import Array, UseKind
from idiomary.sast.resolution import Resolver
from idiomary.store.arrays import indices
from idiomary.store.filters import Filter
from idiomary.store.index import SegmentMissing, StoredIndex
from idiomary.store.manifest import Manifest
from idiomary.store.memory import Memory
from idiomary.store.modules import Imports, Modules
from idiomary.store.reading import ScopedLinks, WordReader
from idiomary.store.segment import Segment
from idiomary.store.snapshot import Snapshot
from idiomary.store.stamps import Stamps
from idiomary.store.storage.interface import Storage
from idiomary.store.words import Sites

Table = TypeVar("Table")

_MAX_REMEMBERED = 200_000  # names; a query takes tens of them
_WORDS_KEPT = 128


class Location(NamedTuple):
    repository: str
    path: str
    line: int
    cell: int


class Corpus:
    """Nothing that it holds refers back to it, so an old snapshot is freed as soon as it is unused."""

    def __init__(
        self,
        snapshot: Snapshot,
        repositories: Collection[str] | None = None,
        language: Language = DEFAULT,
        filtered: tuple["Corpus", Filter] | None = None,
        memory: Memory | None = None,
    ) -> None:
        """`filtered` is for `Corpus.filtered`. Corpora with one `memory` spare each other work."""
        self.snapshot, self.language, self.memory = snapshot, language, memory or Memory()
        self.scope = None if repositories is None else frozenset(repositories)
        self.segments = snapshot.segments
        self._unfiltered: Corpus | None
        self._unfiltered, self.filter = filtered or (None, Filter())
        if unknown := sorted((self.scope or set()) - set(snapshot.repositories)):
            raise NotFound(f"no repository is named {unknown[0]!r}; `idiomary status` lists them")
        chosen = np.array(
            [self.scope is None or name in self.scope for name in snapshot.repositories] + [False]
        )
        # For each segment, each file's place in `snapshot.repositories`, or -1 if the file is not here.
        self.owners = [
            np.where(chosen[owner] & self._wanted(segment), owner, -1)
            for segment, owner in zip(self.segments, snapshot.owners, strict=True)
        ]
        self.imports: Imports
        self._links: ScopedLinks
        if self._unfiltered:
            self.imports, self._links = self._unfiltered.imports, self._unfiltered._links
            self.stamps = Stamps(snapshot, self.owners, self.imports.roots)
        else:
            self.imports = Imports(snapshot, self.owners, language, self.memory.outlines)
            self._links = ScopedLinks(snapshot, self.imports, self.memory.links, is_whole=all(chosen[:-1]))
            self.stamps = self.imports.stamps
        self.word = lru_cache(_WORDS_KEPT)(WordReader(snapshot, self.owners, self._links))
        self._resolving: tuple[Modules, Resolver] | None = None
        self._tables: dict[object, Any] = {}
        self._locks: dict[object, threading.Lock] = {}

    def __reduce__(self) -> tuple[Callable[..., "Corpus"], tuple[object, ...]]:
        """By reference, since tasks carry their corpus to workers."""
        return _reopen, (
            self.snapshot.storage,
            self.snapshot.encoded_manifest,
            self.unfiltered.scope,
            self.language.name,
            self.filter,
        )

    def _wanted(self, segment: Segment) -> Array:
        in_language = segment.in_language(self.language.name)
        return np.asarray(
            in_language & self.filter.passes(segment.texts.field("path"), self.language.conventions)
        )

    @property
    def unfiltered(self) -> "Corpus":
        """All that the caller may see. Names are read and resolved there, and filters share its tables."""
        return self._unfiltered or self

    def filtered(self, wanted: Filter) -> "Corpus":
        """The part of `unfiltered` that passes a filter, whose repositories must be among the visible."""
        whole = self.unfiltered
        if wanted == Filter():
            return whole
        scope = whole.scope if wanted.repositories is None else wanted.repositories
        return Corpus(whole.snapshot, scope, whole.language, (whole, wanted), whole.memory)

    def keep(self, sites: Sites) -> Sites:
        """Of some sites in `unfiltered`, those that pass the query's filters."""
        if not self._unfiltered:
            return sites
        is_wanted = np.array([not self.filter.kinds or kind in self.filter.kinds for kind in UseKind])
        return [
            rows[(owner[segment.site_files[rows]] >= 0) & is_wanted[segment.kinds_at(rows)]]
            if len(rows)
            else rows
            for segment, owner, rows in zip(self.segments, self.owners, sites, strict=True)
        ]

    def derived(self, make: Callable[["Corpus"], Table]) -> Table:
        """`make(self)`, made by the first thread that needs it, and kept for later queries."""
        tables = self._tables
        with self._locks.setdefault(make, threading.Lock()):
            if make not in tables:
                tables[make] = make(self)
        table: Table = tables[make]
        return table

    @property
    def modules(self) -> Modules:
        return self._names()[0]

    @property
    def resolver(self) -> Resolver:
        return self._names()[1]

    def _names(self) -> tuple[Modules, Resolver]:
        """Both remember every name that is asked about, unknown ones too, so they start afresh when full."""
        known = self._resolving
        if self._unfiltered:
            self._resolving = self._unfiltered._names()
            if known and known is not self._resolving:
                self._tables = {}
            return self._resolving
        if known is None or known[1].remembered > _MAX_REMEMBERED:
            if known:
                self._tables = {}  # some hold on to the full resolver
            modules = self.imports.modules()
            resolver = self.language.resolver(modules.outline, modules.script, self.language.conventions)
            known = self._resolving = modules, resolver
        return known

    @cached_property
    def held(self) -> list[tuple[Segment, Array]]:
        """The segments that have any of its files, each with its `owners`."""
        return [part for part in zip(self.segments, self.owners, strict=True) if (part[1] >= 0).any()]

    @cached_property
    def call_count(self) -> int:
        parts = zip(self.segments, self.owners, strict=True)
        return sum(int(segment.files["calls"][owner >= 0].sum()) for segment, owner in parts)

    def visible_calls(self) -> list[Array]:
        """For each segment, rows of its site table."""
        parts = zip(self.segments, self.owners, strict=True)
        return [
            np.flatnonzero((owner >= 0)[segment.site_files[: segment.call_count]]) for segment, owner in parts
        ]

    def aliases(self, word: str, relation: str) -> Counter[str]:
        """With "=", what `word` is an alias of; with "as", its own aliases. Each with its number of files."""
        found: Counter[str] = Counter()
        for segment, owner in self.unfiltered.held:
            aliases = segment.aliases
            for term in aliases.span(f"{word} {relation} "):
                files = aliases.rows[aliases.starts[term] : aliases.starts[term + 1]]
                found[aliases.terms[term].as_py().rpartition(" ")[2]] += int((owner[files] >= 0).sum())
        return +found

    def words(self) -> set[str]:
        """Names that may be called here. `word` says whether one is."""
        return {word for segment, _ in self.held for word in segment.words()}

    def union(self, groups: list[Sites]) -> Sites:
        """Join groups that have no site in common."""
        groups = [sites for sites in groups if any(map(len, sites))] or groups[:1]
        if len(groups) == 1:
            return groups[0]
        joined = map(np.concatenate, zip(*groups, strict=True))
        return [
            rows[np.argsort(each.sites["node"][rows])] if len(rows) else rows
            for each, rows in zip(self.segments, joined, strict=True)
        ]

    def in_order(self, parts: list[tuple[int, Array]]) -> Array:
        """Pairs of a segment and a row, by repository, path and line."""
        if not parts:
            return np.empty((0, 2), int)
        owners, paths, columns, count = [], [], [], 0
        for position, rows in parts:
            segment = self.segments[position]
            is_used = np.zeros(len(segment.files), bool)
            is_used[file_of_row := segment.site_files[rows]] = True
            files, numbers = np.flatnonzero(is_used), np.cumsum(is_used) + count - 1
            columns.append(
                [np.full(len(rows), position), rows, segment.sites["line"][rows], numbers[file_of_row]]
            )
            owners.append(self.owners[position][files])
            paths.append(segment.texts.field("path").take(indices(files)))
            count += len(files)
        places = pa.table({"owner": np.concatenate(owners), "path": pa.concat_arrays(paths)})
        ranks = np.argsort(pc.sort_indices(places, [(name, "ascending") for name in places.column_names]))
        sites = np.hstack(columns)
        return sites[:2, np.argsort(ranks[sites[3]] << 32 | sites[2], kind="stable")].T

    def label(self, identity: int) -> str:
        """The text of a label that occurs in some segment."""
        return next(text for segment in self.segments if (text := segment.label(identity)) is not None)

    def most_called(self, count: int) -> list[str]:
        """The functions and classes that are most widely called, as they are written."""
        texts = map(self.label, self.derived(_labels_by_use))
        return list(islice((text.removesuffix("(#)") for text in texts if not text.startswith("#")), count))

    def repositories_of(self, sites: Sites) -> Array:
        parts = zip(self.segments, self.owners, sites, strict=True)
        return np.concatenate(
            [
                np.empty(0, int),
                *(owner[segment.site_files[rows]] for segment, owner, rows in parts if len(rows)),
            ]
        )

    def locate(self, position: int, row: int) -> Location:
        segment = self.segments[position]
        return Location(*segment.locate(segment.site_files[row], int(segment.sites[row]["line"])))


def _labels_by_use(corpus: Corpus) -> Array:
    """Use in many repositories counts for more than much use in one."""
    pairs = [np.empty(0, np.int64)]
    for segment, owner, rows in zip(corpus.segments, corpus.owners, corpus.visible_calls(), strict=True):
        in_file = np.sort(segment.label_at(rows).astype(np.int64) << 31 | segment.site_files[rows])
        labels, files = np.divmod(in_file[np.diff(in_file, prepend=-1) > 0], 1 << 31)
        pairs.append(labels << 31 | owner[files])
    in_repository, files = np.unique(np.concatenate(pairs), return_counts=True)
    labels, numbers = np.unique(in_repository >> 31, return_inverse=True)
    return labels[np.argsort(-np.bincount(numbers, np.sqrt(files)), kind="stable")]


@lru_cache(maxsize=4)
def _reopen(
    storage: Storage, manifest: bytes, scope: frozenset[str] | None, language: str, wanted: Filter
) -> Corpus:
    """A worker needs no catalog, and so no credentials for one."""
    directory, memory = _kept_for(storage)
    try:
        snapshot = directory.open(Manifest.decode(manifest))
    except SegmentMissing as error:
        raise Unavailable(
            f"a worker cannot open the index at {storage.location}, which may just have changed: {error}"
        ) from error
    return Corpus(snapshot, scope, LANGUAGES[language], memory=memory).filtered(wanted)


@lru_cache(maxsize=4)
def _kept_for(storage: Storage) -> tuple[StoredIndex, Memory]:
    return StoredIndex(storage), Memory()

"""What one query may see: some repositories of one snapshot.

Nothing here depends on how files are spread over segments, or on any other repository. That is why an
updated index answers as a fresh one does, and a limited query as an index of only those repositories.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from itertools import islice
from typing import NamedTuple

import numpy as np

from idiomary.errors import NotFound, Unavailable
from idiomary.sast.graph import Array, Outline
from idiomary.sast.python.library import is_library, library_types
from idiomary.sast.python.references import last_word, root
from idiomary.sast.python.resolution import Resolver
from idiomary.store.directory import IndexDirectory, SegmentMissing
from idiomary.store.manifest import Manifest
from idiomary.store.snapshot import Snapshot
from idiomary.store.storage import Storage

Sites = list[Array]  # for each segment, rows of its site table in node order


class Term(NamedTuple):
    reference: str
    receiver: str


class Location(NamedTuple):
    repository: str
    path: str
    line: int
    cell: int


@dataclass(frozen=True)
class Word:
    """All calls of anything that has one last name, and the terms under which they were written."""

    terms: list[Term]
    sites: Sites
    term_of_site: list[Array]

    @cached_property
    def counts(self) -> Array:
        return np.bincount(np.concatenate([np.empty(0, int), *self.term_of_site]), minlength=len(self.terms))

    def select(self, terms: Collection[int]) -> Sites:
        wanted = np.zeros(len(self.terms), bool)
        wanted[list(terms)] = True
        return [rows[wanted[term]] for rows, term in zip(self.sites, self.term_of_site, strict=True)]


class Corpus:
    def __init__(self, snapshot: Snapshot, repositories: Collection[str] | None = None) -> None:
        self.snapshot = snapshot
        self.scope = None if repositories is None else frozenset(repositories)
        self.segments = snapshot.segments
        self.owners = snapshot.owners
        if repositories is not None:
            if unknown := sorted(set(repositories) - set(snapshot.repositories)):
                raise NotFound(f"no repository is named {unknown[0]!r}; `idiomary status` lists them")
            visible = np.array([name in repositories for name in snapshot.repositories] + [False])
            self.owners = [np.where(visible[owner], owner, -1) for owner in snapshot.owners]
        self.word = lru_cache(maxsize=512)(self._word)
        self.outline = cache(self._outline)
        self._by_node = cache(self._sort_by_node)

    def __reduce__(self) -> tuple[Callable[..., "Corpus"], tuple[object, ...]]:
        """By reference, since tasks carry their corpus to workers."""
        return _reopen, (self.snapshot.storage, self.snapshot.encoded_manifest, self.scope)

    @cached_property
    def resolver(self) -> Resolver:
        loose = [
            name for name in self._modules if "." in name and name.rpartition(".")[0] not in self._modules
        ]
        counts = Counter(map(last_word, loose))
        scripts = {
            stem: name for name in loose if counts[stem := last_word(name)] == 1 and not is_library(stem)
        }
        return Resolver(self.outline, scripts, library_types())

    @cached_property
    def visible_sites(self) -> list[Array]:
        """For each segment, a mask of its site table."""
        return [(owner >= 0)[each.site_files] for each, owner in zip(self.segments, self.owners, strict=True)]

    @cached_property
    def packages(self) -> set[str]:
        """The top-level names of the indexed modules."""
        return {name for name in self._modules if name == root(name)}

    def aliases(self, word: str, relation: str) -> Counter[str]:
        """With "=", what `word` is an alias of; with "as", its own aliases. Each with its number of files."""
        found: Counter[str] = Counter()
        for segment, owner in zip(self.segments, self.owners, strict=True):
            terms, starts = segment.aliases.find(f"{word} {relation}")
            for term, start, end in zip(terms, starts, starts[1:], strict=False):
                found[term.rpartition(" ")[2]] += int((owner[segment.aliases.rows[start:end]] >= 0).sum())
        return +found

    def words(self, prefix: str = "") -> set[str]:
        """Names that may be called here. `word` says whether one is."""
        entries = zip(self.snapshot.manifest.segments, self.owners, strict=True)
        return self.snapshot.words([entry.name for entry, owner in entries if (owner >= 0).any()], prefix)

    def union(self, groups: list[Sites]) -> Sites:
        """Join groups that have no site in common."""
        if len(groups) == 1:
            return groups[0]
        joined = map(np.concatenate, zip(*groups, strict=True))
        return [
            rows[np.argsort(each.sites["node"][rows])]
            for each, rows in zip(self.segments, joined, strict=True)
        ]

    def in_order(self, parts: list[tuple[int, Array]]) -> Array:
        """Pairs of a segment and a row, by repository, path and line."""
        places: list[tuple[int, str]] = []
        columns = [np.empty((4, 0), int)]
        for position, rows in parts:
            segment = self.segments[position]
            files, file_of_row = np.unique(segment.site_files[rows], return_inverse=True)
            columns.append(
                np.array(
                    [
                        np.full(len(rows), position),
                        rows,
                        segment.sites["line"][rows],
                        file_of_row + len(places),
                    ]
                )
            )
            paths = segment.texts.field("path").take(files).to_pylist()
            places += zip(self.owners[position][files].tolist(), paths, strict=True)
        rank = np.argsort(sorted(range(len(places)), key=places.__getitem__))
        sites = np.hstack(columns)
        return sites[:2, np.lexsort((sites[2], rank[sites[3]]))].T

    def sites_in(self, position: int, unit: int) -> Array:
        """The rows of one unit's calls, in node order."""
        rows, units = self._by_node(position)
        return rows[units.searchsorted(np.int32(unit)) : units.searchsorted(np.int32(unit + 1))]

    def _sort_by_node(self, position: int) -> tuple[Array, Array]:
        sites = self.segments[position].sites
        rows = np.argsort(sites["node"])
        return rows, sites["unit"][rows]

    def label(self, identity: int) -> str:
        """The text of a label that occurs in some segment."""
        for segment in self.segments:
            place = int(segment.label_ids.searchsorted(np.uint32(identity)))
            if place < len(segment.label_ids) and segment.label_ids[place] == identity:
                return str(segment.labels[place].as_py())
        raise KeyError(identity)

    def most_called(self, count: int) -> list[str]:
        """The functions and classes that the most files call, as they are written."""
        texts = map(self.label, self._labels_by_use)
        return list(islice((text.removesuffix("(#)") for text in texts if not text.startswith("#")), count))

    @cached_property
    def _labels_by_use(self) -> Array:
        pairs = [np.empty(0, np.int64)]
        for segment, owner in zip(self.segments, self.owners, strict=True):
            labels = segment.nodes["label"][segment.sites["node"]].astype(np.int64)
            in_file = np.sort((labels << 31 | segment.site_files)[owner[segment.site_files] >= 0])
            pairs.append(in_file[np.diff(in_file, prepend=-1) > 0] >> 31)
        labels, files = np.unique(np.concatenate(pairs), return_counts=True)
        return labels[np.argsort(-files, kind="stable")]

    def repositories_of(self, sites: Sites) -> Array:
        parts = zip(self.segments, self.owners, sites, strict=True)
        return np.concatenate(
            [np.empty(0, int), *(owner[segment.site_files[rows]] for segment, owner, rows in parts)]
        )

    def locate(self, position: int, row: int) -> Location:
        segment = self.segments[position]
        return Location(*segment.locate(segment.site_files[row], int(segment.sites[row]["line"])))

    def _word(self, word: str) -> Word:
        holders = self.snapshot.holding(word) if self.segments else set()
        numbers: dict[str, int] = {}
        sites, term_of_site = [], []
        for entry, segment, owner in zip(
            self.snapshot.manifest.segments, self.segments, self.owners, strict=True
        ):
            terms, starts = segment.calls.find(word) if entry.name in holders else ([], np.zeros(1, int))
            rows = np.arange(starts[0], starts[-1])
            local = np.repeat(np.arange(len(terms)), np.diff(starts))
            kept = np.flatnonzero(owner[segment.site_files[rows]] >= 0) if terms else rows
            kept = kept[np.argsort(segment.sites["node"][rows[kept]])]
            number = np.zeros(len(terms), int)
            used = np.unique(local[kept])
            number[used] = [numbers.setdefault(terms[index], len(numbers)) for index in used.tolist()]
            sites.append(rows[kept])
            term_of_site.append(number[local[kept]])
        return Word([Term(*term.split(" ")[1:]) for term in numbers], sites, term_of_site)

    @cached_property
    def _modules(self) -> dict[str, list[tuple[int, int]]]:
        modules = defaultdict(list)
        for position, (segment, owner) in enumerate(zip(self.segments, self.owners, strict=True)):
            names = segment.column("module")
            for file in np.flatnonzero((owner >= 0) & (segment.files["nodes"] > 0)).tolist():
                modules[names[file]].append((position, file))
        return dict(modules)

    def _outline(self, module: str) -> Outline | None:
        outlines = [self.segments[position].outline(file) for position, file in self._modules.get(module, ())]
        return Outline.joined(outlines) if outlines else None


@lru_cache(maxsize=4)
def _reopen(storage: Storage, manifest: bytes, scope: frozenset[str] | None) -> Corpus:
    """A worker needs no catalog, and so no credentials for one."""
    try:
        return Corpus(_directory(storage).open(Manifest.decode(manifest)), scope)
    except SegmentMissing as error:
        raise Unavailable(
            f"a worker cannot open the index at {storage.location}, which may just have changed: {error}"
        ) from error


_directory = lru_cache(maxsize=4)(IndexDirectory)

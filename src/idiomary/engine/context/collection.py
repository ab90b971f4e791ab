"""The top-level classes and functions of a corpus, as documents that are found by their words.

A definition's words are those of its entry in the glossary, of its methods' entries, and of its file's path.
"""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from idiomary import deadlines
from idiomary.ask.components import Field, Trait
from idiomary.ask.lookup import Lookup
from idiomary.ask.words import bags, terms
from idiomary.sast.graph import Array
from idiomary.store.arrays import positions
from idiomary.store.corpus import Corpus
from idiomary.store.segment import Segment, name_hash
from idiomary.store.words import Sites

# As in BM25F. For each field, what a word in it counts, and the length at which it counts half of that.
_FIELD_WEIGHTS, _FIELD_LENGTHS = np.array([4.0, 1.0, 3.0, 1.0]), np.array([4, 12, 8, 40])
_PATH_WEIGHT = 1.0
_METHOD_WEIGHT = 0.6  # of a method's words for its class, if it is the only one


class Collection:
    def __init__(self, corpus: Corpus) -> None:
        self.conventions, self._segments = corpus.language.conventions, corpus.segments
        self._entries = Lookup([segment.glossary.components for segment in corpus.segments], corpus.owners)
        self._first_files = np.cumsum([0, *map(len, corpus.owners)])
        self._owners = np.concatenate(corpus.owners)
        self._repositories = {name.lower(): n for n, name in enumerate(corpus.snapshot.repositories)}
        self._packages = np.concatenate([segment.files["top"] for segment in corpus.segments])
        records, counts = self._entries.records, list(map(_entry_count, corpus.segments, corpus.owners))
        files = records["file"] + np.repeat(self._first_files[:-1], counts)
        order = np.lexsort((records["start"], files))
        is_member = records["traits"] & Trait.METHOD > 0
        self._heads = order[~is_member[order]]  # each definition's own entry, in the order of its file
        self._definition = np.empty(len(order), int)  # of each entry
        self._definition[order] = np.maximum(np.cumsum(~is_member[order]) - 1, 0)
        methods = np.bincount(self._definition, is_member, max(len(self._heads), 1))[self._definition]
        self._shares = np.where(is_member, _METHOD_WEIGHT / np.sqrt(np.maximum(methods, 1)), 1)
        self._files = files[self._heads]
        self._package_hashes = set(self._packages[self._files].tolist())
        self.is_private = records["traits"][self._heads] & Trait.PRIVATE > 0
        places = np.concatenate([segment.files["place"] for segment in corpus.segments])
        self.tiebreaks = self._entries.tiebreaks[self._heads] ^ places[self._files]
        self.positions = self._first_files.searchsorted(self._files, "right") - 1  # of their segments
        self.units = np.empty(len(self), int)
        for position, segment in enumerate(corpus.segments):
            here = self.positions == position
            self.units[here] = _units_of(segment, records[self._heads[here]])
        paths = [path for segment in corpus.segments for path in segment.texts.field("path").to_pylist()]
        self._path_terms, self._path_files = bags(paths, self.conventions.stop_words)

    def __len__(self) -> int:
        return len(self._heads)

    def matches(self, term: int) -> Array:
        """How well each definition has a word, up to 1."""
        entries, fields = self._entries.find(np.array([term | field for field in Field], np.uint64))
        lengths = self._entries.lengths[fields, entries] / _FIELD_LENGTHS[fields]
        amounts = self._shares[entries] * _FIELD_WEIGHTS[fields] / (1 + lengths)
        in_path = np.zeros(len(self._owners), bool)
        in_path[self._path_files[self._path_terms == np.uint64(term)]] = True
        counts = np.bincount(self._definition[entries], amounts, len(self))[: len(self)]
        counts = counts + _PATH_WEIGHT * in_path[self._files]
        return np.asarray(counts / (counts + 1))

    def named(self, term: int) -> Array:
        """The definitions whose whole name is this word."""
        entries, _ = self._entries.find(np.array([term | Field.NAME], np.uint64))
        entries = entries[(self._entries.lengths[Field.NAME, entries] == 1) & (self._shares[entries] == 1)]
        return np.asarray(self._definition[entries])

    def has_package(self, name: str) -> bool:
        return name_hash(name) in self._package_hashes

    def holding(self, sites: Sites) -> Array:
        """The definitions in which any of these sites lie."""
        found = [np.empty(0, int)]
        for position, (segment, rows) in enumerate(zip(self._segments, sites, strict=True)):
            if len(rows):
                first, end = self.positions.searchsorted([position, position + 1])
                units = segment.sites["unit"][rows]
                places = positions(self.units[first:end], units - segment.units["outermost"][units])
                found.append(first + places[places >= 0])
        return np.unique(np.concatenate(found))

    def is_project(self, name: str) -> bool:
        """Whether a word names a repository or a package. `tools` is mostly said elsewhere, and does not."""
        is_name = self.has_package(name) or name in self._repositories
        if not is_name or self.conventions.is_standard(name) or not (inside := self.inside(name)).any():
            return False
        spoken = [self.matches(term) > 0 for term in terms(name, self.conventions.stop_words)]
        mentions = np.logical_and.reduce(spoken) if spoken else inside
        return bool(2 * (mentions & self.using(name)).sum() >= mentions.sum())

    def inside(self, project: str) -> Array:
        """Which definitions lie in the repository or the package of this name."""
        in_package = self._packages == np.uint64(name_hash(project))
        return np.asarray((in_package | (self._owners == self._repositories.get(project, -2)))[self._files])

    def using(self, project: str) -> Array:
        """Those, and the definitions in files that import it."""
        imported = pa.chunked_array([segment.texts.field("imported") for segment in self._segments])
        imports = pc.match_substring_regex(imported, f"(^| ){re.escape(project)}( |$)")
        return np.asarray(self.inside(project) | imports.to_numpy()[self._files])


def _entry_count(segment: Segment, owners: Array) -> int:
    return int((owners[segment.glossary.components.records["file"]] >= 0).sum())


def _units_of(segment: Segment, records: Array) -> Array:
    """The units of a segment's top-level entries, which are in source order.

    Most files have an entry for each outermost unit. The others, such as those with overloads, are read.
    """
    outermost = np.flatnonzero(segment.units["outermost"] == 0)
    starts = segment.units["file"][outermost].searchsorted(np.arange(len(segment.files) + 1))
    files, firsts, counts = np.unique(records["file"], return_index=True, return_counts=True)
    places = np.repeat(starts[files] + 1 - firsts, counts) + np.arange(len(records))  # after the module's own
    is_uneven = np.diff(starts)[files] - 1 != counts
    for file, first, count in np.column_stack([files, firsts, counts])[is_uneven].tolist():
        deadlines.check()
        roots = segment.units["root"][outermost[starts[file] + 1 : starts[file + 1]]]
        ends = segment.graph(file).ranges[roots - segment.first_nodes[file], 1]
        offsets = records["start"][first : first + count]
        places[first : first + count] = starts[file] + 1 + ends.searchsorted(offsets, "right")
    return np.asarray(outermost[places])

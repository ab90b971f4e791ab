"""The top-level classes and functions of a corpus, as documents that are found by their words.

A definition's words are those of its entry in the glossary, of its methods' entries, and of its file's path.
"""

import numpy as np

from idiomary import deadlines
from idiomary.ask.components import Field, Trait, library_keys, word_keys
from idiomary.ask.inventory import Inventory
from idiomary.ask.projects import Projects
from idiomary.ask.words import bags
from idiomary.sast.graph import Array
from idiomary.store.arrays import positions, rows
from idiomary.store.corpus import Corpus
from idiomary.store.segment import Segment
from idiomary.store.words import Sites

# As in BM25F. For each field, what a word in it counts, and the length at which it counts half of that.
_FIELD_WEIGHTS, _FIELD_LENGTHS = np.array([4.0, 1.0, 3.0, 1.0]), np.array([4, 12, 8, 40])
_PATH_WEIGHT = 1.0
_METHOD_WEIGHT = 0.6  # of a method's words for its class, if it is the only one


class Collection:
    def __init__(self, corpus: Corpus) -> None:
        inventory = self._inventory = corpus.derived(Inventory.of)
        self.conventions, self._segments = corpus.language.conventions, corpus.segments
        self.libraries = inventory.projects.indexed
        self._first_files = np.cumsum([0, *map(len, corpus.owners)])
        records, files = (
            inventory.components.records[: inventory.defined],
            inventory.files[: inventory.defined],
        )
        order = np.lexsort((records["start"], files))
        is_member = records["traits"] & (Trait.METHOD | Trait.DETACHED) == Trait.METHOD
        self._heads = order[~is_member[order]]  # each definition's own entry, in the order of its file
        self._definition = np.empty(len(order), int)  # of each entry
        self._definition[order] = np.maximum(np.cumsum(~is_member[order]) - 1, 0)
        methods = np.bincount(self._definition, is_member, max(len(self._heads), 1))[self._definition]
        self._shares = np.where(is_member, _METHOD_WEIGHT / np.sqrt(np.maximum(methods, 1)), 1)
        self._files = files[self._heads]
        self.is_private = records["traits"][self._heads] & Trait.PRIVATE > 0
        # Its own library may not be the one by which it is imported, so any use of its name counts.
        self.is_used = inventory.usage.word_breadth[word_keys(records["key"][self._heads])] > 0
        places = np.concatenate([segment.files["place"] for segment in corpus.segments])
        self.tiebreaks = inventory.components.tiebreaks[self._heads] ^ places[self._files]
        self.positions = self._first_files.searchsorted(self._files, "right") - 1  # of their segments
        self.units = np.empty(len(self), int)
        for position, segment in enumerate(corpus.segments):
            here = self.positions == position
            self.units[here] = _units_of(segment, records[self._heads[here]])
        paths = [path for segment in corpus.segments for path in segment.texts.field("path").to_pylist()]
        path_terms, path_files = bags(paths, self.conventions.stop_words)
        order = np.argsort(path_terms, kind="stable")
        self._path_terms, self._path_files = path_terms[order], path_files[order]

    def __len__(self) -> int:
        return len(self._heads)

    def matches(self, term: int) -> Array:
        """How well each definition has a word, up to 1."""
        entries, fields = self._find([term | field for field in Field])
        lengths = self._inventory.components.lengths[fields, entries] / _FIELD_LENGTHS[fields]
        amounts = self._shares[entries] * _FIELD_WEIGHTS[fields] / (1 + lengths)
        in_path = np.zeros(self._first_files[-1], bool)
        first, end = self._path_terms.searchsorted(np.array([term, term + 1], np.uint64))
        in_path[self._path_files[first:end]] = True
        counts = np.bincount(self._definition[entries], amounts, len(self))[: len(self)]
        counts = counts + _PATH_WEIGHT * in_path[self._files]
        return np.asarray(counts / (counts + 1))

    def named(self, term: int) -> Array:
        """The definitions whose whole name is this word."""
        entries, _ = self._find([term | Field.NAME])
        is_whole = self._inventory.components.lengths[Field.NAME, entries] == 1
        return np.asarray(self._definition[entries[is_whole & (self._shares[entries] == 1)]])

    def holding(self, sites: Sites) -> Array:
        """The definitions in which any of these sites lie."""
        found = [np.empty(0, int)]
        for position, (segment, here) in enumerate(zip(self._segments, sites, strict=True)):
            if len(here):
                first, end = self.positions.searchsorted([position, position + 1])
                units = segment.sites["unit"][here]
                places = positions(self.units[first:end], units - segment.units["outermost"][units])
                found.append(first + places[places >= 0])
        return np.unique(np.concatenate(found))

    def inside(self, projects: Projects) -> Array:
        """Which definitions lie in some repositories or packages."""
        return np.asarray(projects.members[self._heads])

    def using(self, projects: Projects) -> Array:
        """Those, and the definitions in files that use something which only they define."""
        inventory = self._inventory
        elsewhere = inventory.library_numbers[inventory.groups[~projects.members]]
        own = inventory.libraries[np.bincount(elsewhere, minlength=len(inventory.libraries)) == 0]
        is_user = np.zeros(self._first_files[-1], bool)
        for first, segment in zip(self._first_files, self._segments, strict=False):
            callees = segment.glossary.callees
            wanted = positions(own, library_keys(callees.rows["key"][callees.starts[:-1]])) >= 0
            is_user[first + callees.rows["file"][rows(callees.starts, np.flatnonzero(wanted))[0]]] = True
        return np.asarray(self.inside(projects) | is_user[self._files])

    def _find(self, terms: list[int]) -> tuple[Array, Array]:
        entries, causes = self._inventory.components.find(np.array(terms, np.uint64))
        is_defined = entries < self._inventory.defined
        return entries[is_defined], causes[is_defined]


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

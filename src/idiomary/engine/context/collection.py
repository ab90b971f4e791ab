"""The top-level classes and functions of a corpus, as documents that are found by their words.

A definition's words are those of its entry in the glossary, of its methods' entries, and of its file's path.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import pyarrow as pa

from idiomary import deadlines
from idiomary.ask.components import Component, Field, Trait, library_keys, word_keys
from idiomary.ask.indexing import stored_component
from idiomary.ask.inventory import Inventory
from idiomary.ask.projects import Projects
from idiomary.ask.words import bags
from idiomary.sast.graph import Array
from idiomary.store.arrays import distinct, positions, rows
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
        records = inventory.components.records[: inventory.defined]
        files = inventory.files[: inventory.defined]
        order = np.lexsort((records["start"], files))
        is_nested = records["traits"] & (Trait.METHOD | Trait.DETACHED) == Trait.METHOD
        tops = order[~is_nested[order]]  # the entries that have an outermost unit, file by file
        head_of_top = _heads_of(tops, inventory)
        is_head = head_of_top == np.arange(len(tops))
        self._heads = tops[is_head]  # each definition's own entry
        self._top_definitions = (np.cumsum(is_head) - 1)[head_of_top]
        self._definition = np.zeros(len(order), int)  # of each entry
        if len(tops):
            self._definition[order] = self._top_definitions[np.maximum(np.cumsum(~is_nested[order]) - 1, 0)]
        is_member = np.ones(len(order), bool)
        is_member[self._heads] = False
        self._detached = tops[~is_head]
        methods = np.bincount(self._definition, is_member, max(len(self._heads), 1))[self._definition]
        self._shares = np.where(is_member, _METHOD_WEIGHT / np.sqrt(np.maximum(methods, 1)), 1)
        self._files = files[self._heads]
        self.is_class = records["traits"][self._heads] & Trait.CLASS > 0
        self.is_deprecated = records["traits"][self._heads] & Trait.DEPRECATED > 0
        self.is_private = records["traits"][self._heads] & Trait.PRIVATE > 0
        # Its own library may not be the one by which it is imported, so any use of its name counts.
        self.is_used = inventory.usage.word_breadth[word_keys(records["key"][self._heads])] > 0
        places = np.concatenate([segment.files["place"] for segment in corpus.segments])
        self.tiebreaks = inventory.components.tiebreaks[self._heads] ^ places[self._files]
        self._top_starts = files[tops].searchsorted(self._first_files)  # of each segment
        self._top_units = np.empty(len(tops), int)
        for segment, (first, end) in zip(corpus.segments, pairwise(self._top_starts), strict=True):
            self._top_units[first:end] = _units_of(segment, records[tops[first:end]])
        self.positions = self._first_files.searchsorted(self._files, "right") - 1  # of their segments
        self.units = self._top_units[is_head]
        self._detached_units = self._top_units[~is_head]
        paths = pa.concat_arrays([segment.texts.field("path") for segment in corpus.segments])
        own_files = distinct(self._files)
        path_terms, holders = bags(paths.take(own_files).to_pylist(), self.conventions.stop_words)
        order = np.argsort(path_terms)
        self._path_terms, self._path_files = path_terms[order], own_files[holders[order]]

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
                first, end = self._top_starts[position : position + 2]
                units = segment.sites["unit"][here]
                places = positions(self._top_units[first:end], units - segment.units["outermost"][units])
                found.append(self._top_definitions[first + places[places >= 0]])
        return np.unique(np.concatenate(found))

    def detached_units(self, number: int) -> list[int]:
        """Those of a definition's methods that are written outside it."""
        return list(map(int, self._detached_units[self._definition[self._detached] == number]))

    def implementing(self, api: str) -> Array:
        """The types that have detached methods with all the names that an interface lists, as in Go."""
        entries = self._inventory.defining(api) if len(self._detached) else []
        if not entries:
            return np.empty(0, int)
        keys = self._inventory.components.records["key"]
        listed = np.flatnonzero((self._definition == self._definition[entries[0]]) & (self._shares < 1))
        wanted = np.unique(word_keys(keys[np.setdiff1d(listed, self._detached)]))
        having = self._detached[np.isin(word_keys(keys[self._detached]), wanted)]
        types, counts = np.unique(self._definition[having], return_counts=True)
        return np.asarray(types[counts == len(wanted)])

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


def _heads_of(tops: Array, inventory: Inventory) -> Array:
    """For each of these entries, its own place among them; for a detached method, that of its type if it can.

    Only a type in the same file counts, since a skeleton is cut from one file.
    """
    heads = np.arange(len(tops))
    traits, files = inventory.traits[tops], inventory.files[tops]
    is_detached = traits & np.uint8(Trait.DETACHED) > 0
    is_type = (traits & np.uint8(Trait.CLASS) > 0) & np.isin(files, files[is_detached])

    def named(chosen: Array) -> Iterator[tuple[int, int, Component]]:
        for place in np.flatnonzero(chosen).tolist():
            yield place, files.item(place), stored_component("", inventory.components.content(tops[place]), 0)

    types = {(file, component.name): place for place, file, component in named(is_type & ~is_detached)}
    for place, file, component in named(is_detached):
        heads[place] = types.get((file, component.owner), place)
    return heads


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
    # A definition may have no unit of its own, and then takes its file's last.
    return np.asarray(outermost[np.minimum(places, np.repeat(starts[files + 1] - 1, counts))])

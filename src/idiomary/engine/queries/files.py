"""Read positions and names out of a stored file, from its graph and its text. Nothing is parsed again."""

import re
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from idiomary.languages.interface import Header
from idiomary.sast import kinds, slots
from idiomary.sast.graph import Array
from idiomary.store.corpus import Corpus, Location

_MAX_TEXT = 300  # bytes of a line on either side of a name; generated files have lines of megabytes
_MAX_SEARCHED = 20_000  # bytes


class StoredFile:
    """Nodes are numbered within the file, whose own code is the unit at 0."""

    def __init__(self, corpus: Corpus, position: int, file: int) -> None:
        self.segment, self.file, self.language = corpus.segments[position], file, corpus.language
        self.graph = self.segment.graph(file)
        self._names = {0: ""}

    @cached_property
    def units(self) -> Array:
        """Their roots, and the end of the last."""
        return np.append(np.flatnonzero(self.graph.nodes["kind"] == kinds.UNIT), len(self.graph.nodes))

    @cached_property
    def _line_feeds(self) -> Array:
        return np.flatnonzero(np.frombuffer(self.graph.source, np.uint8) == ord("\n"))

    def node_at(self, row: int) -> int:
        """The node of one of the segment's sites."""
        return int(self.segment.sites["node"][row] - self.segment.first_nodes[self.file])

    def unit_of(self, node: int) -> int:
        return int(self.units[self.units.searchsorted(node, "right") - 1])

    def nodes_in(self, unit: int, kind: int) -> list[int]:
        end = self.units[self.units.searchsorted(unit, "right")]
        return list(map(int, unit + np.flatnonzero(self.graph.nodes["kind"][unit:end] == kind)))

    def inner_units(self, unit: int) -> Iterator[int]:
        """The functions and classes that a unit itself defines."""
        return map(self.graph.twin, self.nodes_in(unit, kinds.DEFINITION))

    def header(self, unit: int) -> Header:
        return self.language.documentation.header(self.graph.source, self.graph.span(unit)[0])

    def name_of(self, unit: int) -> str:
        """Within the module, as in `Class.method`."""
        inner = []
        while unit not in self._names:
            inner.append(unit)
            unit = self.unit_of(self.graph.twin(unit))
        name = self._names[unit]
        for each in reversed(inner):
            header = self.header(each)
            name = self._names[each] = ".".join(filter(None, [name, header.owner, header.name]))
        return name

    def statement_of(self, node: int) -> int:
        while self.graph.slot(node) > slots.CLAUSE:
            node = self.graph.parent(node)
        return node

    def name_in(self, node: int, word: str) -> int:
        """The offset at which a use writes its name: after its receiver or decorators, and before the rest.

        An alias spells another word, and stands at the start.
        """
        graph, (start, end) = self.graph, self.graph.span(node)
        if graph.kind(node) == kinds.UNIT and node and (header := self.header(node)).name == word:
            return header.name_start
        after = start
        if (child := graph.first_child(node)) is not None and graph.slot(child) == slots.RECEIVER:
            after, child = graph.span(child)[1], graph.next_sibling(child)
        if child is not None:
            end = graph.span(child)[0]
        comment, name = (re.escape(text.encode()) for text in (self.language.conventions.comment, word))
        words = re.compile(rb"(%s[^\n]*)|(?<![\w\x80-\xff])%s(?![\w\x80-\xff])" % (comment, name))
        for first in (after, max(start, after - _MAX_SEARCHED)):
            matches = words.finditer(graph.source, first, min(end, after + _MAX_SEARCHED))
            if offsets := [match.start() for match in matches if not match[1]]:
                return offsets[-1]
        return start

    def locate(self, offset: int) -> Location:
        return Location(*self.segment.locate(self.file, int(self._line_feeds.searchsorted(offset)) + 1))

    def line_start(self, offset: int) -> int:
        return self.graph.source.rfind(b"\n", 0, offset) + 1

    def column(self, offset: int) -> int:
        """In characters, from 1."""
        return len(self.graph.source[self.line_start(offset) : offset].decode(errors="replace")) + 1

    def line(self, offset: int) -> str:
        """The text of the line round an offset, without its indentation."""
        source, start = self.graph.source, self.line_start(offset)
        first = max(start, offset - _MAX_TEXT)
        text = source[first : offset + _MAX_TEXT + 1].partition(b"\n")[0]
        is_cut = first + len(text) > offset + _MAX_TEXT
        return (
            ("..." if first > start else "")
            + text.decode(errors="ignore").strip()
            + ("..." if is_cut else "")
        )

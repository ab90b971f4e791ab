"""Copy the chosen statements from the source, with a gap for each run of statements that is left out.

The author's layout is kept, since in Go and JavaScript line breaks carry meaning. A function in an expression
is cut like any block if the story enters it. If not, it loses its body unless it is short.
"""

import re
from collections.abc import Iterator, Set
from itertools import groupby

from idiomary.languages.braces.examples.drafts import ESSENTIAL, GAP, INSERTED, MARKED, Draft, Edit
from idiomary.languages.braces.headers import header
from idiomary.sast import kinds, slots
from idiomary.sast.excerpts import TooLong
from idiomary.sast.graph import Graph
from idiomary.sast.marks import Marks

_SHORT_FUNCTION, _SHORT_FUNCTION_LINES = 200, 4  # bytes, and line breaks
_HUGE = 60_000  # bytes
_BURIED = 6  # lines of a statement round the call that it is shown for
_MAX_HEADER = 400
_GROUPS = (b"var ", b"const ", b"type ")
_BLOCKS = (kinds.BLOCK, kinds.UNIT)
_WORDS = re.compile(rb"//[^\n]*|/\*.*?\*/|([^\s,]+)", re.DOTALL)
# The words of a statement that its label stands for. Its other words are this place's own choice.
_KEYWORDS = re.compile(
    rb"//[^\n]*|/\*.*?\*/|(\b(?:if|else|for|range|while|do|try|catch|finally|switch|select|case|return|throw|"
    rb"defer|go|synchronized|extends|implements)\b|[-=]>|<-|[-+*/|&:]?=(?!=))",
    re.DOTALL,
)
_TERMINATOR = re.compile(rb"(?:[ \t]*[;,])?")
_ELSE = re.compile(rb"\s*(?:else\s*)?\Z")
_INDENT = re.compile(rb"[ \t]*")


class Splicer:
    def __init__(self, graph: Graph, statements: Set[int], marks: Marks) -> None:
        self._graph, self._source, self._chosen, self._marks = graph, graph.source, statements, marks
        self._starts = [graph.span(each)[0] for each in statements]
        self._words = list(self._marked_words())

    def draft(self) -> Draft:
        graph, parts = self._graph, list[Draft]()
        outermost = [each for each in self._chosen if self.holder(each) not in self._chosen]
        expected = None
        for statement in sorted(outermost, key=graph.span):
            if parts and graph.in_body(statement) != expected:
                parts.append(Draft.plain(GAP + b"\n", INSERTED))
            parts += [self._statement(statement), Draft.plain(b"\n")]
            expected = graph.next_sibling(graph.in_body(statement))
        return Draft.joined(parts)

    def holder(self, statement: int) -> int:
        """The block in which a statement stands, or the statement in which a function does."""
        graph = self._graph
        node = graph.parent(graph.in_body(statement))
        while graph.slot(node) > slots.CLAUSE and graph.kind(node) != kinds.BLOCK:
            node = graph.parent(node)
        return node

    def _statement(self, statement: int) -> Draft:
        """At the left margin. Of a long one, only the call that holds the pattern."""
        core, _ = self._marks.core(statement)
        while self._graph.slot(core) == slots.RECEIVER:  # a chain of calls is never cut short
            core = self._graph.parent(core)
        (start, end), (first, last) = self._graph.span(statement), self._graph.span(core)
        is_alone = self._graph.kind(core) == kinds.CALL and self._graph.kind(statement) not in _BLOCKS
        is_buried = self._source.count(b"\n", start, first) + self._source.count(b"\n", last, end) > _BURIED
        if core != statement and is_alone and is_buried:
            is_element = self._source.startswith(b"<", first)
            if is_element or not any(start < each < first or last < each < end for each in self._starts):
                ending = (
                    b";"
                    if self._source.endswith(b";", start, self._end(statement)) and not is_element
                    else b""
                )
                return Draft.joined([self._copy(core, last), Draft.plain(ending)])
        return Draft.joined(
            [Draft.plain(self._group_keyword(start)), self._copy(statement, self._end(statement))]
        )

    def _group_keyword(self, start: int) -> bytes:
        """Of a line in one of Go's groups, such as `var ( ... )`."""
        indent, earliest = self._indent(start), max(start - _HUGE, 0)
        closed = self._source.rfind(b"\n" + indent[:-1] + b")", earliest, start)
        opened, keyword = max(
            (self._source.rfind(b"\n%s%s(\n" % (indent[:-1], each), earliest, start), each)
            for each in _GROUPS
        )
        return keyword if indent and opened > closed else b""

    def _copy(self, node: int, end: int) -> Draft:
        start = self._graph.span(node)[0]
        parts, position = [], start
        for edit in [*sorted(self._omissions(node)), Edit(end, end)]:
            if edit.start - position > _HUGE:
                raise TooLong
            parts += [self._piece(position, edit.start, start), Draft.plain(edit.text, INSERTED)]
            position = max(position, edit.end)
        draft = Draft.joined(parts)
        margin = re.compile(rb"(?<=\n)[ \t]{1,%d}" % max(len(self._indent(start)), 1))
        indents = margin.finditer(draft.text) if self._indent(start) else ()
        return draft.edited(Edit(*match.span()) for match in indents)

    def _indent(self, offset: int) -> bytes:
        line = self._source.rfind(b"\n", max(offset - _MAX_HEADER, 0), offset) + 1
        match = _INDENT.match(self._source, line, offset) if line else None
        return match[0] if match else b""

    def _end(self, statement: int) -> int:
        end = self._graph.span(statement)[1]
        while self._source[end - 1 : end].isspace():  # a `case` of Go's ends with its line
            end -= 1
        terminator = _TERMINATOR.match(self._source, end)
        return terminator.end() if terminator else end

    def _piece(self, start: int, end: int, outermost: int) -> Draft:
        roles = bytearray(max(end - start, 0))
        for first in (each for each in self._starts if max(start, outermost + 1) <= each < end):
            roles[first - start] = ESSENTIAL
        for first, last in self._words:
            if start <= first and last <= end:
                roles[first - start : last - start] = bytes([MARKED]) * (last - first)
        return Draft(self._source[start:end], bytes(roles))

    def _marked_words(self) -> Iterator[tuple[int, int]]:
        graph, marks = self._graph, self._marks
        for node in filter(marks.has_words, marks.nodes):
            kind, (position, last) = graph.kind(node), graph.span(node)
            if kind == kinds.DEFINITION:
                continue
            if marks.has_name(node):
                found = header(self._source, position)
                yield found.name_start, found.name_start + len(found.name.encode())
            children = list(map(graph.span, graph.children(node, in_header=True)))
            if kind in _BLOCKS:
                after = children[-1][1] if children else position
                last = min(last, self._source.find(b"{", after, last) + 1 or after)
            if kind == kinds.COLLECTION and not children:  # no pattern sees inside a table
                children = [(self._source.find(b"{", position, last) + 1 or position + 1, last - 1)]
            words = _KEYWORDS if kind in (*_BLOCKS, kinds.STATEMENT) else _WORDS
            for child_start, child_end in [*children, (last, last)]:
                matches = words.finditer(self._source, position, min(child_start, position + _HUGE))
                yield from (match.span() for match in matches if match[1])
                position = max(position, child_end)

    def _omissions(self, node: int) -> Iterator[Edit]:
        graph = self._graph
        node = graph.twin(node) if graph.kind(node) == kinds.DEFINITION else node
        start, end = graph.span(node)
        if node not in self._chosen and self._is_short(start, end):
            return
        children = graph.children(node)
        for (is_shown, slot), group in groupby(children, lambda each: (self._shows(each), graph.slot(each))):
            run = list(group)
            if not is_shown:
                yield self._gap(run, slot)
                continue
            for child in run:
                if slot <= slots.CLAUSE or self._source.find(b"{", *graph.span(child)) >= 0:
                    yield from self._omissions(child)

    def _is_short(self, start: int, end: int) -> bool:
        """Whether an expression can be shown whole, and the story does not enter it."""
        if end - start > _SHORT_FUNCTION or self._source.count(b"\n", start, end) > _SHORT_FUNCTION_LINES:
            return False
        return not any(start <= each < end for each in self._starts)

    def _shows(self, child: int) -> bool:
        graph = self._graph
        if graph.slot(child) > slots.CLAUSE:
            return True
        return (graph.twin(child) if graph.kind(child) == kinds.DEFINITION else child) in self._chosen

    def _gap(self, run: list[int], slot: int) -> Edit:
        start, end = self._graph.span(run[0])[0], self._end(run[-1])
        if slot == slots.BODY or self._source.startswith((b"case", b"default"), start):
            return Edit(start, end, GAP)
        before = _ELSE.search(self._source, max(start - _MAX_HEADER, 0), start)
        indent = self._indent(self._graph.span(self._graph.parent(run[0]))[0])
        return Edit(before.start() if before else start, end, b"\n" + indent + GAP)

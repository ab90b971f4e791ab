"""The text of one statement, with marks round the words of the pattern.

Only the nodes above the pattern are visited, and the rest is copied from the source. Of a huge part only the
beginning is read, so the time does not depend on what stands round the pattern.
"""

import re
from collections.abc import Set
from functools import lru_cache

from idiomary.languages.python.examples import strings
from idiomary.languages.python.examples.tokens import CLOSERS, GAP, TOKEN, is_blank
from idiomary.languages.python.parsing import STRING
from idiomary.sast import kinds, labels, slots
from idiomary.sast.excerpts import END_MARK, MARK, TooLong
from idiomary.sast.graph import Graph
from idiomary.sast.labels import label_id
from idiomary.sast.marks import Marks

_HUGE = 3000  # bytes
_FIRST_ITEMS = 16  # nodes, of which a dictionary's item has two
_MAX_PARTS = 400  # of a header, or of anything else that cannot lose some
_MAX_HUGE_DEPTH = 6
_PUNCTUATION = re.compile(rf"{STRING}|#[^\n]*|[][(){{}}:,'\"]".encode())
_STRING = re.compile(rf"[a-zA-Z]{{0,2}}(?:{STRING})")
_DEFINED_NAME = re.compile(rf"((?:def|class){END_MARK}\s+)(\w+)")
_LISTS = {label_id(label) for label in ("[#]", "{#}", "{#: #}", labels.TUPLE)}
_BLOCK_WORDS = "def class if elif else while with try except finally match case"
_STATEMENT_WORDS = "return raise assert del break continue pass type import global"
_OPERATORS = ("", "+", "-", "*", "/", "//", "%", "**", "@", "&", "|", "^", "<<", ">>")
# The words of a statement that its label stands for. Its other words are this place's own choice.
_KEYWORDS = {
    label_id(labels.FOR): ("for", "in"),
    **{label_id(f"{word} #:"): (word,) for word in _BLOCK_WORDS.split()},
    **{label_id(f"{word} #"): (word,) for word in _STATEMENT_WORDS.split()},
    **{label_id(f"# {operator}= #"): (f"{operator}=",) for operator in _OPERATORS},
}


class Printer:
    def __init__(self, graph: Graph, marked: Set[int]) -> None:
        self._graph, self.marks = graph, Marks(graph, marked)
        self.kept = self.marks.kept

    def text(self, node: int, depth: int = 0) -> str:
        """`depth` counts the huge parts round this one that hold nothing of the pattern."""
        graph = self._graph
        kind, (start, end) = graph.kind(node), graph.span(node)
        if kind in (kinds.BLOCK, kinds.UNIT):
            children = self._children(node)
            return self._filled(node, children, self._header_end(node, children), depth)
        is_kept = node in self.kept
        if end - start <= _HUGE:
            if not is_kept:
                return graph.source[start:end].decode()
            return self._filled(node, self._children(node), end, depth)
        if not is_kept and depth > _MAX_HUGE_DEPTH:
            return "(...)" if graph.slot(node) == slots.RECEIVER else "..."
        if kind == kinds.LITERAL or (kind == kinds.TEMPLATE and not self.kept.get(node)):
            return _first_words(graph.source[start : start + _HUGE].decode(errors="ignore"))
        if kind == kinds.COLLECTION and graph.first_child(node) is None:
            return _first_rows(graph.source, start)
        if kind == kinds.CALL or graph.label(node) in _LISTS:
            return self._items(node, depth + (not is_kept))
        return self._filled(node, self._children(node), end, depth + (not is_kept))

    def _children(self, node: int, most: int = _MAX_PARTS) -> list[int]:
        graph, found = self._graph, list[int]()
        child = graph.first_child(node)
        while child is not None and graph.slot(child) > slots.CLAUSE and len(found) < most:
            found.append(child)
            child = graph.next_sibling(child)
        if len(found) == _MAX_PARTS:
            raise TooLong
        return sorted(found, key=graph.span) if len(found) > 1 else found

    def _header_end(self, node: int, children: list[int]) -> int:
        position, level = self._graph.span(children[-1])[1] if children else self._graph.span(node)[0], 0
        for match in _PUNCTUATION.finditer(self._graph.source, position, position + _HUGE):
            if match[0] == b":" and not level:
                return match.end()
            level = max(level + (match[0] in b"([{") - (match[0] in b")]}"), 0)
        raise TooLong

    def _filled(self, node: int, children: list[int], end: int, depth: int) -> str:
        graph, position, text = self._graph, self._graph.span(node)[0], ""
        for child in children:
            child_start, child_end = graph.span(child)
            text += self._own(node, position, child_start, child) + self.text(child, depth)
            position = child_end
        return text + self._own(node, position, end)

    def _items(self, node: int, depth: int) -> str:
        """A huge call or collection, with its first items and those that hold the pattern."""
        graph = self._graph
        shown = {*self._children(node, _FIRST_ITEMS), *self.kept.get(node, ())}
        for child in list(shown):  # a key and its value go together
            if graph.slot(child) == slots.KEY:
                shown.add(graph.next_sibling(child) or child)
            elif child > node + 1 and graph.slot(before := _previous_sibling(graph, child)) == slots.KEY:
                shown.add(before)
        (position, end), text, expected = graph.span(node), "", graph.first_child(node)
        for child in sorted(shown):
            start, child_end = graph.span(child)
            if child == expected:
                text += self._own(node, position, start)
            else:
                text += f"{_closers(text)[:-1]}, {GAP}, {self._opened(child)}"
            text += self.text(child, depth)
            position, expected = child_end, graph.next_sibling(child)
        if expected is None:
            return text + self._own(node, position, end)
        closers, is_marked = _closers(text), node in self.marks.nodes
        return f"{text}{closers[:-1]}, {GAP}{_marked(closers[-1:]) if is_marked else closers[-1:]}"

    def _opened(self, item: int) -> str:
        """The parentheses round an item, which belong to no node."""
        graph = self._graph
        between = graph.source[graph.span(_previous_sibling(graph, item))[1] : graph.span(item)[0]]
        return "(" * _PUNCTUATION.findall(between).count(b"(")

    def _own(self, node: int, start: int, end: int, following: int | None = None) -> str:
        """A piece of a node's own text, which ends where the child `following` begins."""
        graph = self._graph
        if end - start > 10 * _HUGE:
            raise TooLong
        text = graph.source[start:end].decode()
        if not text or not self.marks.has_words(node):
            return text
        kind, label = graph.kind(node), graph.label(node)
        if kind == kinds.COLLECTION and graph.first_child(node) is None:  # no pattern sees inside a table
            is_bracketed = text[0] in CLOSERS and label != label_id(labels.TUPLE)
            return _marked(text[0]) + text[1:-1] + _marked(text[-1]) if is_bracketed else text
        if kind not in (kinds.STATEMENT, kinds.BLOCK, kinds.UNIT):
            return _marked(text)
        introducers = ("@", "as") if following in self.kept else ()
        text = _marked(text, (*_KEYWORDS.get(label, ()), *introducers))
        return _DEFINED_NAME.sub(rf"\1{MARK}\2{END_MARK}", text) if self.marks.has_name(node) else text


@lru_cache(maxsize=4096)  # most texts are the same few brackets, commas and names
def _marked(text: str, only: tuple[str, ...] | None = None) -> str:
    return "".join(
        token
        if is_blank(token) or token == "," or not (only is None or token in only)
        else MARK + token + END_MARK
        for token in TOKEN.findall(text)
    )


def _previous_sibling(graph: Graph, node: int) -> int:
    parent, before = graph.parent(node), node - 1
    while graph.parent(before) != parent:
        before = graph.parent(before)
    return before


def _closers(text: str) -> str:
    """What closes the brackets that the text leaves open."""
    closers = ""
    for token in TOKEN.findall(text):
        word = token.strip(MARK + END_MARK)
        closers = CLOSERS[word] + closers if word in CLOSERS else closers.removeprefix(word)
    return closers


def _first_words(text: str) -> str:
    """A string, of which only the beginning is given."""
    _, quotes = strings.opening_of(text)
    if not quotes:
        return "..."
    string = match[0] if (match := _STRING.match(text)) and match[0][-3:] != quotes[:2] else text + quotes
    return strings.beginning(string, strings.SHORTENED, goes_on=True)


def _first_rows(source: bytes, start: int) -> str:
    """A table of constants, whose items are no nodes, up to the last item that begins soon enough."""
    end = start
    for match in _PUNCTUATION.finditer(source, start, start + _HUGE):
        if match[0] in b"'\"" or (
            match[0] in (b'""', b"''") and source.startswith(match[0][:1], match.end())
        ):
            break  # a string that goes on
        end = match.end() if match[0] in b"([{," else end
    text = source[start:end].decode()
    return text + GAP + f", {GAP}".join(_closers(text))

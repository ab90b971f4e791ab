"""The *parts* of some code: its calls and their arguments, its blocks, and its classes' bases and members.

A snippet has lost its surroundings, so its labels may differ from those of the very place that it was copied
from. Parts go by what is written, and do not. They say exactly what a place lacks of a snippet.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from idiomary.engine.review.unseen import WORD
from idiomary.sast import kinds, labels, slots
from idiomary.sast.graph import UseKind
from idiomary.sast.labels import label_id
from idiomary.sast.references import BUILTINS, last_word
from idiomary.store.segment import Segment

_CALLEE = re.compile(rb"(?:new\s+|<)?([\w$.\x80-\xff]*)")
_LONG, _UNNAMED = map(label_id, (labels.LONG_LITERAL, labels.UNNAMED_CALL))
_BLOCKS = {
    label_id(each): each.split()[0] for each in (labels.WITH, labels.FOR, labels.WHILE, labels.TRY, labels.IF)
}


class Part(NamedTuple):
    text: str  # as it is shown
    spellings: frozenset[str]  # another place has the part if it has any of these
    node: int
    word: str = ""  # under which the index lists such a use, if it is one
    kind: int = UseKind.CALL
    within: str = ""  # the text of the part that it is a detail of


class Parts:
    """Of one file. Nodes are counted within it."""

    def __init__(self, segment: Segment, file: int) -> None:
        self._graph = segment.graph(file)
        self._label = cache(lambda label: segment.label(label) or "")

    def between(self, start: int, end: int) -> Iterator[Part]:
        graph, nodes = self._graph, self._graph.nodes[start:end]
        wanted = np.isin(nodes["kind"], (kinds.CALL, kinds.BLOCK, kinds.UNIT))
        for node in (start + np.flatnonzero(wanted)).tolist():
            if graph.kind(node) == kinds.CALL:
                yield from self._call(node)
            elif graph.kind(node) == kinds.UNIT:
                yield from self._class(node)
            elif keyword := _BLOCKS.get(graph.label(node)):
                yield _part(keyword, node)

    def _call(self, node: int) -> Iterator[Part]:
        graph, (written, full) = self._graph, self._names(node)
        if not (word := last_word(written)):
            return
        text = f"{written}()"
        spellings = {text, f"{full}()"} if full else {text}
        yield Part(text, frozenset(spellings), node, last_word(full) or word)
        for child in graph.children(node):
            label, is_keyword = self._label(graph.label(child)), graph.kind(child) == kinds.KEYWORD
            name = label.removesuffix("#") if is_keyword else ""
            if is_keyword:
                yield _part(f"{word}({name})", child, text)
            if graph.slot(child) != slots.RECEIVER and (value := self._value(child + is_keyword)):
                yield _part(f"{word}({name}{value})", child, f"{word}({name})" if is_keyword else text)

    def _names(self, call: int) -> tuple[str, str]:
        """What is called, as written but without any object; and its full name, if that is known."""
        graph, label = self._graph, self._label(self._graph.label(call))
        if graph.label(call) == _UNNAMED:
            callee = graph.first_child(call)
            if callee is None or graph.kind(callee) not in (kinds.VARIABLE, kinds.ATTRIBUTE):
                return "", ""
            *owner, word = WORD.findall(graph.text(callee)) or [""]
            return "." * bool(owner) + word, ""
        if label.startswith("#"):
            return label[1:].removesuffix("(#)"), ""
        start, end = graph.span(call)
        callee_text = _CALLEE.match(graph.source, start, end)
        full = label.removesuffix("(#)").removeprefix(BUILTINS)
        return (callee_text[1].decode(errors="replace") if callee_text else "") or full, full

    def _value(self, node: int) -> str:
        graph = self._graph
        if node < len(graph.nodes) and graph.kind(node) == kinds.CALL:
            return (word := last_word(self._names(node)[0])) and f"{word}()"
        is_short = (
            node < len(graph.nodes) and graph.kind(node) == kinds.LITERAL and graph.label(node) != _LONG
        )
        return self._label(graph.label(node)) if is_short else ""

    def _class(self, root: int) -> Iterator[Part]:
        graph = self._graph
        for child in graph.children(root) if self._label(graph.label(root)) == labels.CLASS else ():
            if graph.slot(child) == slots.BASE and graph.kind(child) != kinds.CALL:
                name = WORD.findall(re.split(r"[\[<(]", graph.text(child))[0])
                if name:
                    yield _part(f"class({name[-1]})", child)._replace(word=name[-1], kind=UseKind.SUBCLASS)
            elif graph.kind(child) == kinds.DEFINITION and (
                name := WORD.findall(self._label(graph.label(child)))[1:]
            ):
                yield _part(f"method {name[-1]}", child)._replace(word=name[-1], kind=UseKind.OVERRIDE)


def spellings_of(parts: Iterator[Part]) -> set[str]:
    """All that a place offers. Where a snippet cannot tell what `os` is, `os.stat()` is just `.stat()`."""
    found: set[str] = set()
    for part in parts:
        found |= part.spellings
        if part.word and part.kind == UseKind.CALL:
            found |= {f".{last_word(each)}" for each in part.spellings}
    return found


def _part(text: str, node: int, within: str = "") -> Part:
    return Part(text, frozenset([text]), node, within=within)

"""Drop a draft's comments, and shorten its long strings and lists. What holds part of the pattern stays."""

import re
from collections.abc import Iterator
from itertools import groupby

from idiomary.languages.braces.examples.drafts import ESSENTIAL, GAP, INSERTED, MARKED, Draft, Edit
from idiomary.sast.grammar import Syntax, parts

_MAX_STRING, _SHORTENED = 96, 52  # bytes
_LONG_LIST, _LONG_LIST_LINES = 240, 7
_FIRST_ITEMS, _FIRST_BYTES, _FIRST_LINES = 5, 200, 6
STRINGS = frozenset(
    ["string", "template_string", "string_literal", "interpreted_string_literal", "raw_string_literal"]
)
_LISTS = frozenset(
    ["array", "object", "array_initializer", "element_value_array_initializer", "literal_value"]
)
_ELEMENTS = frozenset(["jsx_element", "jsx_opening_element", "jsx_self_closing_element"])
_QUOTES = re.compile(rb'"""|.')
# A cut falls between these, so never inside an escape, a hole or a character.
_PIECE = re.compile(rb"\\\w+|\\.|\$\{(?:[^{}]|\{[^{}]*\})*\}|[\w\x80-\xff]+|(\s+)|\$(?!\{)|[^$\\]", re.DOTALL)
_COMMA = re.compile(rb"(?:\s*,)?")
_EMPTY_BRACES = re.compile(rb"\{\s*/\*(?:(?!\*/).)*\*/\s*\}", re.DOTALL)


def shortenings(draft: Draft, syntax: Syntax) -> Iterator[Edit]:
    pending = [syntax]
    while pending:
        node = pending.pop()
        kind, (start, end) = node.type, node.byte_range
        if kind.endswith("comment") or (
            kind == "jsx_expression" and _EMPTY_BRACES.fullmatch(draft.text, start, end)
        ):
            if not draft.has(INSERTED, start, start + 1):
                yield Edit(start, end + draft.text.startswith(b" ", end))
        elif kind in STRINGS:
            is_long = end - start > _MAX_STRING or b"\n" in draft.text[start:end]
            if is_long and not _is_needed(draft, start, end):
                yield Edit(start, end, _beginning(draft.text[start:end]))
        elif (
            end - start > _MAX_STRING
            or draft.text.find(b"/", start, end) >= 0
            or draft.text.find(b"\n", start, end) >= 0
        ):
            if (kind in _LISTS or kind in _ELEMENTS) and _is_long(draft, start, end):
                yield from _later_items(draft, node)
            pending += node.named_children


def _is_needed(draft: Draft, start: int, end: int) -> bool:
    return draft.has(MARKED, start, end) or draft.has(ESSENTIAL, start, end)


def _is_long(draft: Draft, start: int, end: int) -> bool:
    text = draft.text[start:end]
    return len(b" ".join(text.split())) > _LONG_LIST or text.count(b"\n") > _LONG_LIST_LINES


def _beginning(string: bytes) -> bytes:
    quotes = match[0] if (match := _QUOTES.match(string)) else b""
    body, shown = string[len(quotes) : -len(quotes)].strip(), b""
    position = 0
    while (piece := _PIECE.match(body, position)) and len(shown) + len(piece[0].strip()) <= _SHORTENED:
        shown += b" " if piece[1] or piece[0] in (b"\\\n", b"\\\r") else piece[0]
        position = piece.end()
    shown += b"..." if position < len(body) else b""
    if quotes == b'"""':  # a Java text block begins with a line break
        return quotes + b"\n    " + shown + (b" " if shown.endswith(b'"') else b"") + quotes
    return quotes + shown + quotes


def _later_items(draft: Draft, node: Syntax) -> Iterator[Edit]:
    """Of a collection, or of the children or attributes of a JSX element."""
    items, gap = parts(node), GAP
    if node.type == "jsx_element":
        items, gap = (
            [each for each in items[1:-1] if draft.text[slice(*each.byte_range)].strip()],
            b"{%s}" % GAP,
        )
    elif node.type in _ELEMENTS:
        items = [each for each in items if each.type in ("jsx_attribute", "jsx_expression")]
    kept, size, lines = [], 0, 0
    for index, item in enumerate(items):
        text = draft.text[slice(*item.byte_range)]
        size, lines = size + len(b" ".join(text.split())), lines + text.count(b"\n") + 1
        is_early = index < _FIRST_ITEMS and size <= _FIRST_BYTES and lines <= _FIRST_LINES
        kept.append(is_early or _is_needed(draft, *item.byte_range))
    if kept and not any(kept):
        kept[0] = True
    for is_kept, pairs in groupby(zip(kept, items, strict=True), lambda pair: pair[0]):
        run = [item for _, item in pairs]
        if not is_kept and (len(run) > 1 or run[0].end_byte - run[0].start_byte > _SHORTENED):
            comma = _COMMA.match(draft.text, run[-1].end_byte)
            yield Edit(run[0].start_byte, comma.end() if comma else run[-1].end_byte, gap)

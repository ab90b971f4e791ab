"""A tree-sitter grammar: parsing within a time limit, and the handler for each kind of its syntax."""

import time
from collections.abc import Callable
from typing import Any

import tree_sitter

from idiomary.errors import UnreadableFile

# Not `tree_sitter.Node`: required fields are typed as optional, and checking each would slow the walk.
Syntax = Any
Handler = Callable[[Any, Syntax, int, int], str]  # see `Walker`

# Code takes 0.06 microseconds a byte, and a dense table 0.5. But the time grows with the square of a run of
# comments, and of some nonsense: 12 kB of `;-` take 11 s.
_SECONDS, _SECONDS_PER_BYTE = 1.0, 3e-6
# Analysis takes up to 300 bytes for each. 10 MiB of ordinary code has about two million.
MAX_SYNTAX_NODES = 4_000_000


class Grammar:
    def __init__(self, compiled: object, default: Handler) -> None:
        self._language = tree_sitter.Language(compiled)
        self._kind_ids: dict[str, int] = {}  # the grammar looks through all its names each time
        self.handlers = [default] * (1 << 16)  # by kind; that of an error is the last

    def kind_id(self, name: str) -> int:
        if name not in self._kind_ids:
            self._kind_ids[name] = self._language.id_for_node_kind(name, True) or 0
        return self._kind_ids[name]

    def field_id(self, name: str) -> int:
        return self._language.field_id_for_name(name) or 0

    def handles(self, *names: str) -> Callable[[Handler], Handler]:
        """Register a walker's method for some kinds of syntax."""

        def register(handler: Handler) -> Handler:
            for name in names:
                self.handlers[self.kind_id(name)] = handler
            return handler

        return register

    def read(self, source: bytes, title: str, repair: Callable[[bytes], bytes] | None = None) -> Syntax:
        """The root of the syntax tree, which holds error nodes if the source is broken.

        `repair` hides what the grammar lacks. It replaces bytes one for one, so offsets stay as they are.
        """
        root = self.parse(source)
        if repair and (root is None or root.has_error) and (mended := repair(source)) != source:
            repaired = self.parse(mended)
            if root is None or (repaired and not repaired.has_error):
                root = repaired
        if root is None:
            raise UnreadableFile(f"takes too long to parse; it may not be {title}")
        if (count := root.descendant_count) > MAX_SYNTAX_NODES:
            raise UnreadableFile(
                f"too dense: {count:,} pieces of syntax, and the limit is {MAX_SYNTAX_NODES:,}"
            )
        return root

    def parse(self, source: bytes) -> Syntax | None:
        """The root of the syntax tree, or None if parsing takes too long."""
        allowed = _SECONDS + _SECONDS_PER_BYTE * len(source)
        earliest, deadline = time.monotonic() + allowed, time.thread_time() + allowed

        def is_late(_offset: int, _has_error: bool) -> bool:
            return time.monotonic() > earliest and time.thread_time() > deadline  # the first is cheaper

        view, parser = memoryview(source), tree_sitter.Parser(self._language)
        try:  # Only a source that is given as a function can be interrupted.
            return parser.parse(lambda offset, _: view[offset:], progress_callback=is_late).root_node
        except ValueError:
            return None


def parts(syntax: Syntax) -> list[Syntax]:
    """The named children, without comments."""
    return [child for child in syntax.named_children if not child.is_extra or child.is_error]


def first_error(root: Syntax) -> int:
    """The offset of the first place that could not be parsed."""
    node = root
    while inner := next((child for child in node.children if child.has_error), None):
        node = inner
    return int(node.start_byte)

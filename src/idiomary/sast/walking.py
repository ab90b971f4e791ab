"""The walk that turns syntax into nodes. A language's subclasses add the handlers.

Every handler adds the nodes for one piece of syntax under `parent`, and returns a reference to the value.
Syntax with no handler (argument lists, parentheses) collapses into its parent. This is the hot loop of
indexing, so handlers read no more of the tree than they need.
"""

import struct
from collections.abc import Sequence
from typing import Generic, TypeVar

import numpy as np

from idiomary.sast import kinds, slots
from idiomary.sast.grammar import Handler, Syntax, parts
from idiomary.sast.graph import BOUND, LOCAL, Graph, label_id, link_nodes
from idiomary.sast.scopes import Binding, Scope

Row = tuple[int, int, str, int, int, int, int]  # kind, slot, label, parent, start, end, data-flow ring
OwnScope = TypeVar("OwnScope", bound=Scope)

_pack = struct.Struct("7q").pack


class Walker(Generic[OwnScope]):
    def __init__(self, handlers: Sequence[Handler], source: bytes, scope: OwnScope) -> None:
        self.handlers = handlers
        self.source = source
        self.scope = scope
        self.rows: list[Row] = []

    def text(self, syntax: Syntax) -> str:
        start, end = syntax.byte_range
        return self.source[start:end].decode()

    def add(self, syntax: Syntax, parent: int, slot: int, kind: int, label: str) -> int:
        start, end = syntax.byte_range
        self.rows.append((kind, slot, label, parent, start, end, -1))
        return len(self.rows) - 1

    def walk(self, syntax: Syntax, parent: int, slot: int) -> str:
        kind: int = syntax.kind_id
        return self.handlers[kind](self, syntax, parent, slot)

    def collapse(self, syntax: Syntax, parent: int, slot: int) -> str:
        origin = ""
        for child in parts(syntax):
            origin = self.walk(child, parent, slot)
        return origin

    def positions(self, children: list[Syntax], parent: int) -> list[str]:
        return [
            self.walk(child, parent, min(position, slots.LAST))
            for position, child in enumerate(children, slots.FIRST)
        ]

    def bind(self, name: str, syntax: Syntax, parent: int, slot: int, origin: str) -> None:
        """Add the place where a variable gets its value, which starts a data-flow ring."""
        ring = len(self.rows)
        self.rows.append((kinds.BINDING, slot, BOUND, parent, syntax.start_byte, syntax.end_byte, ring))
        self.scope.bind(name, Binding(origin, False, ring))

    def read(self, binding: Binding, syntax: Syntax, parent: int, slot: int) -> str:
        """Add a read of a variable to its ring."""
        if binding.ring < 0:
            binding.ring = len(self.rows)
        start, end = syntax.byte_range
        self.rows.append((kinds.VARIABLE, slot, LOCAL, parent, start, end, binding.ring))
        return binding.origin

    def graph(self) -> tuple[Graph, dict[str, int]]:
        """The graph and its labels. `struct` reads Python's integers half again as fast as NumPy does."""
        labels = {label: label_id(label) for label in {row[2] for row in self.rows}}
        packed = b"".join(
            [
                _pack(kind, slot, labels[label], parent, ring, start, end)
                for kind, slot, label, parent, start, end, ring in self.rows
            ]
        )
        table = np.frombuffer(packed, np.int64).reshape(len(self.rows), -1)
        return Graph(self.source, link_nodes(*table.T[:5]), table[:, 5:].astype(np.int32)), labels

"""The walk that turns syntax into nodes. A language's subclasses add the handlers.

Every handler adds the nodes for one piece of syntax under `parent`, and returns a reference to the value.
Syntax with no handler (argument lists, parentheses) collapses into its parent. This is the hot loop of
indexing, so handlers read no more of the tree than they need.

A definition's header is walked where it stands, and its body once the unit round it is complete. `finish`
brings each unit's rows together.
"""

import struct
from collections.abc import Sequence
from typing import Generic, TypeVar

import numpy as np

from idiomary.sast import kinds, slots
from idiomary.sast.grammar import Handler, Syntax, parts
from idiomary.sast.graph import Array, Graph, Use, UseKind, link_nodes
from idiomary.sast.labels import BOUND, LOCAL, LONG_LITERAL, label_id
from idiomary.sast.references import last_word
from idiomary.sast.scopes import Binding, Scope

Row = tuple[int, int, str, int, int, int, int]  # kind, slot, label, parent, start, end, data-flow ring
UseRow = tuple[int, str, str, str, int]  # the fields of a `Use`
OwnScope = TypeVar("OwnScope", bound=Scope)

SHORT_LITERAL_BYTES = 26
_SHORT_TABLE_NODES = 12
_new = tuple.__new__  # twice as quick as a named tuple's own constructor
CALL, DECORATOR, SUBCLASS, OVERRIDE, REFERENCE = map(int, UseKind)  # an enum's members are slow to read


class Walker(Generic[OwnScope]):
    def __init__(self, handlers: Sequence[Handler], source: bytes, scope: OwnScope) -> None:
        self.handlers = handlers
        self.source = source
        self.scope = scope
        self.rows: list[Row] = []
        self.calls: list[UseRow] = []
        self.other_uses: list[UseRow] = []
        self.header_ends: dict[int, int] = {}  # the row of a block or a unit -> where its body starts
        self.joined_rings: dict[int, int] = {}  # a member's reads in one method -> its binding in another

    def text(self, syntax: Syntax) -> str:
        start, end = syntax.byte_range
        return self.source[start:end].decode()

    def add(self, syntax: Syntax, parent: int, slot: int, kind: int, label: str) -> int:
        start, end = syntax.byte_range
        self.rows.append((kind, slot, label, parent, start, end, -1))
        return len(self.rows) - 1

    def relabel(self, node: int, kind: int, label: str) -> None:
        """For a node whose meaning shows only once its parts are walked."""
        _, slot, _, parent, start, end, ring = self.rows[node]
        self.rows[node] = (kind, slot, label, parent, start, end, ring)

    def walk(self, syntax: Syntax, parent: int, slot: int) -> str:
        kind: int = syntax.kind_id
        return self.handlers[kind](self, syntax, parent, slot)

    def collapse(self, syntax: Syntax, parent: int, slot: int) -> str:
        origin = ""
        for child in parts(syntax):
            origin = self.handlers[child.kind_id](self, child, parent, slot)
        return origin

    def constant(self, syntax: Syntax, parent: int, slot: int) -> str:
        start, end = syntax.byte_range
        label = self.source[start:end].decode() if end - start <= SHORT_LITERAL_BYTES else LONG_LITERAL
        self.rows.append((kinds.LITERAL, slot, label, parent, start, end, -1))
        return ""

    def fold_table(self, node: int) -> None:
        """A long collection of constants is data, and keeps only its kind."""
        rows = self.rows
        constants = (kinds.LITERAL, kinds.COLLECTION)
        if len(rows) - node > _SHORT_TABLE_NODES and all(row[0] in constants for row in rows[node:]):
            del rows[node + 1 :]

    def positions(self, children: list[Syntax], parent: int) -> list[str]:
        handlers, position, origins = self.handlers, slots.FIRST, []
        for child in children:
            origins.append(handlers[child.kind_id](self, child, parent, position))
            position += position < slots.LAST
        return origins

    def open_unit(self, syntax: Syntax, parent: int, slot: int, label: str, statement: str) -> int:
        """Add a definition's statement to the present unit, and then the root of its own."""
        ring, (start, end) = len(self.rows), syntax.byte_range
        self.rows.append((kinds.DEFINITION, slot, statement, parent, start, end, ring))
        self.rows.append((kinds.UNIT, slots.BODY, label, -1, start, end, ring))
        return ring + 1

    def bind(self, name: str, syntax: Syntax, parent: int, slot: int, origin: str) -> None:
        """Add the place where a variable gets its value, which starts a data-flow ring."""
        scope, ring, (start, end) = self.scope, len(self.rows), syntax.byte_range
        # A field's name says what the class is for, as a local's does not.
        self.rows.append(
            (kinds.BINDING, slot, f"{name} =" if scope.is_class else BOUND, parent, start, end, ring)
        )
        scope.bind(name, Binding(origin, False, ring, False, scope.full_name(name)))

    def read(self, binding: Binding, syntax: Syntax, parent: int, slot: int) -> str:
        """Add a read of a variable to its ring."""
        node, (start, end) = len(self.rows), syntax.byte_range
        if binding.ring < 0:
            binding.ring = node
        self.rows.append((kinds.VARIABLE, slot, LOCAL, parent, start, end, binding.ring))
        if name := binding.name:
            self.other_uses.append((node, last_word(name), name, "", REFERENCE))
        return binding.origin

    def use_as(self, node: int, kind: int) -> None:
        """Say that the reference which was walked last, if it is this node, is a use of another kind."""
        if self.other_uses and self.other_uses[-1][0] == node and self.rows[node][0] != kinds.CALL:
            self.other_uses[-1] = (*self.other_uses[-1][:-1], kind)

    def finish(self) -> tuple[Graph, dict[str, int], list[Use], list[Use]]:
        """The graph, its labels, its calls and its other uses."""
        columns = list(zip(*self.rows, strict=True))
        labels = {label: label_id(label) for label in set(columns[2])}
        columns[2] = tuple(map(labels.__getitem__, columns[2]))
        # `struct` reads Python's integers much faster than NumPy does.
        pack = struct.Struct(f"{len(self.rows)}q").pack
        table = np.frombuffer(b"".join([pack(*column) for column in columns]), np.int64).reshape(7, -1).T
        order = _by_unit(table[:, 3], table[:, 4])
        table = table[order]
        places = np.full(len(order) + 1, -1)  # the spare one at the end keeps -1 as it is
        places[order] = np.arange(len(order))
        rings = np.append(np.arange(len(order)), -1)
        rings[list(self.joined_rings)] = list(self.joined_rings.values())
        ranges = table[:, 4:6].astype(np.int32, order="C")
        nodes = link_nodes(table[:, 0], table[:, 1], table[:, 2], places[table[:, 3]], rings[table[:, 6]])
        ends = ranges[:, 1].copy()
        ends[places[list(self.header_ends)]] = list(self.header_ends.values())
        nodes["length"] = _lengths(self.source, ranges[:, 0], ends)
        moved = places.tolist()
        calls, others = (
            [
                _new(Use, (moved[node], word, reference, receiver, kind))
                for node, word, reference, receiver, kind in uses
            ]
            for uses in (self.calls, self.other_uses)
        )
        return Graph(self.source, nodes, ranges), labels, calls, others


def _lengths(source: bytes, starts: Array, ends: Array) -> Array:
    before = np.zeros(len(source) + 1, np.int32)
    np.cumsum(np.frombuffer(source, np.uint8) > ord(" "), out=before[1:])
    return np.asarray(np.minimum(before[ends] - before[starts], 255))


def _by_unit(parents: Array, starts: Array) -> Array:
    """The order of rows that puts units in source order, and keeps the order within each."""
    rows = np.arange(len(parents))
    roots = np.where(parents < 0, rows, parents)
    while (parents[roots] >= 0).any():  # each round halves the distance to the root
        roots = roots[roots]
    keys = (starts[roots] + (roots > 0)) << 32 | rows  # a definition may start where the module does
    keys.sort()
    return np.asarray(keys & 0xFFFFFFFF)

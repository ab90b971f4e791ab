"""The walk that turns syntax into nodes. Subclasses add the handlers, a layer of the grammar each.

Every handler adds the nodes for one piece of syntax under `parent`, and returns a reference to the value.
Syntax with no handler (argument lists, parentheses) collapses into its parent. This is the hot loop of
indexing, so handlers read no more of the tree than they need.
"""

from collections.abc import Callable
from typing import Any

from idiomary.sast import slots
from idiomary.sast.python.parsing import Syntax, field_id, kind_id
from idiomary.sast.python.scopes import Scope

Handler = Callable[[Any, Syntax, int, int], str]
Row = tuple[int, int, str, int, int, int, int]  # kind, slot, label, parent, start, end, data-flow ring

NAME, VALUE, LEFT, RIGHT, BODY, PARAMETERS = map(
    field_id, ("name", "value", "left", "right", "body", "parameters")
)


def handles(*names: str) -> Callable[[Handler], Handler]:
    def register(handler: Handler) -> Handler:
        for name in names:
            HANDLERS[kind_id(name)] = handler
        return handler

    return register


def parts(syntax: Syntax) -> list[Syntax]:
    return [child for child in syntax.named_children if not child.is_extra or child.is_error]


class Walker:
    def __init__(self, source: bytes, scope: Scope) -> None:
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
        return HANDLERS[kind](self, syntax, parent, slot)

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


HANDLERS: list[Handler] = [Walker.collapse] * (1 << 16)  # by kind; that of an error is the last

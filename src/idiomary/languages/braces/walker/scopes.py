"""Names that live until their block ends.

A unit has one table of bindings. A block logs what it replaces there, and puts that back when it ends.
"""

from collections.abc import Callable
from typing import Self

from idiomary.sast.scopes import Binding, Changes, Scope


class BlockScope(Scope):
    def __init__(self, name: str, parent: Self | None, span: tuple[int, int], *, is_class: bool = False):
        super().__init__(name, parent, span, is_class=is_class)
        self.is_local |= bool(parent and parent.blocks)
        self.result_type = ""  # as the function declares it
        # For each open block, the lengths that `log` and `pending` had when it began.
        self.blocks: list[tuple[int, int]] = []
        self.log: list[tuple[str, Binding | None, bool]] = []  # a name, what it meant, and if it is declared
        self.pending: list[tuple[Self, Callable[[], None]]] = []  # the bodies that are defined here

    def full_name(self, variable: str) -> str:
        return "" if self.is_local or self.blocks else f"{self.name}.{variable}"

    def bind(self, name: str, binding: Binding) -> None:
        """Declare a name in the innermost block."""
        if self.blocks:
            self.log.append((name, self.bindings.get(name), True))
        self.bindings[name] = binding

    def rebind(self, name: str, binding: Binding) -> None:
        """Give a new value to a variable that was declared before."""
        if self.blocks:
            self.log.append((name, self.bindings.get(name), False))
        self.bindings[name] = binding

    def open_block(self) -> None:
        self.blocks.append((len(self.log), len(self.pending)))

    def close_block(self) -> Changes:
        """Undo the block's bindings, and return those that it made to variables from outside."""
        (length, _), log, bindings = self.blocks.pop(), self.log, self.bindings
        changes: Changes = {}
        while len(log) > length:
            name, previous, is_declared = log.pop()
            if is_declared:
                changes.pop(name, None)
            else:
                changes.setdefault(name, bindings[name])
            if previous:
                bindings[name] = previous
            else:
                del bindings[name]
        return changes

    def keep(self, changes: Changes) -> None:
        """Go on with what a block assigned."""
        for name, binding in changes.items():
            self.rebind(name, binding)

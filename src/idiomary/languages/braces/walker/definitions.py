"""Open the units of functions and classes.

A body is walked when the block round its definition ends, because it may use names that are bound below it.
"""

from collections.abc import Callable, Set

from idiomary.languages.braces.walker.blocks import BlockWalker
from idiomary.languages.braces.walker.names import OwnScope
from idiomary.sast import labels, slots
from idiomary.sast.grammar import Syntax
from idiomary.sast.graph import Definition
from idiomary.sast.references import SUPER, last_word
from idiomary.sast.walking import OVERRIDE


class BraceWalker(BlockWalker[OwnScope]):
    def module(self, tree: Syntax) -> None:
        self.statements(tree.named_children, 0)
        self.walk_pending()

    def define(
        self,
        syntax: Syntax,
        body: Syntax | None,
        parent: int,
        slot: int,
        scope: OwnScope,
        *,
        decorators: Set[str] = frozenset(),
        is_private: bool = False,
        then: Callable[[], None] | None = None,
    ) -> int:
        """Add a function or a class, and return the root of its unit. The caller adds its header under that.

        `scope` is the new unit's, and holds its parameters. `then` runs in it, once its body is walked.
        """
        label = labels.CLASS if scope.is_class else labels.FUNCTION
        is_member = bool(scope.parent and scope.parent.is_class)
        statement = label.replace("#", last_word(scope.name)) if is_member else label
        root = self.open_unit(syntax, parent, slot, label, statement)
        start, end = syntax.byte_range
        self.header_ends[root] = inside = body.start_byte if body else end
        is_local = bool(self.scope.is_local or self.scope.blocks)
        self.definitions.append(
            Definition(scope.name, scope.is_class, is_local, start, inside, end, set(decorators), is_private)
        )
        self.functions += body is not None and not scope.is_class

        def walk() -> None:
            if body:
                self.unit_body(body, root)
            self.walk_pending()
            if scope.instance and scope.owner and not scope.is_class:
                self.share_members(scope, scope.owner)
            if then:
                then()

        self.scope.pending.append((scope, walk))
        return root

    def unit_body(self, body: Syntax, root: int) -> None:
        """Add the members of a class, the statements of a function, or the one expression that it returns."""
        if self.scope.is_class or body.kind_id in self.dialect.blocks:
            self.statements(body.named_children, root)
        else:
            self.scope.results.add(self.walk_as(self.scope.result_type, body, root, slots.BODY))

    def override(self, root: int, class_name: str, word: str) -> None:
        """Say that the method at this root overrides one of its class's ancestors', if any has it."""
        self.other_uses.append((root, word, f"{class_name}(){SUPER}.{word}", "", OVERRIDE))

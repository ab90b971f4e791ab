"""Declare variables, also by the patterns that take an object or an array apart."""

from idiomary.languages.braces.walker import handles
from idiomary.languages.typescript.builtins import INDEX, ITEM, STRING
from idiomary.languages.typescript.walker.narrowing import NarrowingWalker
from idiomary.sast import kinds, labels, slots
from idiomary.sast.grammar import Syntax
from idiomary.sast.scopes import Binding
from idiomary.sast.typed.evaluation import is_name
from idiomary.sast.typed.notation import member

_NAMES = {"identifier", "shorthand_property_identifier_pattern", "undefined"}


class PatternWalker(NarrowingWalker):
    def hold(self, name: str, origin: str) -> None:
        """Say in the outline what a variable holds."""
        if origin != name:
            self.outline.values[name] = [origin] if origin else []

    def declare(self, target: Syntax, parent: int, slot: int, origin: str) -> None:
        """A unit's parameters, which are in its signature, have no nodes."""
        scope, kind = self.scope, target.type
        if kind in _NAMES and slot == slots.SIGNATURE:
            scope.bind(self.text(target), Binding(origin))
        elif kind in _NAMES:
            if scope.is_shared:  # It goes by its name, since other modules may read it too.
                self.hold(name := scope.full_name(self.text(target)), origin)
                if "." in origin and is_name(origin) and origin != name:
                    self.aliases.add((self.text(target), origin))
                origin = name
            super().declare(target, parent, slot, origin)
            if kind != "identifier" and origin and is_name(origin):  # `const { join } = path`
                scope.bindings[self.text(target)].name = origin
        elif kind in ("object_pattern", "array_pattern"):
            self._take_apart(target, parent, slot, origin)
        elif kind in ("assignment_pattern", "object_assignment_pattern"):
            default = self.walk(target.child_by_field_id(self.fields.right), parent, slots.SIGNATURE)
            self.declare(target.child_by_field_id(self.fields.left), parent, slot, origin or default)
        elif kind == "rest_pattern":
            self.declare(target.named_children[-1], parent, slot, origin)
        elif slot != slots.SIGNATURE:
            self.walk(target, parent, slot)

    @handles("for_in_statement")
    def _for_each(self, syntax: Syntax, parent: int, slot: int) -> str:
        """`of` gives the items, and `in` the keys."""
        fields, field = self.fields, syntax.child_by_field_id
        node = self.open_header(syntax, parent, slot, labels.FOR)
        item = member(self.walk(field(fields.value) or field(fields.right), node, slots.VALUE), ITEM)
        is_over_keys = (operator := field(fields.operator)) and operator.type == "in"
        self.declare(field(fields.left), node, slots.TARGET, STRING if is_over_keys else item)
        return self.finish_block(syntax, node)

    def _take_apart(self, pattern: Syntax, parent: int, slot: int, origin: str) -> None:
        is_array, position = pattern.type == "array_pattern", 0
        if has_nodes := slot != slots.SIGNATURE:
            parent = self.add(pattern, parent, slot, kinds.COLLECTION, labels.TUPLE if is_array else "{#}")
        for part in pattern.children:
            if (kind := part.type) == ",":
                position += 1
            elif part.is_named and not part.is_extra:
                key = part.child(0) if part.child_count else part
                word = str(position) if is_array else self.member_word(key) or INDEX
                inner = part.child_by_field_id(self.fields.value) if kind == "pair_pattern" else part
                place = min(slots.FIRST + position, slots.LAST) if is_array else slots.ELEMENT
                held = origin if kind == "rest_pattern" else member(origin, word)
                self.declare(inner, parent, place if has_nodes else slot, held)

"""Turn written types and annotations into nodes, and types into references."""

from collections.abc import Sequence, Set
from functools import lru_cache
from typing import NamedTuple

from idiomary.languages.braces.walker import BraceWalker, handles
from idiomary.languages.java.resolution import NUMBERS, OBJECT, array_of
from idiomary.languages.java.scopes import Scope
from idiomary.sast import kinds, slots
from idiomary.sast.grammar import Syntax, parts
from idiomary.sast.references import last_word
from idiomary.sast.typed.notation import first_of, instance, substitute, type_name, variable
from idiomary.sast.walking import DECORATOR, REFERENCE

_PRIMITIVES = {name: name + "()" for name in (*NUMBERS, "char", "boolean")} | {"void": "", "var": ""}
_ANNOTATIONS = ("annotation", "marker_annotation")


class Modifiers(NamedTuple):
    keywords: Set[str]
    annotations: Sequence[Syntax]


_UNMODIFIED = Modifiers(frozenset(), ())


@lru_cache(maxsize=256)
def _keywords(text: bytes) -> Modifiers:
    return Modifiers(frozenset(text.decode().split()), ())


class TypeWalker(BraceWalker[Scope]):
    def type_of(self, syntax: Syntax, parent: int) -> str:
        return self.scope.erased(self.written_type(syntax, parent))

    @handles("type_identifier", "scoped_type_identifier", "generic_type", "array_type", "annotated_type")
    def bare_type(self, syntax: Syntax, parent: int, slot: int) -> str:
        """A type where an expression might stand, as in `List<A>::size`. It gives its class."""
        return type_name(self.written_type(syntax, parent, slot))

    def written_type(
        self, syntax: Syntax, parent: int, slot: int = slots.SIGNATURE, use: int = REFERENCE
    ) -> str:
        """Add the classes that a type names, and return it with its variables. `use` is that of the first."""
        kind = syntax.type
        if kind == "type_identifier":  # the commonest case, without the calls
            start, end = syntax.byte_range
            word = self.source[start:end].decode()
            name = self.scope.type_named(word) if word and word != "var" else ""
            if not name or name.startswith("<$"):
                return name
            self.other_uses.append((len(self.rows), word, name, "", use))
            self.rows.append((kinds.NAME, slot, name, parent, start, end, -1))
            return name + "()"
        if kind == "generic_type":
            head, arguments = syntax.child(0), syntax.child(syntax.child_count - 1)
            name = self.written_type(head, parent, slot, use)[:-2]
            return instance(name, *self.type_arguments(arguments, parent))
        if kind == "array_type":
            return self.with_dimensions(self.written_type(syntax.child(0), parent, slot), syntax)
        if kind in ("wildcard", "annotated_type"):  # a wildcard stands for its bound
            type_ = ""
            for part in parts(syntax):
                if part.type in _ANNOTATIONS:
                    self.annotation(part, parent, slots.SIGNATURE)
                elif part.type != "super":
                    type_ = self.written_type(part, parent, slot, use)
            return type_
        name = self.class_named(syntax)
        if name in _PRIMITIVES:
            return _PRIMITIVES[name]
        return (
            name if name.startswith("<$") or not name else self.name(syntax, parent, slot, name, use) + "()"
        )

    def type_arguments(self, syntax: Syntax, parent: int) -> list[str]:
        return [self.written_type(each, parent) for each in parts(syntax)]

    def class_named(self, syntax: Syntax) -> str:
        """The class, the variable or the primitive type that a name means, which may have dots."""
        if syntax.is_error:
            return ""
        if not syntax.named_child_count:
            return (
                word
                if (word := self.text(syntax)) in _PRIMITIVES or not word
                else self.scope.type_named(word)
            )
        first, last = (inner := parts(syntax))[0], inner[-1]
        if syntax.type == "generic_type":
            return self.class_named(first)
        if not syntax.type.startswith("scoped_"):
            return ""
        is_package = not first.named_child_count and self.text(first)[:1].islower()
        owner = self.text(first) if is_package else self.class_named(first)
        return "" if owner.startswith("<$") or not owner else f"{owner}.{self.text(last)}"

    def with_dimensions(self, type_: str, declarator: Syntax) -> str:
        """Brackets may follow a type or a name."""
        if dimensions := declarator.child_by_field_id(self.fields.dimensions):
            for _ in range(self.source.count(b"[", *dimensions.byte_range)):
                type_ = array_of(type_)
        return type_

    def type_parameters(self, definition: Syntax, root: int) -> None:
        """Declare the type variables of the present scope."""
        if not (written := definition.child_by_field_id(self.fields.type_parameters)):
            return
        scope, declared = self.scope, {}
        for each in map(parts, parts(written)):
            for name in (self.text(part) for part in each if part.type == "type_identifier"):
                scope.types[name], declared[name] = variable(name), each[-1]
        for name, last in declared.items():
            bounds = self.type_arguments(last, root) if last.type == "type_bound" else []
            scope.variables[name] = first_of(bounds or [OBJECT])
        scope.bounds = scope.bounds | dict.fromkeys(declared, "")
        for name, bound in scope.variables.items():
            scope.bounds[name] = substitute(bound, scope.bounds)

    def modifiers(self, declaration: Syntax) -> Modifiers:
        first = declaration.child(0)
        if not first or first.type != "modifiers":
            return _UNMODIFIED
        start, end = first.byte_range
        if b"@" not in (text := self.source[start:end]):
            return _keywords(text)
        annotations = [each for each in first.named_children if each.type in _ANNOTATIONS]
        return Modifiers({each.type for each in first.children}, annotations)

    def annotate(self, modifiers: Modifiers, parent: int, slot: int = slots.DECORATOR) -> None:
        for each in modifiers.annotations:
            self.annotation(each, parent, slot)

    def annotation_names(self, modifiers: Modifiers) -> set[str]:
        return {
            last_word(self.text(each.child_by_field_id(self.fields.name))) for each in modifiers.annotations
        }

    @handles(*_ANNOTATIONS)
    def annotation(self, syntax: Syntax, parent: int, slot: int) -> str:
        """One with parentheses is a call."""
        name = self.class_named(syntax.child_by_field_id(self.fields.name))
        if not (arguments := syntax.child_by_field_id(self.fields.arguments)):
            self.name(syntax, parent, slot, name, DECORATOR)
            return ""
        node = self.open_call(syntax, parent, slot, name)
        for argument in parts(arguments):
            if argument.type == "element_value_pair":
                key, value = argument.child(0), argument.child_by_field_id(self.fields.value)
                self.keyword(argument, self.text(key), value, node)
            else:
                self.walk(argument, node, slots.FIRST)
        return ""

    @handles("class_literal")
    def class_literal(self, syntax: Syntax, parent: int, slot: int) -> str:
        node = self.add(syntax, parent, slot, kinds.ATTRIBUTE, "#.class")
        return instance("java.lang.Class", self.written_type(syntax.child(0), node, slots.RECEIVER))

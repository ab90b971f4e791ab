"""Read the headers of functions, and the patterns that bind variables."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from idiomary.languages.braces.walker import handles
from idiomary.languages.typescript.builtins import ARRAY, AWAITED, INDEX, PROMISE
from idiomary.languages.typescript.walker.jsdoc import Tag
from idiomary.languages.typescript.walker.narrowing import NarrowingWalker
from idiomary.languages.typescript.walker.types import Parameter
from idiomary.sast import kinds, labels, slots
from idiomary.sast.grammar import Syntax, parts
from idiomary.sast.scopes import Binding
from idiomary.sast.typed import notation
from idiomary.sast.typed.notation import OPTIONAL, REST, Variables, instance, member
from idiomary.sast.walking import DECORATOR


class Header(NamedTuple):
    variables: Variables
    parameters: list[Parameter]
    result: str | None  # None if it is not declared
    is_async: bool
    is_generator: bool

    def returned(self, inferred: str) -> str:
        """What a call gives, if the body returns this."""
        if self.result is not None or self.is_generator:
            return self.result or ""
        return instance(PROMISE, member(inferred, AWAITED)) if self.is_async else inferred


class FunctionWalker(NarrowingWalker):
    def header(self, syntax: Syntax, node: int, slot: int, expected: str, tags: Sequence[Tag]) -> Header:
        """Add a function's header, and declare its parameters in the present scope."""
        scope, field = self.scope, syntax.child_by_field_name
        variables = self.type_variables(syntax, node, tags)
        expected = (tags and self.tagged_type(tags, "type")) or expected
        documented = [tag for tag in tags if tag.kind == "param" and "." not in tag.name]
        written = field("parameters")
        parameters: list[Parameter] = []
        for each in parts(written) if written else [field("parameter")]:
            pattern, type_, wrapper = self.parameter_of(each, node)
            if pattern.type == "this":
                scope.set_this(scope.erased(type_))
                continue
            if pattern.start_byte != each.start_byte:
                self.decorators(each.named_children, node)
            if documented and (tag := _tag_of(self.text(pattern).lstrip("."), len(parameters), documented)):
                type_, wrapper = (
                    self.documented_type(tag.type),
                    wrapper or (OPTIONAL if tag.is_optional else ""),
                )
            if not type_ and not each.child_by_field_id(self.fields.type):
                type_ = notation.parameter(expected, len(parameters))
                type_ = instance(ARRAY, type_) if wrapper == REST else type_
            if default := each.child_by_field_id(self.fields.value):
                origin = self.walk_as(scope.erased(type_), default, node, slots.SIGNATURE)
                type_, wrapper = type_ or origin, OPTIONAL
            parameters.append(Parameter(pattern, type_, wrapper))
            self.declare(pattern, node, slot, scope.erased(type_))
        if written := field("return_type"):
            result: str | None = self.type_of(written, node)
        else:
            result = (tags and self.tagged_type(tags, "returns")) or None
        if tags and (this := self.tagged_type(tags, "this")):
            scope.set_this(scope.erased(this))
        marks = self.source[
            syntax.start_byte : field("parameters" if field("parameters") else "parameter").start_byte
        ]
        header = Header(variables, parameters, result, b"async" in marks.split(), b"*" in marks)
        if result or (expected and slot == slots.SIGNATURE):
            wanted = scope.erased(result) if result else notation.call(expected, [notation.SPREAD])
            scope.result_type = member(wanted, AWAITED) if header.is_async else wanted
        return header

    def decorators(self, syntaxes: Sequence[Syntax], node: int) -> set[str]:
        """Add those that are among some syntax, and return their last names."""
        names = set()
        for decorator in (each for each in syntaxes if each.type == "decorator"):
            first = len(self.rows)
            self.collapse(decorator, node, slots.DECORATOR)
            self.use_as(first, DECORATOR)
            names.add(self.text(decorator)[1:].partition("(")[0].rpartition(".")[2].strip())
        return names

    @handles("method_definition")
    def closure(self, syntax: Syntax, parent: int, slot: int) -> str:
        scope = self.scope
        outer = scope.variables, scope.instance
        value = super().closure(syntax, parent, slot)
        scope.variables, scope.instance = outer
        return value

    def parameters(self, function: Syntax, node: int, wanted: str) -> list[str]:
        scope = self.scope
        if (kind := function.type) != "arrow_function":
            scope.set_this("")
            if kind != "method_definition" and (name := function.child_by_field_id(self.fields.name)):
                scope.bind(self.text(name), Binding())
        header = self.header(function, node, slots.TARGET, wanted, self.tags(function))
        self._lambdas.append(header)
        return [scope.erased(each.type) for each in header.parameters]

    def lambda_value(self, function: Syntax, parameters: Sequence[str], result: str) -> str:
        return notation.closure(parameters, self.scope.erased(self._lambdas.pop().returned(result)))

    @cached_property
    def _lambdas(self) -> list[Header]:
        """Those that are open."""
        return []

    # Patterns

    def declare(self, target: Syntax, parent: int, slot: int, origin: str) -> None:
        """A unit's parameters, which are in its signature, have no nodes."""
        if (kind := target.type) in ("identifier", "shorthand_property_identifier_pattern", "undefined"):
            if slot == slots.SIGNATURE:
                self.scope.bind(self.text(target), Binding(origin))
            else:
                self.declare_variable(target, parent, slot, origin)
        elif kind in ("object_pattern", "array_pattern"):
            self._take_apart(target, parent, slot, origin)
        elif kind in ("assignment_pattern", "object_assignment_pattern"):
            default = self.walk(target.child_by_field_id(self.fields.right), parent, slots.SIGNATURE)
            self.declare(target.child_by_field_id(self.fields.left), parent, slot, origin or default)
        elif kind == "rest_pattern":
            self.declare(target.named_children[-1], parent, slot, origin)
        elif slot != slots.SIGNATURE:
            self.walk(target, parent, slot)

    def declare_variable(self, name: Syntax, parent: int, slot: int, origin: str) -> None:
        """One that is not local goes by its name, and the outline says what it holds."""
        if full_name := self.scope.full_name(self.text(name)):
            if origin != full_name:
                self.outline.values[full_name] = [origin] if origin else []
            origin = full_name
        super().declare(name, parent, slot, origin)

    def assign(self, target: Syntax, parent: int, slot: int, origin: str) -> None:
        if self.source.endswith(b"using ", 0, target.start_byte):
            self.declare(target, parent, slot, origin)
        elif target.type.endswith("_pattern"):
            node = self.add(target, parent, slot, kinds.COLLECTION, labels.TUPLE)
            for each in parts(target):
                self.walk(each, node, slots.ELEMENT)
        else:
            super().assign(target, parent, slot, origin)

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


def _tag_of(name: str, position: int, tags: Sequence[Tag]) -> Tag | None:
    """A pattern has no name, and goes by its position."""
    if name[:1] in "{[":
        return tags[position] if position < len(tags) else None
    return next((tag for tag in tags if tag.name == name), None)

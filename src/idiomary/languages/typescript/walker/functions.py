"""Walk functions. One with a name is a unit and enters the outline, and any other is a lambda."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from idiomary.languages.braces.walker import Dialect, handles
from idiomary.languages.typescript.builtins import ARRAY, AWAITED, PROMISE
from idiomary.languages.typescript.walker.jsdoc import Tag
from idiomary.languages.typescript.walker.patterns import PatternWalker
from idiomary.languages.typescript.walker.scopes import Scope
from idiomary.languages.typescript.walker.types import Parameter
from idiomary.sast import slots
from idiomary.sast.grammar import Syntax, parts
from idiomary.sast.references import RECEIVER
from idiomary.sast.scopes import Binding
from idiomary.sast.typed import notation
from idiomary.sast.typed.notation import OPTIONAL, REST, Variables, instance, member
from idiomary.sast.walking import DECORATOR

CONSTRUCTOR = "constructor"
FUNCTIONS = ("arrow_function", "function_expression", "generator_function", "method_definition")


class Declaration(NamedTuple):
    """Where a definition stands, and what is written before it, such as `export const f =`."""

    byte_range: tuple[int, int]  # of it all
    parent: int
    slot: int
    name: str  # in full
    modifiers: Sequence[str] = ()
    decorators: Sequence[Syntax] = ()


class Header(NamedTuple):
    variables: Variables
    parameters: list[Parameter]
    result: str | None  # None if it is not declared
    is_async: bool

    def returned(self, inferred: str) -> str:
        """What a call gives, if the body returns this."""
        if self.result is not None:
            return self.result
        return instance(PROMISE, member(inferred, AWAITED)) if self.is_async else inferred


class FunctionWalker(PatternWalker):
    def __init__(self, dialect: Dialect, source: bytes, scope: Scope, targets: Mapping[str, str]) -> None:
        super().__init__(dialect, source, scope, targets)
        self._lambdas: list[Header] = []  # those that are being walked
        self._overloaded: set[str] = set()

    def unit(
        self, place: Declaration, body: Syntax | None, scope: Scope, then: Callable[[], None] | None = None
    ) -> int:
        is_private = "private" in place.modifiers
        marks = {"get", "set"}.intersection(place.modifiers)
        root = self.define(
            place, body, place.parent, place.slot, scope, decorators=marks, is_private=is_private, then=then
        )
        if place.decorators:
            self.definitions[-1].decorators.update(self.decorators(place.decorators, root))
        return root

    def decorators(self, written: Sequence[Syntax], node: int) -> set[str]:
        """Add those that are among some syntax, and return their last names."""
        names = set()
        for decorator in (each for each in written if each.type == "decorator"):
            first = len(self.rows)
            self.collapse(decorator, node, slots.DECORATOR)
            self.use_as(first, DECORATOR)
            names.add(self.text(decorator)[1:].partition("(")[0].rpartition(".")[2].strip())
        return names

    def function(
        self, place: Declaration, syntax: Syntax, this: str = "", type_: Syntax = None
    ) -> tuple[int, Header]:
        """Define a function, whose variable may have a type. Return its unit's root and its header."""
        outer, body = self.scope, syntax.child_by_field_id(self.fields.body)
        scope = Scope(place.name, outer, place.byte_range)
        if this or syntax.type != "arrow_function":
            scope.set_this(this)

        def declare() -> None:
            inferred = self.one_of(scope.results)
            is_fluent = inferred == this and this.endswith("()")
            self._declare_function(place, header, RECEIVER if is_fluent else inferred, has_body=bool(body))

        root = self.unit(place, body, scope, declare)
        if declared := self.type_of(type_, root) if type_ else "":
            self.hold(place.name, declared)
        self.scope = scope
        header = self._header(syntax, root, slots.SIGNATURE, scope.erased(declared), self.tags(place))
        self.scope = outer
        return root, header

    def _declare_function(self, place: Declaration, header: Header, inferred: str, *, has_body: bool) -> None:
        name, outline, result = place.name, self.outline, header.returned(inferred)
        types = [each.declared for each in header.parameters]
        if "get" in place.modifiers:
            self.hold(name, result)
        elif "set" in place.modifiers:
            outline.values.setdefault(name, list(filter(None, types)))
        elif not (has_body and name in self._overloaded):  # Callers do not see the overloads' implementation.
            declared = notation.function(
                result, types, header.variables, is_static="static" in place.modifiers
            )
            notation.declare_function(outline, name, declared)
            owner, _, word = name.rpartition(".")
            if word == CONSTRUCTOR:
                notation.declare_function(outline, member(owner, notation.NEW), notation.function("", types))
            if not has_body:
                self._overloaded.add(name)

    # Lambdas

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
        header = self._header(function, node, slots.TARGET, wanted, self.tags(function))
        self._lambdas.append(header)
        return [scope.erased(each.type) for each in header.parameters]

    def lambda_value(self, function: Syntax, parameters: Sequence[str], result: str) -> str:
        return notation.closure(parameters, self.scope.erased(self._lambdas.pop().returned(result)))

    # Headers

    def _header(self, syntax: Syntax, node: int, slot: int, wanted: str, tags: Sequence[Tag]) -> Header:
        """Add the header of a function that must have some type, and declare its parameters."""
        scope, field = self.scope, syntax.child_by_field_name
        variables, result = self.type_variables(syntax, node, tags), None
        if tags:
            wanted = self.tagged_type(tags, "type") or wanted
            result = self.tagged_type(tags, "returns") or None
        written = field("parameters") or field("parameter")
        parameters: list[Parameter] = []
        for each in parts(written) if written.child_count else [written]:
            parameter = self._parameter(each, len(parameters), node, wanted, tags)
            if parameter.pattern.type == "this":
                scope.set_this(scope.erased(parameter.type))
            else:
                parameters.append(parameter)
                self.declare(parameter.pattern, node, slot, scope.erased(parameter.type))
        before = self.source[syntax.start_byte : written.start_byte]
        if returned := field("return_type"):
            result = self.type_of(returned, node)
        is_async = b"async" in before and b"async" in before.split()
        if result or (wanted and slot == slots.SIGNATURE):
            type_ = scope.erased(result) if result else notation.call(wanted, [notation.SPREAD])
            scope.result_type = member(type_, AWAITED) if is_async else type_
        if b"*" in before:  # what a generator's body returns is not what a call gives
            result = result or ""
        return Header(variables, parameters, result, is_async)

    def _parameter(
        self, syntax: Syntax, position: int, node: int, wanted: str, tags: Sequence[Tag]
    ) -> Parameter:
        pattern, type_, wrapper = self.parameter_of(syntax, node)
        if tags and (tag := _tag_of(self.text(pattern).lstrip("."), position, tags)):
            type_, wrapper = self.documented_type(tag.type), wrapper or (OPTIONAL if tag.is_optional else "")
        if wanted and not type_ and not syntax.child_by_field_id(self.fields.type):
            type_ = notation.parameter(wanted, position)
            type_ = instance(ARRAY, type_) if wrapper == REST else type_
        if syntax.child_count > 1:
            if self.source.startswith(b"@", syntax.start_byte):
                self.decorators(syntax.named_children, node)
            if default := syntax.child_by_field_id(self.fields.value):
                origin = self.walk_as(self.scope.erased(type_), default, node, slots.SIGNATURE)
                type_, wrapper = type_ or origin, OPTIONAL
        return Parameter(pattern, type_, wrapper)


def _tag_of(name: str, position: int, tags: Sequence[Tag]) -> Tag | None:
    """A pattern has no name, and goes by its position."""
    listed = [tag for tag in tags if tag.kind == "param" and "." not in tag.name]
    if name[:1] in "{[":
        return listed[position] if position < len(listed) else None
    return next((tag for tag in listed if tag.name == name), None)

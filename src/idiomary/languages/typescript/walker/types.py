"""Read written types as references, and add the names in them as uses.

Types that are computed, such as conditional and mapped ones, are unknown, but for the usual utilities. A
type from a comment has no nodes, which a `parent` of `NOWHERE` says.
"""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple

import tree_sitter_typescript

from idiomary.languages.braces.walker import BraceWalker, Dialect
from idiomary.languages.typescript import builtins
from idiomary.languages.typescript.builtins import ARRAY, AWAITED, GLOBALS, INDEX, MUTABLE, PRIMITIVES, STRING
from idiomary.languages.typescript.files.paths import module_of
from idiomary.languages.typescript.walker.jsdoc import Tag
from idiomary.languages.typescript.walker.scopes import Scope, type_key
from idiomary.sast import slots
from idiomary.sast.grammar import Grammar, Syntax, parts
from idiomary.sast.references import BUILTINS, EITHER, RECEIVER, options_of
from idiomary.sast.typed import notation
from idiomary.sast.typed.notation import SPREAD, Variables, call, first_of, instance, member, variable

NOWHERE = -1
WORD = re.compile(r"#?[\w$-]+")

_MAX_OPTIONS = 40
_IMPORT = re.compile(r"""import\(\s*["']([^"']*)["']\s*\)([\w$.]*)""")
_LITERALS = {"string": STRING, "number": builtins.NUMBER, "true": builtins.BOOLEAN, "false": builtins.BOOLEAN}
_LOWER_CASE = {"bigint": builtins.BIGINT, "function": instance(builtins.FUNCTION), "array": instance(ARRAY)}
_UTILITIES: dict[str, Callable[[str], str]] = {
    **dict.fromkeys(("Partial", "Required", "Readonly", "NonNullable", "NoInfer"), str),
    **dict.fromkeys(("Omit", "Pick", "Exclude", "Extract"), str),
    "Awaited": lambda type_: member(type_, AWAITED),
    "ReturnType": lambda type_: call(type_, [SPREAD]),
    "InstanceType": lambda type_: call(member(type_, notation.NEW), [SPREAD]),
}
_readers: dict[str, Callable[[Any, Syntax, int], str]] = {}


def _reads(*names: str) -> Callable[[Callable[..., str]], Callable[..., str]]:
    """Types go by their names, and not their ids, since a comment's may come from another grammar."""

    def register(reader: Callable[..., str]) -> Callable[..., str]:
        _readers.update(dict.fromkeys(names, reader))
        return reader

    return register


class Parameter(NamedTuple):
    pattern: Syntax
    type: str
    wrapper: str  # `OPTIONAL`, `REST` or ""

    @property
    def declared(self) -> str:
        """As a function's type lists it."""
        held = member(self.type, builtins.ITEM) if self.wrapper == notation.REST else self.type
        if self.wrapper == notation.REST and self.type.startswith(ARRAY + "[") and self.type.endswith("]()"):
            held = self.type[len(ARRAY) + 1 : -3]
        return instance(self.wrapper, held) if self.wrapper else held


class TypeWalker(BraceWalker[Scope]):
    def __init__(self, dialect: Dialect, source: bytes, scope: Scope, targets: Mapping[str, str]) -> None:
        super().__init__(dialect, source, scope)
        self.targets = targets

    def module_named(self, specifier: str) -> str:
        return self.targets.get(specifier) or module_of(specifier)

    def type_of(self, syntax: Syntax, parent: int) -> str:
        """With its type variables still in it."""
        if reader := _readers.get(syntax.type):
            return reader(self, syntax, parent)
        self.types_in(syntax, parent)
        return ""

    def types_in(self, syntax: Syntax | None, parent: int) -> list[str]:
        return [self.type_of(each, parent) for each in parts(syntax)] if syntax else []

    def documented_type(self, text: str) -> str:
        source, syntax = _parsed(text.removeprefix("...") + "[]" if text.startswith("...") else text)
        own, self.source = self.source, source
        type_ = self.type_of(syntax, NOWHERE) if syntax else ""
        self.source = own
        return type_

    def tagged_type(self, tags: Iterable[Tag], kind: str) -> str:
        return next((self.documented_type(tag.type) for tag in tags if tag.kind == kind), "")

    def type_variables(self, syntax: Syntax | None, parent: int, tags: Sequence[Tag] = ()) -> Variables:
        """Declare those of a function, a class or an alias in the present scope."""
        written = syntax and syntax.child_by_field_name("type_parameters")
        if not written and not tags:
            return {}
        scope = self.scope
        own = {tag.name: self.documented_type(tag.type) for tag in tags if tag.kind == "template"}
        listed = [
            (self.text(name), rest)
            for name, *rest in filter(None, map(parts, parts(written) if written else ()))
        ]
        scope.variables = visible = {**scope.variables, **own, **{name: "" for name, _ in listed}}
        for name, rest in listed:
            bound, default = [*(self.type_of(each, parent) for each in rest), "", ""][:2]
            own[name] = default or bound
            visible[name] = scope.erased(bound) if rest and rest[0].type == "constraint" else ""
        return own

    def parameter_of(self, syntax: Syntax, parent: int) -> Parameter:
        pattern = syntax.child_by_field_name("pattern") or syntax.child_by_field_name("name") or syntax
        written = syntax.child_by_field_name("type")
        wrapper = notation.OPTIONAL if syntax.type == "optional_parameter" else ""
        type_ = self.type_of(written, parent) if written else ""
        if type_ == STRING:
            type_ = self.exact_string(written.named_children[-1])
        return Parameter(pattern, type_, notation.REST if pattern.type == "rest_pattern" else wrapper)

    def exact_string(self, syntax: Syntax) -> str:
        """A string that tells overloads apart, such as an event's name, has its text as a type argument."""
        is_literal = syntax.type in ("string", "literal_type")
        return instance(STRING[:-2], self.member_word(syntax) if is_literal else "")

    def member_word(self, name: Syntax) -> str:
        """What a member is called, or "" if that is computed."""
        text = self.text(name).strip("\"'")
        return text if WORD.fullmatch(text) else ""

    def _named(self, syntax: Syntax, parent: int) -> str:
        """The full name of the type that a dotted name is."""
        text = self.text(syntax)
        if found := _IMPORT.fullmatch(text):
            name = self.module_named(found[1]) + found[2].removesuffix(f".{builtins.DEFAULT}")
        else:
            head, dot, rest = "".join(text.split()).partition(".")
            if head in self.scope.variables or not WORD.fullmatch(head) or "/" in rest or "(" in rest:
                return ""
            name = self.scope.find(head if dot and head in GLOBALS else type_key(head)).origin
            name = name and name + dot + rest
        return name if parent == NOWHERE else self.name(syntax, parent, slots.SIGNATURE, name)

    @_reads("type_identifier", "nested_type_identifier", "member_expression", "call_expression")
    def _type_name(self, syntax: Syntax, parent: int) -> str:
        if (text := self.text(syntax)) in self.scope.variables:
            return variable(text)
        if text in _LOWER_CASE:
            return _LOWER_CASE[text]
        name = self._named(syntax, parent)
        return instance(MUTABLE.get(name, name))

    @_reads("generic_type")
    def _generic(self, syntax: Syntax, parent: int) -> str:
        head, *_, written = syntax.named_children
        name, arguments = self._named(head, parent), self.types_in(written, parent)
        if name.startswith(BUILTINS) and arguments and (utility := _UTILITIES.get(name[len(BUILTINS) :])):
            return utility(arguments[0])
        if name == builtins.OBJECT:  # as JSDoc writes a record
            name = builtins.RECORD
        return instance(MUTABLE.get(name, name), *arguments)

    @_reads("type_annotation", "parenthesized_type", "readonly_type", "optional_type", "constraint")
    @_reads("default_type", "flow_maybe_type", "type_predicate_annotation")
    def _inner(self, syntax: Syntax, parent: int) -> str:
        return self.type_of(syntax.named_children[-1], parent) if syntax.named_child_count else ""

    @_reads("predefined_type")
    def _primitive(self, syntax: Syntax, parent: int) -> str:
        return PRIMITIVES.get(self.text(syntax), "")

    @_reads("literal_type")
    def _literal(self, syntax: Syntax, parent: int) -> str:
        return _LITERALS.get(syntax.child(0).type, "")

    @_reads("template_literal_type", "index_type_query")
    def _text(self, syntax: Syntax, parent: int) -> str:
        self.types_in(syntax, parent)
        return STRING

    @_reads("this_type")
    def _this(self, syntax: Syntax, parent: int) -> str:
        return RECEIVER

    @_reads("array_type")
    def _array(self, syntax: Syntax, parent: int) -> str:
        return instance(ARRAY, *self.types_in(syntax, parent))

    @_reads("tuple_type")
    def _tuple(self, syntax: Syntax, parent: int) -> str:
        types = self.types_in(syntax, parent)
        return instance(notation.TUPLE, *types) if any(types) else instance(ARRAY)

    @_reads("required_parameter", "optional_parameter")
    def _element(self, syntax: Syntax, parent: int) -> str:
        return self.parameter_of(syntax, parent).type

    @_reads("rest_type")
    def _rest(self, syntax: Syntax, parent: int) -> str:
        return member(self._inner(syntax, parent), builtins.ITEM)

    @_reads("union_type")
    def _union(self, syntax: Syntax, parent: int) -> str:
        options = []
        while syntax.type == "union_type":  # A generated one may have too many options for recursion.
            syntax, *rest = parts(syntax)
            options += rest
        return union(self.type_of(each, parent) for each in (syntax, *reversed(options)))

    @_reads("intersection_type")
    def _intersection(self, syntax: Syntax, parent: int) -> str:
        known = [each for each in self.types_in(syntax, parent) if each]
        return first_of(known) if known else ""

    @_reads("lookup_type")
    def _lookup(self, syntax: Syntax, parent: int) -> str:
        owner, key = self.types_in(syntax, parent)[0], syntax.named_children[-1]
        return member(owner, (key.type == "literal_type" and self.member_word(key)) or INDEX)

    @_reads("type_query")
    def _type_of_value(self, syntax: Syntax, parent: int) -> str:
        text = self.text(syntax).removeprefix("typeof").strip()
        if _IMPORT.fullmatch(text):
            return member(self._named(syntax.named_children[-1], parent), notation.VALUE)
        head, *words = text.split(".")
        if not all(map(WORD.fullmatch, [head, *words])):
            return ""
        binding = self.scope.find(head)
        reference = binding.origin and ".".join([binding.origin, *words])
        if parent != NOWHERE and (binding.static or binding.name) and "(" not in reference:
            self.name(syntax.named_children[-1], parent, slots.SIGNATURE, reference)
        return member(reference, notation.VALUE)

    @_reads("function_type", "constructor_type")
    def function_type(self, syntax: Syntax, parent: int) -> str:
        outer = self.scope.variables
        variables = self.type_variables(syntax, parent)
        listed = [self.parameter_of(each, parent) for each in parts(syntax.child_by_field_name("parameters"))]
        written = syntax.child_by_field_name("return_type") or syntax.child_by_field_name("type")
        result = self.type_of(written, parent) if written else ""
        self.scope.variables = outer
        types = [each.declared for each in listed if each.pattern.type != "this"]
        made = notation.function(result, types, variables)
        return notation.record({notation.NEW: made}) if syntax.type == "constructor_type" else made

    @_reads("object_type")
    def _object(self, syntax: Syntax, parent: int) -> str:
        fields, callables = {}, []
        for each in parts(syntax):
            kind, name = each.type, each.child_by_field_name("name")
            if kind == "call_signature":
                callables.append(self.function_type(each, parent))
            elif kind == "construct_signature":
                fields[notation.NEW] = self.function_type(each, parent)
            elif kind == "method_signature":
                fields[self.member_word(name)] = self.function_type(each, parent)
            elif written := each.child_by_field_name("type"):
                word = INDEX if kind == "index_signature" else self.member_word(name) if name else ""
                fields[word] = self.type_of(written, parent)
        known = {word: type_ for word, type_ in fields.items() if word and type_}
        return union(callables) or notation.record(known)

    @_reads("type_predicate")
    def _guard(self, syntax: Syntax, parent: int) -> str:
        return notation.record({builtins.GUARDED: self._inner(syntax, parent)})

    @_reads("infer_type")
    def _inferred(self, syntax: Syntax, parent: int) -> str:
        self.scope.variables = {**self.scope.variables, self.text(syntax.named_children[0]): ""}
        return ""

    @_reads("conditional_type")
    def _conditional(self, syntax: Syntax, parent: int) -> str:
        outer = self.scope.variables
        self.types_in(syntax, parent)
        self.scope.variables = outer
        return ""


def union(types: Iterable[str]) -> str:
    options = list(dict.fromkeys(option for each in types for option in options_of(each)))[:_MAX_OPTIONS]
    return options[0] if len(options) == 1 else instance(EITHER, *options) if options else ""


@cache
def _grammar() -> Grammar:
    return Grammar(tree_sitter_typescript.language_typescript(), default=BraceWalker.collapse)


@lru_cache(maxsize=4096)
def _parsed(text: str) -> tuple[bytes, Syntax | None]:
    source = f"type _ = {text}".encode()
    # The grammar lacks `import("a").B<X>`, and reads a name of the same length in its place.
    masked = re.sub(rb"import\([^)]*\)", lambda found: b"_" * len(found[0]), source)
    root = _grammar().parse(masked)
    return source, None if not root or root.has_error else root.child(0).child_by_field_name("value")

"""Define functions, classes, interfaces, aliases and enums: their units, and their entries in the outline."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from idiomary.languages.braces.walker import Dialect
from idiomary.languages.typescript.builtins import INDEX, ITEM
from idiomary.languages.typescript.walker.functions import FunctionWalker, Header
from idiomary.languages.typescript.walker.scopes import THIS, Scope, type_key
from idiomary.sast import kinds, labels, slots
from idiomary.sast.grammar import Syntax, parts
from idiomary.sast.references import RECEIVER, last_word
from idiomary.sast.scopes import Binding
from idiomary.sast.typed import notation
from idiomary.sast.typed.notation import CALL, NEW, Variables, instance, member
from idiomary.sast.walking import SUBCLASS

CONSTRUCTOR = "constructor"
FUNCTIONS = ("arrow_function", "function_expression", "generator_function", "method_definition")

_METHODS = ("method_definition", "method_signature", "abstract_method_signature")
_UNNAMED = {"call_signature": CALL, "construct_signature": NEW}
_ITERATORS = ("[Symbol.iterator]", "[Symbol.asyncIterator]")
_PLAIN_CLASS = f"{notation.CLASS}[]()"


class Span(NamedTuple):
    """Stands for syntax together with what goes before it."""

    byte_range: tuple[int, int]


class ClassWalker(FunctionWalker):
    """In each method, `whole` is the definition with its decorators, its `export` or its `const f =`."""

    def __init__(self, dialect: Dialect, source: bytes, scope: Scope, targets: Mapping[str, str]) -> None:
        super().__init__(dialect, source, scope, targets)
        self._overloaded: set[str] = set()
        self._declared_fields: set[str] = set()

    def function(
        self,
        whole: Syntax,
        syntax: Syntax,
        parent: int,
        name: str,
        *,
        this: str = "",
        expected: str = "",
        marks: Sequence[str] = (),
        decorators: Sequence[Syntax] = (),
    ) -> int:
        """`marks` are its modifiers. Return the root of its unit."""
        outer, body = self.scope, syntax.child_by_field_id(self.fields.body)
        scope = Scope(name, outer, whole.byte_range)
        if this or syntax.type != "arrow_function":
            scope.set_this(this)

        def declare() -> None:
            self._declare_function(name, header, self.one_of(scope.results), marks, has_body=bool(body))

        slot = slots.VALUE if self.rows[parent][0] == kinds.KEYWORD else slots.BODY
        root = self.define(whole, body, parent, slot, scope, then=declare)
        defined = self.definitions[-1]
        defined.decorators.update(self.decorators(decorators, root), {"get", "set"}.intersection(marks))
        self.scope = scope
        header = self.header(syntax, root, slots.SIGNATURE, expected, self.tags(whole))
        self.scope = outer
        if outer.is_class and last_word(name) == CONSTRUCTOR:
            self._declare_parameters(header)
        return root

    def unit_body(self, body: Syntax, root: int) -> None:
        if body.type in ("class_body", "interface_body", "object_type", "enum_body"):
            self._members(parts(body), root)
        else:
            super().unit_body(body, root)

    def _declare_function(
        self, name: str, header: Header, inferred: str, marks: Sequence[str], *, has_body: bool
    ) -> None:
        owner, _, word = name.rpartition(".")
        result = header.returned(
            RECEIVER if inferred == owner + "()" == self.scope.find(THIS).origin else inferred
        )
        if "get" in marks:
            self.outline.values[name] = [result] if result else []
        elif "set" in marks:
            self.outline.values.setdefault(name, [each.type for each in header.parameters if each.type])
        elif not (has_body and name in self._overloaded):  # Callers do not see the overloads' implementation.
            types = [each.declared for each in header.parameters]
            declared = notation.function(result, types, header.variables, is_static="static" in marks)
            notation.declare_function(self.outline, name, declared)
            if word == CONSTRUCTOR:
                notation.declare_function(self.outline, f"{owner}.{NEW}", notation.function("", types))
            if not has_body:
                self._overloaded.add(name)

    def _declare_parameters(self, header: Header) -> None:
        """`constructor(private db: Db)` declares a field."""
        for pattern, type_, _ in header.parameters:
            before = self.source[pattern.parent.start_byte : pattern.start_byte]
            if before.rstrip().endswith((b"private", b"protected", b"public", b"readonly")):
                self._declare_field(f"{self.scope.name}.{self.text(pattern)}", type_, is_declared=True)

    def _declare_field(self, name: str, type_: str, *, is_declared: bool) -> None:
        if name not in self._declared_fields and not self.outline.values.get(name):
            self.outline.values[name] = [type_] if type_ else []
        if is_declared:
            self._declared_fields.add(name)

    def assign(self, target: Syntax, parent: int, slot: int, origin: str) -> None:
        """In JavaScript, a class declares a field by assigning to it."""
        super().assign(target, parent, slot, origin)
        fields, this = self.fields, self.scope.find(THIS).origin if self.scope.instance else ""
        if target.kind_id in self.dialect.members and self.is_instance(
            target.child_by_field_id(fields.object)
        ):
            name = f"{this.removesuffix('()')}.{self.text(target.child_by_field_id(fields.member))}"
            declared = self.tagged_type(self.tags(target), "type")
            is_own = name.startswith(self.scope.module.name + ".") and "(" not in name and "[" not in name
            is_new = name in self.outline.values or last_word(self.scope.name) == CONSTRUCTOR
            if (
                is_own
                and (is_new or self.reads_comments)
                and not origin.startswith(member(this, last_word(name)))
            ):
                self._declare_field(
                    name, declared or member(origin, notation.VALUE), is_declared=bool(declared)
                )

    # Types

    def declare_type(self, name: str, bases: Sequence[str] = (), variables: Variables | None = None) -> None:
        """An interface, a class and a namespace may share a name, and then add up."""
        known = self.outline.types.get(name, _PLAIN_CLASS)
        named = self.outline.classes.get(name, ())
        notation.declare_class(self.outline, name, bases, variables)
        self.outline.classes[name] = [
            *named,
            *(each for each in self.outline.classes[name] if "(" not in each),
        ]
        if known != _PLAIN_CLASS:
            new = self.outline.types[name]
            self.outline.types[name] = known if new in (known, _PLAIN_CLASS) else f"{known}|{new}"

    def class_like(self, whole: Syntax, syntax: Syntax, parent: int, slot: int, name: str) -> None:
        """Define a class, an interface, an enum or an alias. An alias of an object type is an interface."""
        outer, tags = self.scope, self.tags(whole)
        meaning = syntax.child_by_field_id(self.fields.value)
        joined = _intersected(meaning) if meaning else []
        body = syntax.child_by_field_id(self.fields.body) or next(
            filter(_is_plain_object, reversed(joined)), None
        )
        scope = Scope(name, outer, whole.byte_range, is_class=True)
        scope.set_this(instance(name))
        root = self.define(whole, body, parent, slot, scope)
        children = syntax.named_children
        self.definitions[-1].decorators.update(
            self.decorators(children if whole is syntax else whole.named_children + children, root)
        )
        self.scope = scope
        variables = self.type_variables(syntax, root, tags)
        if meaning and not body:
            self.outline.classes.pop(name, None)
            notation.declare_alias(self.outline, name, self.type_of(meaning, root), variables)
        else:
            bases = [self.type_of(each, root) for each in joined if each != body] + self._bases(
                children, root
            )
            documented = [
                self.documented_type(tag.type) for tag in tags if tag.kind in ("extends", "implements")
            ]
            bases = documented + [
                base for base in bases if not any(each.startswith(base[:-2] + "[") for each in documented)
            ]
            scope.has_bases = any(bases)
            self.declare_type(name, bases, variables)
        self.scope = outer

    def _bases(self, children: Sequence[Syntax], root: int) -> list[str]:
        bases = []
        for clause in children:
            if (kind := clause.type) == "class_heritage":
                bases += self._bases(clause.named_children, root)
            elif kind == "extends_clause":
                first, named = len(self.rows), parts(clause)[0]
                base = self.walk(named, root, slots.BASE)
                self.use_as(first, SUBCLASS)
                arguments = self.types_in(clause.child_by_field_name("type_arguments"), root)
                is_name = "(" not in base
                bases.append(instance(base, *arguments) if is_name else notation.call(member(base, NEW), []))
            elif kind in ("implements_clause", "extends_type_clause"):
                for each in parts(clause):
                    row, use = len(self.rows), len(self.other_uses)
                    bases.append(self.type_of(each, root))
                    if len(self.other_uses) > use:
                        self.rows[row] = (kinds.NAME, slots.BASE, *self.rows[row][2:])
                        self.other_uses[use] = (*self.other_uses[use][:4], SUBCLASS)
        return bases

    # Members

    def _members(self, members: Sequence[Syntax], root: int) -> None:
        decorators: list[Syntax] = []
        for syntax in members:
            if (kind := syntax.type) == "decorator":  # Those of a method stand beside it.
                decorators.append(syntax)
                continue
            whole = Span((decorators[0].start_byte, syntax.end_byte)) if decorators else syntax
            name = syntax.child_by_field_id(self.fields.name)
            if kind in _UNNAMED:
                declared = self.function_type(
                    syntax, self.add(syntax, root, slots.BODY, kinds.STATEMENT, "#(#)")
                )
                notation.declare_function(self.outline, f"{self.scope.name}.{_UNNAMED[kind]}", declared)
            elif kind == "index_signature":
                type_ = self.type_of(
                    syntax.named_children[-1], self.add(syntax, root, slots.BODY, kinds.STATEMENT, "#[#]")
                )
                self._declare_field(f"{self.scope.name}.{INDEX}", type_, is_declared=True)
            elif name or kind in ("property_identifier", "string"):
                self._member(whole, syntax, name or syntax, decorators, root)
            else:
                self.walk(syntax, root, slots.BODY)
            decorators = []

    def _member(
        self, whole: Syntax, syntax: Syntax, name: Syntax, decorators: list[Syntax], root: int
    ) -> None:
        scope, word, field = self.scope, self.member_word(name), syntax.child_by_field_id
        before = self.source[syntax.start_byte : name.start_byte]
        marks, full_name = before.decode().split(), f"{scope.name}.{word or '<computed>'}"
        decorators = decorators or (syntax.named_children if b"@" in before else [])
        this = scope.name if "static" in marks else instance(scope.name)
        is_method, value, written = syntax.type in _METHODS, field(self.fields.value), field(self.fields.type)
        if is_method or (value and value.type in FUNCTIONS):
            count, expected = len(self.definitions), self.type_of(written, -1) if written else ""
            function = syntax if is_method else value
            node = self.function(
                whole,
                function,
                root,
                full_name,
                this=this,
                expected=scope.erased(expected),
                marks=marks,
                decorators=decorators,
            )
            if "private" in marks or word.startswith("#"):
                self.definitions[count] = self.definitions[count]._replace(is_private=True)
            if not word and self.text(name) in _ITERATORS:
                self._declare_items(syntax.child_by_field_name("return_type"))
        else:
            statement = self.add(whole, root, slots.BODY, kinds.STATEMENT, labels.ASSIGNMENT)
            self.decorators(decorators, statement)
            type_ = (
                self.type_of(written, statement) if written else self.tagged_type(self.tags(whole), "type")
            )
            scope.set_this(this)
            origin = self.walk_as(scope.erased(type_), value, statement, slots.VALUE) if value else ""
            node = len(self.rows)
            self.rows.append((kinds.BINDING, slots.TARGET, f"{word} =", statement, *name.byte_range, node))
            scope.members[f".{word}"] = Binding(type_ or origin, ring=node) if value else Binding()
            is_declared = bool(written or type_)
            self._declare_field(
                full_name, type_ if is_declared else member(origin, notation.VALUE), is_declared=is_declared
            )
        if scope.has_bases and word not in ("", CONSTRUCTOR) and "set" not in marks:
            self.override(node, scope.name, word)

    def _declare_items(self, iterator: Syntax | None) -> None:
        """A loop takes what the iterator gives. An iterator, which is its own, inherits that."""
        type_ = self.type_of(iterator, -1) if iterator else ""
        if notation.type_name(type_) != self.scope.name:
            self._declare_field(f"{self.scope.name}.{ITEM}", member(type_, ITEM), is_declared=True)

    def bind_definition(self, word: str, *, is_value: bool = True, is_type: bool = False) -> str:
        """Give a name to what is defined in the present block, and return its full name."""
        scope = self.scope
        binding = Binding(scope.qualified(word), static=True)
        for key in [word] * is_value + [type_key(word)] * is_type:
            scope.bind(key, binding)
        return binding.origin


def _intersected(syntax: Syntax) -> list[Syntax]:
    if syntax.type != "intersection_type":
        return [syntax]
    return [each for part in parts(syntax) for each in _intersected(part)]


def _is_plain_object(syntax: Syntax) -> bool:
    """Whether it is an object type that is not mapped from another."""
    if syntax.type != "object_type":
        return False
    return not any(
        part.type == "mapped_type_clause" for each in parts(syntax)[:1] for part in each.named_children
    )

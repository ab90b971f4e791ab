"""Define classes, interfaces, aliases and enums, with their members."""

from collections.abc import Mapping, Sequence

from idiomary.languages.braces.walker import Dialect
from idiomary.languages.typescript.builtins import INDEX, ITEM
from idiomary.languages.typescript.walker.functions import CONSTRUCTOR, FUNCTIONS, Declaration, FunctionWalker
from idiomary.languages.typescript.walker.scopes import THIS, Scope
from idiomary.languages.typescript.walker.types import Parameter
from idiomary.sast import kinds, labels, slots
from idiomary.sast.grammar import Syntax, parts
from idiomary.sast.scopes import Binding
from idiomary.sast.typed import notation
from idiomary.sast.typed.notation import CALL, NEW, VALUE, Variables, instance, member
from idiomary.sast.walking import SUBCLASS

_BODIES = {"class_body", "interface_body", "object_type", "enum_body"}
_METHODS = {"method_definition", "method_signature", "abstract_method_signature"}
_SIGNATURES = {"call_signature": CALL, "construct_signature": NEW}
_ITERATORS = ("[Symbol.iterator]", "[Symbol.asyncIterator]")
_FIELD_MODIFIERS = (b"private", b"protected", b"public", b"readonly")
_PLAIN_CLASS = f"{notation.CLASS}[]()"


class ClassWalker(FunctionWalker):
    def __init__(self, dialect: Dialect, source: bytes, scope: Scope, targets: Mapping[str, str]) -> None:
        super().__init__(dialect, source, scope, targets)
        # The fields with no written type, which take that of the first known value that they get.
        self._untyped: set[str] = set()

    def declare_type(self, name: str, bases: Sequence[str] = (), variables: Variables | None = None) -> None:
        """An interface, a class and a namespace may share a name, and then add up."""
        outline = self.outline
        known, known_bases = outline.types.get(name, _PLAIN_CLASS), outline.classes.get(name, ())
        notation.declare_class(outline, name, bases, variables)
        outline.classes[name] = [base for base in (*known_bases, *outline.classes[name]) if "(" not in base]
        parts = dict.fromkeys([known, outline.types[name]])
        outline.types[name] = "|".join(part for part in parts if part != _PLAIN_CLASS) or _PLAIN_CLASS

    def class_like(self, place: Declaration, syntax: Syntax) -> Scope:
        """Define a class, an interface, an enum or an alias. An alias of an object type is an interface."""
        outer, name, tags = self.scope, place.name, self.tags(place)
        children, meaning = syntax.named_children, syntax.child_by_field_id(self.fields.value)
        joined = _intersected(meaning) if meaning else []
        body = next(filter(_is_plain_object, reversed(joined)), syntax.child_by_field_id(self.fields.body))
        scope = Scope(name, outer, place.byte_range, is_class=True)
        scope.set_this(instance(name))
        root = self.unit(place._replace(decorators=[*place.decorators, *children]), body, scope)
        self.scope = scope
        variables = self.type_variables(syntax, root, tags)
        if meaning and not body:
            self.outline.classes.pop(name, None)
            notation.declare_alias(self.outline, name, self.type_of(meaning, root), variables)
        else:
            bases = [self.type_of(each, root) for each in joined if each != body]
            bases += self._bases(children, root)
            bases += [self.documented_type(tag.type) for tag in tags if tag.kind == "extends"]
            scope.has_bases = any(bases)
            self.declare_type(
                name, list({notation.type_name(base): base for base in bases}.values()), variables
            )
        self.scope = outer
        return scope

    def _bases(self, children: Sequence[Syntax], root: int) -> list[str]:
        bases = []
        for clause in children:
            if (kind := clause.type) == "class_heritage":
                bases += self._bases(clause.named_children, root)
            elif kind == "extends_clause":
                first = len(self.rows)
                base = self.walk(parts(clause)[0], root, slots.BASE)
                self.use_as(first, SUBCLASS)
                arguments = self.types_in(clause.child_by_field_name("type_arguments"), root)
                is_made = "(" in base  # by a call, as a mixin is
                bases.append(notation.call(member(base, NEW), []) if is_made else instance(base, *arguments))
            elif kind in ("implements_clause", "extends_type_clause"):
                for each in parts(clause):
                    row, use = len(self.rows), len(self.other_uses)
                    bases.append(self.type_of(each, root))
                    if len(self.other_uses) > use:
                        self.rows[row] = (kinds.NAME, slots.BASE, *self.rows[row][2:])
                        self.other_uses[use] = (*self.other_uses[use][:4], SUBCLASS)
        return bases

    # Members

    def unit_body(self, body: Syntax, root: int) -> None:
        if body.type not in _BODIES:
            return super().unit_body(body, root)
        owner, decorators = self.scope.name, []
        for syntax in parts(body):
            if (kind := syntax.type) == "decorator":  # Those of a method stand beside it.
                decorators.append(syntax)
                continue
            if kind in _SIGNATURES:
                node = self.add(syntax, root, slots.BODY, kinds.STATEMENT, labels.UNNAMED_CALL)
                declared = self.function_type(syntax, node)
                notation.declare_function(self.outline, member(owner, _SIGNATURES[kind]), declared)
            elif kind == "index_signature":
                node = self.add(syntax, root, slots.BODY, kinds.STATEMENT, "#[#]")
                self.hold(member(owner, INDEX), self.type_of(syntax.named_children[-1], node))
            elif (name := syntax.child_by_field_id(self.fields.name)) or body.type == "enum_body":
                self._member(syntax, name or syntax, decorators, root)
            else:
                self.walk(syntax, root, slots.BODY)
            decorators = []
        return None

    def _member(self, syntax: Syntax, name: Syntax, decorators: list[Syntax], root: int) -> None:
        scope, word, (start, end) = self.scope, self.member_word(name), syntax.byte_range
        before = self.source[start : name.start_byte]
        place = Declaration(
            (decorators[0].start_byte if decorators else start, end),
            root,
            slots.BODY,
            member(scope.name, word or "<computed>"),
            before.decode().split(),
            syntax.named_children if b"@" in before else decorators,
        )
        this = scope.name if "static" in place.modifiers else instance(scope.name)
        if syntax.type in _METHODS:
            node, header = self.function(place, syntax, this)
            if word == CONSTRUCTOR:
                self._declare_parameters(header.parameters)
            elif self.text(name) in _ITERATORS and notation.type_name(header.result or "") != scope.name:
                self.hold(member(scope.name, ITEM), member(header.result or "", ITEM))
        elif (value := syntax.child_by_field_id(self.fields.value)) and value.type in FUNCTIONS:
            node, _ = self.function(place, value, this, syntax.child_by_field_id(self.fields.type))
        else:
            scope.set_this(this)
            node = self._field(place, syntax, name, word)
        if scope.has_bases and word not in ("", CONSTRUCTOR) and "set" not in place.modifiers:
            self.override(node, scope.name, word)

    # Fields

    def _field(self, place: Declaration, syntax: Syntax, name: Syntax, word: str) -> int:
        """Return the node that binds it."""
        written, value = map(syntax.child_by_field_id, (self.fields.type, self.fields.value))
        statement = self.add(place, place.parent, place.slot, kinds.STATEMENT, labels.ASSIGNMENT)
        if place.decorators:
            self.decorators(place.decorators, statement)
        type_ = self.type_of(written, statement) if written else self.tagged_type(self.tags(place), "type")
        origin = self.walk_as(self.scope.erased(type_), value, statement, slots.VALUE) if value else ""
        node, (start, end) = len(self.rows), name.byte_range
        self.rows.append((kinds.BINDING, slots.TARGET, f"{word} =", statement, start, end, node))
        if value:
            self.scope.members[f".{word}"] = Binding(type_ or origin, ring=node)
        self.hold(place.name, type_ if written else type_ or member(origin, VALUE))
        if not (written or type_ or origin):
            self._untyped.add(place.name)
        return node

    def _declare_parameters(self, parameters: Sequence[Parameter]) -> None:
        """`constructor(private db: Db)` declares a field."""
        for pattern, type_, _ in parameters:
            before = self.source[pattern.parent.start_byte : pattern.start_byte]
            if before.rstrip().endswith(_FIELD_MODIFIERS):
                self.hold(member(self.scope.name, self.text(pattern)), type_)

    def assign(self, target: Syntax, parent: int, slot: int, origin: str) -> None:
        """A field may be declared by assigning to it, and `using a = b` is read as an assignment."""
        if self.source.endswith(b"using ", 0, start := target.start_byte):
            return self.declare(target, parent, slot, origin)
        super().assign(target, parent, slot, origin)
        if (
            not self.source.startswith(b"this.", start)
            or not (word := self.text(target)[5:]).lstrip("#").isidentifier()
        ):
            return None
        this = self.scope.find(THIS).origin
        name, is_own = member(this.removesuffix("()"), word), this.startswith(self.scope.module.name + ".")
        if is_own and (name in self._untyped or (self.is_javascript and name not in self.outline.values)):
            given = "" if origin.startswith(member(this, word)) else member(origin, VALUE)
            self.hold(name, held := self.tagged_type(self.tags(target), "type") or given)
            (self._untyped.discard if held else self._untyped.add)(name)
        return None


def _intersected(syntax: Syntax) -> list[Syntax]:
    if syntax.type != "intersection_type":
        return [syntax]
    return [each for part in parts(syntax) for each in _intersected(part)]


def _is_plain_object(syntax: Syntax) -> bool:
    """Whether it is an object type that is not mapped from another."""
    inside = (part for first in parts(syntax)[:1] for part in first.named_children)
    return syntax.type == "object_type" and not any(part.type == "mapped_type_clause" for part in inside)

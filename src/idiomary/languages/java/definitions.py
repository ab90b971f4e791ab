"""Open the units of classes and methods, and declare them and the fields in the outline."""

from collections.abc import Iterator, Sequence, Set
from functools import partial

from idiomary.languages.braces.walker import handles
from idiomary.languages.java import lombok
from idiomary.languages.java.resolution import OBJECT, OBJECT_METHODS, STRING, array_of, declare_interface
from idiomary.languages.java.scopes import Scope
from idiomary.languages.java.types import TypeWalker
from idiomary.sast import kinds, labels, slots
from idiomary.sast.grammar import Syntax, parts
from idiomary.sast.scopes import Binding
from idiomary.sast.typed import notation
from idiomary.sast.typed.notation import NEW, REST, function, instance
from idiomary.sast.walking import SUBCLASS

_INTERFACES = ("interface_declaration", "annotation_type_declaration")
CLASSES = ("class_declaration", "enum_declaration", "record_declaration", *_INTERFACES)
_METHODS = ("method_declaration", "annotation_type_element_declaration")
_CONSTRUCTORS = ("constructor_declaration", "compact_constructor_declaration")
_BASE_LISTS = ("superclass", "super_interfaces", "extends_interfaces")
_IMPLIED_BASES = {
    "enum_declaration": "java.lang.Enum[{}()]()",
    "record_declaration": "java.lang.Record()",
    "annotation_type_declaration": "java.lang.annotation.Annotation()",
}


class DefinitionWalker(TypeWalker):
    def hoist(self, body: Syntax, scope: Scope) -> None:
        """Make a body's classes and methods known, since code may use those that come below it."""
        for member in _members(body):
            if (kind := member.type) in CLASSES:
                word = self.text(member.child_by_field_id(self.fields.name))
                scope.types[word] = f"{scope.name}.{word}"
                if not scope.is_local:
                    scope.imports.note(scope.types[word], scope.types[word])
            elif kind in _METHODS:
                word = self.text(member.child_by_field_id(self.fields.name))
                is_static = "static" in self.modifiers(member).keywords
                scope.methods[word] = scope.methods.get(word, True) and is_static

    def _open(self, syntax: Syntax, parent: int, slot: int, word: str) -> tuple[int, Set[str]]:
        """Add a unit with its annotations and type variables, and enter it. Return its keywords too."""
        outer, modifiers, kind = self.scope, self.modifiers(syntax), syntax.type
        scope = Scope(f"{outer.name}.{word}", outer, syntax.byte_range, is_class=kind in CLASSES)
        keywords, then = modifiers.keywords, None
        if "public" not in keywords and "protected" not in keywords:
            scope.is_private |= "private" in keywords or not outer.is_interface
        if kind in _INTERFACES:
            scope.is_interface = True
            then = partial(declare_interface, self.outline, scope.name, scope.abstract)
        scope.annotations = marks = self.annotation_names(modifiers)
        body = syntax.child_by_field_id(self.fields.body)
        root = self.define(
            syntax, body, parent, slot, scope, decorators=marks, is_private=scope.is_private, then=then
        )
        self.annotate(modifiers, root)
        self.scope = scope
        self.type_parameters(syntax, root)
        return root, keywords

    # Classes

    @handles(*CLASSES)
    def class_declaration(self, syntax: Syntax, parent: int, slot: int) -> str:
        outer, word = self.scope, self.text(syntax.child_by_field_id(self.fields.name))
        outer.types[word] = name = f"{outer.name}.{word}"
        root, _ = self._open(syntax, parent, slot, word)
        scope = self.scope
        bases = [implied.format(name)] if (implied := _IMPLIED_BASES.get(syntax.type)) else []
        for clause in syntax.named_children:
            if clause.type in _BASE_LISTS:
                listed = parts(clause) if clause.type == "superclass" else parts(parts(clause)[0])
                bases += [self.written_type(each, root, slots.BASE, SUBCLASS) for each in listed]
                if clause.type == "superclass":
                    scope.superclass = bases[-1]
            elif clause.type == "permits":
                self.type_arguments(parts(clause)[0], root)
        self._declare_class(syntax.child_by_field_id(self.fields.body), scope, bases)
        if syntax.type == "record_declaration":
            self._components(syntax, root)
        elif syntax.type == "enum_declaration":
            self._implied("values", function(array_of(name + "()"), [], is_static=True))
            self._implied("valueOf", function(name + "()", [STRING], is_static=True))
        if scope.imports.has_lombok and (
            logger := lombok.declare_for_class(self.outline, name, scope.annotations)
        ):
            scope.bindings["log"] = Binding(logger)
        self.scope = outer
        return ""

    def anonymous_class(self, body: Syntax, parent: int, base: str) -> str:
        """Add the body after `new Base()` or an enum's constant, and return an instance of it."""
        top = self.scope.classes[-1] if self.scope.classes else self.scope
        top.anonymous_classes += 1
        scope = Scope(f"{top.name}.<{top.anonymous_classes}>", self.scope, body.byte_range, is_class=True)
        scope.is_local = scope.is_private = True
        self.define(body, body, parent, slots.ELEMENT, scope, is_private=True)
        self.definitions[-1] = self.definitions[-1]._replace(is_local=True)
        self._declare_class(body, scope, [base])
        return scope.name + "()"

    def _declare_class(self, body: Syntax, scope: Scope, bases: Sequence[str]) -> None:
        scope.bases = [scope.declared(base) for base in bases if base and base != OBJECT]
        scope.bindings["this"] = Binding(scope.name + "()")
        variables = {name: scope.declared(bound) for name, bound in scope.variables.items()}
        notation.declare_class(self.outline, scope.name, scope.bases, variables)
        self.hoist(body, scope)

    def generate(self, field: str, type_: str, annotations: Set[str]) -> None:
        """Declare what Lombok makes of a field of the present class."""
        if self.scope.imports.has_lombok:
            lombok.declare_for_field(
                self.outline, self.scope.name, field, type_, annotations | self.scope.annotations
            )

    def _implied(self, word: str, function_type: str) -> None:
        """Declare a method of the present class that its source does not show."""
        self.scope.methods.setdefault(word, False)
        notation.declare_function(self.outline, f"{self.scope.name}.{word}", function_type)

    def _components(self, record: Syntax, root: int) -> None:
        """Each is a field, an accessor, a parameter of the constructor, and a position in a pattern."""
        scope, types = self.scope, []
        for position, (name, type_) in enumerate(self.formal_parameters(record, root)):
            word, held = self.text(name), scope.declared(_held(type_))
            self.declare(name, root, slots.SIGNATURE, scope.erased(held))
            for key in (word, f"<{position}>"):
                self.outline.values[f"{scope.name}.{key}"] = [held]
            self._implied(word, function(held, []))
            self.generate(word, held, frozenset())
            types.append(scope.declared(type_))
        self._implied(NEW, function("", types))

    @handles("enum_body_declarations")
    def enum_members(self, syntax: Syntax, parent: int, slot: int) -> str:
        self.statements(syntax.named_children, parent)
        return ""

    @handles("enum_constant")
    def enum_constant(self, syntax: Syntax, parent: int, slot: int) -> str:
        node, own = self.add(syntax, parent, slot, kinds.STATEMENT, labels.ASSIGNMENT), self.scope.name
        self.annotate(self.modifiers(syntax), node)
        if arguments := syntax.child_by_field_id(self.fields.arguments):
            self.arguments(arguments.named_children, node, f"{own}.{NEW}")
        if body := syntax.child_by_field_id(self.fields.body):
            self.anonymous_class(body, node, own + "()")
        self.declare(name := syntax.child_by_field_id(self.fields.name), node, slots.TARGET, own + "()")
        self.outline.values[f"{own}.{self.text(name)}"] = [own + "()"]
        return ""

    @handles("static_initializer")
    def initialiser(self, syntax: Syntax, parent: int, slot: int) -> str:
        self.body(parts(syntax)[-1], self.add(syntax, parent, slot, kinds.BLOCK, "static #:"))
        return ""

    # Methods

    @handles(*_METHODS, *_CONSTRUCTORS)
    def method_declaration(self, syntax: Syntax, parent: int, slot: int) -> str:
        owner, field = self.scope, syntax.child_by_field_id
        word = NEW if syntax.type in _CONSTRUCTORS else self.text(field(self.fields.name))
        root, modifiers = self._open(syntax, parent, slot, word)
        scope, parameters, result = self.scope, [], ""
        if written := field(self.fields.type):
            result = self.with_dimensions(self.written_type(written, root), syntax)
        scope.result_type = scope.erased(result)
        for name, type_ in self.formal_parameters(syntax, root):
            scope.bindings[self.text(name)] = Binding(scope.erased(_held(type_)))
            parameters.append(type_)
        if (last := syntax.child(syntax.child_count - 2)).type == "throws":
            self.type_arguments(last, root)
        self.scope = owner
        is_own = word == NEW or "static" in modifiers
        declared = scope.declared(function(result, parameters, scope.variables, is_static=is_own))
        if syntax.type != "compact_constructor_declaration":
            notation.declare_function(self.outline, scope.name, declared)
        if word not in OBJECT_METHODS and not field(self.fields.body):
            owner.abstract.append(declared)
        if not is_own and "private" not in modifiers and (owner.bases or word in OBJECT_METHODS):
            self.override(root, owner.name, word)
        return ""

    def formal_parameters(self, function: Syntax, node: int) -> Iterator[tuple[Syntax, str]]:
        """Add their annotations and types, and give each one's name and type."""
        written = function.child_by_field_id(self.fields.parameters)
        for each in written.named_children if written else ():
            if (kind := each.type) == "formal_parameter":
                self.annotate(self.modifiers(each), node, slots.SIGNATURE)
                type_ = self.written_type(each.child_by_field_id(self.fields.type), node)
                if name := each.child_by_field_id(self.fields.name):
                    yield name, self.with_dimensions(type_, each)
            elif kind == "spread_parameter":
                self.annotate(self.modifiers(each), node, slots.SIGNATURE)
                first, *rest = (part for part in parts(each) if part.type != "modifiers")
                if rest and (name := rest[-1].child_by_field_id(self.fields.name)):
                    yield name, instance(REST, self.written_type(first, node))


def _members(body: Syntax) -> list[Syntax]:
    members: list[Syntax] = body.named_children
    is_enum = bool(members) and members[-1].type == "enum_body_declarations"
    return members[-1].named_children if is_enum else members


def _held(type_: str) -> str:
    """What a parameter of some type holds."""
    return array_of(type_[len(REST) + 1 : -3]) if type_.startswith(REST) else type_

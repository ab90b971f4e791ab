"""Declare what a block defines. Its names are bound before it is walked, since code above may use them."""

import re
from collections.abc import Iterable, Mapping

from idiomary.languages.braces.walker import Dialect, handles
from idiomary.languages.typescript.builtins import GLOBALS
from idiomary.languages.typescript.walker.classes import ClassWalker
from idiomary.languages.typescript.walker.functions import FUNCTIONS, Declaration
from idiomary.languages.typescript.walker.scopes import Scope, type_key
from idiomary.sast import kinds, labels, slots
from idiomary.sast.grammar import Syntax, parts
from idiomary.sast.graph import Definition
from idiomary.sast.references import BUILTINS, last_word
from idiomary.sast.scopes import Binding
from idiomary.sast.typed.notation import FUNCTION, VALUE, instance, member

_FUNCTIONS = ("function_declaration", "generator_function_declaration", "function_signature")
_CLASSES = ("class_declaration", "abstract_class_declaration", "enum_declaration")
_TYPES = ("interface_declaration", "type_alias_declaration")
_NAMESPACES = ("internal_module", "module")
_VARIABLES = ("lexical_declaration", "variable_declaration")
_WRAPPERS = ("export_statement", "ambient_declaration", "expression_statement")
_DEFINED_VALUES = (*FUNCTIONS, "class")
_ANY_FUNCTION = re.compile(rb"=>|function|get ")
_MAX_MEMBERS = 300  # of an object that the outline lists; one with more is data


class DeclarationWalker(ClassWalker):
    def __init__(self, dialect: Dialect, source: bytes, scope: Scope, targets: Mapping[str, str]) -> None:
        super().__init__(dialect, source, scope, targets)
        self.wrapper: Syntax = None  # the `export` or `declare` round the declaration that comes next
        self._local_declarations = dialect.kinds(*_FUNCTIONS, *_CLASSES, *_TYPES, "lexical_declaration")
        self._declarations = self._local_declarations | dialect.kinds(*_NAMESPACES, *_VARIABLES, *_WRAPPERS)

    def whole(self, syntax: Syntax) -> Syntax:
        wrapper, self.wrapper = self.wrapper, None
        return wrapper or syntax

    def _place(self, syntax: Syntax, parent: int, slot: int, name: str) -> Declaration:
        whole = self.whole(syntax)
        is_decorated = whole is not syntax and self.source.startswith(b"@", whole.start_byte)
        return Declaration(
            whole.byte_range, parent, slot, name, (), whole.named_children if is_decorated else ()
        )

    # Hoisting

    def statements(self, statements: Iterable[Syntax], parent: int) -> None:
        listed, handlers, scope = list(statements), self.handlers, self.scope
        scope.block_count += 1
        # In a function, only another function can use a name that is declared below.
        if scope.is_shared or (
            len(listed) > 1 and _ANY_FUNCTION.search(self.source, listed[0].start_byte, listed[-1].end_byte)
        ):
            declarations = self._declarations if scope.is_shared else self._local_declarations
            for statement in listed:
                if statement.kind_id in declarations:
                    for word, form in self.declared(statement):
                        self._hoist(word, form)
        for statement in listed:
            handlers[statement.kind_id](self, statement, parent, slots.BODY)

    def declared(self, syntax: Syntax) -> list[tuple[str, str]]:
        """The names that a statement declares, each with the kind of its syntax or of a variable's value."""
        kind, fields = syntax.type, self.fields
        if kind in _WRAPPERS:
            inner = syntax.named_children[-1]
            return self.declared(inner) if inner.kind_id in self._declarations else []
        if kind not in _VARIABLES:
            name = syntax.child_by_field_id(fields.name)
            return (
                [(self.text(name).partition(".")[0].strip(), kind)] if name and name.type != "string" else []
            )
        found = []
        for declarator in syntax.named_children:
            if (name := declarator.child_by_field_id(fields.name)) and not name.child_count:
                value = self.scope.is_shared and declarator.child_by_field_id(fields.value)
                found.append((self.text(name), value.type if value else ""))
        return found

    def _hoist(self, word: str, kind: str) -> None:
        scope = self.scope
        if kind in (*_FUNCTIONS, *FUNCTIONS):
            scope.define(word, is_type=self.is_javascript)
        elif kind in (*_CLASSES, "class", *_TYPES, *_NAMESPACES):
            is_global = kind in _NAMESPACES and word in GLOBALS  # `namespace Array` does not hide that type
            is_merged = kind in _NAMESPACES and word in scope.bindings
            scope.define(word, is_value=kind not in _TYPES and not is_merged, is_type=not is_global)
        else:
            scope.bind(word, Binding(name := scope.full_name(word), name=name))

    def _full_name(self, syntax: Syntax, key: str = "") -> str:
        """Of a function or, given `type_key("")`, of a type."""
        word, scope = self.text(syntax.child_by_field_id(self.fields.name)), self.scope
        binding = scope.bindings.get(key + word)
        if not (binding and binding.static and binding.origin.startswith(scope.name + ".")):
            self._hoist(word, syntax.type)
        return scope.bindings[key + word].origin

    # Definitions

    @handles(*_FUNCTIONS)
    def _function_declaration(self, syntax: Syntax, parent: int, slot: int) -> str:
        name = self._full_name(syntax)
        is_constructor = self.is_javascript and last_word(name)[:1].isupper()
        self.function(
            self._place(syntax, parent, slot, name), syntax, instance(name) if is_constructor else ""
        )
        return ""

    @handles(*_CLASSES, *_TYPES)
    def _type_declaration(self, syntax: Syntax, parent: int, slot: int) -> str:
        self.class_like(self._place(syntax, parent, slot, self._full_name(syntax, type_key(""))), syntax)
        return ""

    @handles("class")
    def _class_expression(self, syntax: Syntax, parent: int, slot: int) -> str:
        written, scope = syntax.child_by_field_id(self.fields.name), self.scope
        scope.open_block()
        scope.block_count += 1
        name = scope.define(self.text(written) if written else "class", is_type=True)
        self.class_like(Declaration(syntax.byte_range, parent, slot, name), syntax)
        self.close_block()
        return name

    @handles(*_NAMESPACES, "ambient_declaration")
    def _namespace(self, syntax: Syntax, parent: int, slot: int) -> str:
        """What `declare module "m"` and `declare global` hold is named as it is there."""
        whole, body = self.whole(syntax), syntax.named_children[-1]
        written = syntax.child_by_field_id(self.fields.name)
        if not written and body.kind_id not in self.dialect.blocks:  # `declare`, and then a declaration
            self.wrapper = whole if body.kind_id in self._declarations else None
            return self.walk(body, parent, slot)
        word = "".join(self.text(written).split()) if written else ""
        if word.startswith(("'", '"')):
            name = self.module_named(word[1:-1])
        elif word:
            self.declare_type(name := self.scope.qualified(word))
        else:
            name = BUILTINS[:-1]
        scope = Scope(name, self.scope, whole.byte_range, is_class=True)
        self.define(whole, None if body == written else body, parent, slot, scope)
        return ""

    # Variables

    @handles(*_VARIABLES)
    def declaration(self, syntax: Syntax, parent: int, slot: int) -> str:
        whole, declarators, scope, fields = self.whole(syntax), parts(syntax), self.scope, self.fields
        if scope.is_shared and len(declarators) == 1:
            name, value, written = map(
                declarators[0].child_by_field_id, (fields.name, fields.value, fields.type)
            )
            if value and not name.child_count:
                place = Declaration(whole.byte_range, parent, slot, scope.full_name(self.text(name)))
                if self.define_value(place, value, type_=written):
                    return ""
        node = self.add(whole, parent, slot, kinds.STATEMENT, labels.ASSIGNMENT)
        documented = self.tagged_type(tags, "type") if (tags := self.tags(whole)) else ""
        logged = len(scope.log)
        for declarator in declarators:
            self.declarator(declarator, node, documented)
        if self.source.startswith(b"var", syntax.start_byte):  # It outlives its block.
            scope.log[logged:] = [(word, before, False) for word, before, _ in scope.log[logged:]]
        return ""

    def declarator(self, syntax: Syntax, parent: int, declared: str = "") -> str:
        field, fields, scope = syntax.child_by_field_id, self.fields, self.scope
        name, value, written = field(fields.name), field(fields.value), field(fields.type)
        if name is None:
            return self.collapse(syntax, parent, slots.VALUE)
        if written or declared:
            declared = scope.erased(self.type_of(written, parent) if written else declared)
        if not value:
            origin = ""
        elif scope.is_shared and not declared and not name.child_count:
            origin = self.named_value(value, parent, scope.full_name(self.text(name)))
        else:
            origin = self.walk_as(declared, value, parent, slots.VALUE)
        if value and scope.is_shared and not name.child_count and self._is_made_function(value, declared):
            start, end = self.rows[parent][4:6]
            full_name, inside = scope.full_name(self.text(name)), value.start_byte
            self.definitions.append(Definition(full_name, False, False, start, inside, end, set()))
        # What is declared with a type is a thing of its own, and not another name for its value.
        self.declare(name, parent, slots.TARGET, declared or (member(origin, VALUE) if written else origin))
        return origin

    def _is_made_function(self, value: Syntax, declared: str) -> bool:
        """Whether a value, such as `forwardRef(() => ...)`, may be a function that `ask` should know."""
        is_wrapped = value.type == "call_expression" and _ANY_FUNCTION.search(self.source, *value.byte_range)
        return bool(is_wrapped) or FUNCTION in declared[:20]

    def define_value(self, place: Declaration, value: Syntax, this: str = "", type_: Syntax = None) -> bool:
        """Make a unit of a function or a class that is given a name, and say whether the value is one."""
        if (kind := value.type) == "class":
            scope = self.class_like(place, value)
            if own := value.child_by_field_id(self.fields.name):
                scope.bind(self.text(own), Binding(place.name, static=True))
        elif kind in FUNCTIONS:
            self.function(place, value, this, type_)
        return kind in _DEFINED_VALUES

    def named_value(self, value: Syntax, parent: int, name: str) -> str:
        """Walk a value that other modules can reach. An object is a class whose members are all static."""
        is_constant = value.type == "as_expression" and self.source.endswith(b" const", 0, value.end_byte)
        inner = value.child(0) if is_constant else value
        if inner.type != "object" or inner.named_child_count > _MAX_MEMBERS:
            return self.walk(value, parent, slots.VALUE)
        node, bases = self.add(value, parent, slots.VALUE, kinds.COLLECTION, "{#}"), []
        for each in parts(inner):
            key, held = self.key_and_value(each)
            if not (word := key and self.member_word(key)):
                spread = self.field(each, node, "")[1]
                bases += [] if key or not spread else [spread if "(" in spread else instance(spread)]
                continue
            keyword, own = self.add(each, node, slots.KEYWORD, kinds.KEYWORD, f"{word}=#"), f"{name}.{word}"
            modifiers = self.source[each.start_byte : key.start_byte].decode().split()
            if not self.define_value(
                Declaration(each.byte_range, keyword, slots.VALUE, own, modifiers), held, name
            ):
                self.hold(own, self.named_value(held, keyword, own))
        if name != self.scope.name:
            self.declare_type(name, bases)
        return name

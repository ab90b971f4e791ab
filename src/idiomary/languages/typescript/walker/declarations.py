"""Declare what a block defines. Its names are bound before it is walked, since code above may use them."""

from collections.abc import Iterable, Mapping

from idiomary.languages.braces.walker import Dialect, handles
from idiomary.languages.typescript.walker.classes import FUNCTIONS, ClassWalker
from idiomary.languages.typescript.walker.scopes import Scope, type_key
from idiomary.sast import kinds, labels, slots
from idiomary.sast.grammar import Syntax, parts
from idiomary.sast.references import BUILTINS, last_word
from idiomary.sast.scopes import Binding
from idiomary.sast.typed.notation import VALUE, instance, member

_FUNCTIONS = ("function_declaration", "generator_function_declaration", "function_signature")
_CLASSES = ("class_declaration", "abstract_class_declaration", "enum_declaration")
_TYPES = ("interface_declaration", "type_alias_declaration")
_NAMESPACES = ("internal_module", "module")
_VARIABLES = ("lexical_declaration", "variable_declaration")
_WRAPPERS = ("export_statement", "ambient_declaration")
_MAX_MEMBERS = 300  # of an object that the outline lists; one with more is data


class DeclarationWalker(ClassWalker):
    def __init__(self, dialect: Dialect, source: bytes, scope: Scope, targets: Mapping[str, str]) -> None:
        super().__init__(dialect, source, scope, targets)
        self.wrapper: Syntax | None = None  # the `export` or `declare` round the declaration that comes next
        self.hoisted: dict[int, list[str]] = {}  # by where it starts, the names that such a declaration binds
        self._declarations = dialect.kinds(
            *_FUNCTIONS, *_CLASSES, *_TYPES, *_NAMESPACES, *_VARIABLES, *_WRAPPERS
        )

    def whole(self, syntax: Syntax) -> Syntax:
        wrapper, self.wrapper = self.wrapper, None
        return wrapper or syntax

    def statements(self, statements: Iterable[Syntax], parent: int) -> None:
        listed, handlers, declarations = list(statements), self.handlers, self._declarations
        self.scope.block_count += 1
        is_top = not (self.scope.is_local or self.scope.blocks)
        for statement in listed:
            if statement.kind_id in declarations or (
                is_top and self.source.startswith(b"namespace ", statement.start_byte)
            ):
                self.hoist(statement)
        for statement in listed:
            handlers[statement.kind_id](self, statement, parent, slots.BODY)

    def hoist(self, syntax: Syntax) -> list[str]:
        """Bind the names that a statement declares, and return them."""
        kind, scope, words = syntax.type, self.scope, []
        if kind in _VARIABLES:
            for declarator in syntax.named_children:
                if (
                    name := declarator.child_by_field_id(self.fields.name)
                ) and name.kind_id in self.dialect.identifiers:
                    words.append(word := self.text(name))
                    full_name, value = scope.full_name(word), declarator.child_by_field_id(self.fields.value)
                    if full_name and value and value.type in (*FUNCTIONS, "class"):
                        self.bind_definition(word, is_type=value.type == "class" or self.reads_comments)
                    elif full_name or kind == "lexical_declaration":
                        scope.bind(word, Binding(full_name, name=full_name))
        elif kind in _WRAPPERS or kind == "expression_statement":
            words = [
                word
                for each in syntax.named_children
                if each.kind_id in self._declarations
                for word in self.hoist(each)
            ]
            self.hoisted[syntax.named_children[-1].start_byte] = words
        elif (name := syntax.child_by_field_id(self.fields.name)) and name.type != "string":
            words = [self.text(name).partition(".")[0].strip()]
            is_type = kind not in _FUNCTIONS or self.reads_comments
            has_value = kind in _NAMESPACES and words[0] in scope.bindings
            self.bind_definition(words[0], is_value=kind not in _TYPES and not has_value, is_type=is_type)
        return words

    def _name_of(self, syntax: Syntax, *, is_type: bool = False) -> str:
        word = self.text(syntax.child_by_field_id(self.fields.name))
        binding = self.scope.bindings.get(type_key(word) if is_type else word)
        is_hoisted = binding and binding.static and binding.origin.startswith(self.scope.name + ".")
        return (
            binding.origin
            if binding and is_hoisted
            else self.bind_definition(word, is_value=not is_type, is_type=is_type)
        )

    @handles(*_FUNCTIONS)
    def _function_declaration(self, syntax: Syntax, parent: int, slot: int) -> str:
        name = self._name_of(syntax)
        is_constructor = (
            self.reads_comments and self.source.find(f"{last_word(name)}.prototype".encode()) >= 0
            if last_word(name)[:1].isupper()
            else False
        )
        self.function(self.whole(syntax), syntax, parent, name, this=instance(name) if is_constructor else "")
        return ""

    @handles(*_CLASSES, *_TYPES)
    def _type_declaration(self, syntax: Syntax, parent: int, slot: int) -> str:
        self.class_like(self.whole(syntax), syntax, parent, slot, self._name_of(syntax, is_type=True))
        return ""

    @handles("class")
    def _class_expression(self, syntax: Syntax, parent: int, slot: int) -> str:
        written, scope = syntax.child_by_field_id(self.fields.name), self.scope
        scope.open_block()
        scope.block_count += 1
        name = self.bind_definition(self.text(written) if written else "class", is_type=True)
        self.class_like(syntax, syntax, parent, slot, name)
        self.close_block()
        return name

    @handles(*_NAMESPACES, "ambient_declaration")
    def _namespace(self, syntax: Syntax, parent: int, slot: int) -> str:
        whole, body = self.whole(syntax), syntax.named_children[-1]
        written = syntax.child_by_field_id(self.fields.name)
        if not written and body.kind_id not in self.dialect.blocks:  # `declare`, and then a declaration
            self.wrapper = whole if body.kind_id in self._declarations else None
            return self.walk(body, parent, slot)
        word = "".join(self.text(written).split()) if written else ""
        if word[:1] in ("'", '"'):
            name = self.module_named(word[1:-1])
        else:
            name = self.scope.qualified(word) if word else BUILTINS[:-1]
        if word and word[0] not in "'\"":
            self.declare_type(name)
        scope = Scope(name, self.scope, whole.byte_range, is_class=True)
        self.define(whole, None if body == written else body, parent, slot, scope)
        return ""

    # Variables

    @handles(*_VARIABLES)
    def declaration(self, syntax: Syntax, parent: int, slot: int) -> str:
        whole, declarators, scope, fields = self.whole(syntax), parts(syntax), self.scope, self.fields
        if len(declarators) == 1 and not (scope.is_local or scope.blocks):
            field = declarators[0].child_by_field_id
            name, value, written = field(fields.name), field(fields.value), field(fields.type)
            full_name = (
                value and name.kind_id in self.dialect.identifiers and scope.full_name(self.text(name))
            )
            if full_name and self.define_value(whole, value, parent, full_name, written=written):
                return ""
        node = self.add(whole, parent, slot, kinds.STATEMENT, labels.ASSIGNMENT)
        documented = self.tagged_type(self.tags(whole), "type") if self.reads_comments else ""
        for declarator in declarators:
            self.declarator(declarator, node, documented)
            if scope.log and syntax.type == "variable_declaration":  # A `var` outlives its block.
                scope.log[-1] = (*scope.log[-1][:2], scope.log[-1][1] is not None and scope.log[-1][2])
        return ""

    def declarator(self, syntax: Syntax, parent: int, declared: str = "") -> str:
        field, fields = syntax.child_by_field_id, self.fields
        name, value, written = field(fields.name), field(fields.value), field(fields.type)
        if name is None:
            return self.collapse(syntax, parent, slots.VALUE)
        declared = self.scope.erased(self.type_of(written, parent) if written else declared)
        full_name = self.scope.full_name(self.text(name)) if name.kind_id in self.dialect.identifiers else ""
        if not value:
            origin = ""
        elif full_name and not declared:
            origin = self.named_value(value, parent, slots.VALUE, full_name)
        else:
            origin = self.walk_as(declared, value, parent, slots.VALUE)
        # What is declared with a type is a thing of its own, and not another name for its value.
        self.declare(name, parent, slots.TARGET, declared or (member(origin, VALUE) if written else origin))
        return origin

    def define_value(
        self,
        whole: Syntax,
        value: Syntax,
        parent: int,
        name: str,
        *,
        written: Syntax | None = None,
        this: str = "",
    ) -> bool:
        """Make a unit of a function or a class that a name is given, and say whether the value is one."""
        if (kind := value.type) == "class":
            self.class_like(
                whole,
                value,
                parent,
                slots.VALUE if self.rows[parent][0] == kinds.KEYWORD else slots.BODY,
                name,
            )
            if own := value.child_by_field_id(self.fields.name):
                self.scope.pending[-1][0].bind(self.text(own), Binding(name, static=True))
        elif kind in FUNCTIONS:
            declared = self.type_of(written, -1) if written else ""
            marks = (
                self.source[value.start_byte : value.start_byte + 4].decode(errors="ignore").split(" ")[:1]
            )
            root = self.function(
                whole,
                value,
                parent,
                name,
                this=this,
                expected=declared,
                marks=marks if kind == "method_definition" else (),
            )
            if written and self.type_of(written, root):
                self.outline.values[name] = [declared]
        return kind == "class" or kind in FUNCTIONS

    def named_value(self, value: Syntax, parent: int, slot: int, name: str) -> str:
        """Walk a value that other modules can reach. The members of an object are named after it."""
        inner = value
        if value.type in ("as_expression", "satisfies_expression") and self.source.endswith(
            b"as const", 0, value.end_byte
        ):
            inner = value.child(0)
        if inner.type != "object" or inner.named_child_count > _MAX_MEMBERS:
            return self.walk(value, parent, slot)
        node, bases = self.add(value, parent, slot, kinds.COLLECTION, "{#}"), []
        for each in parts(inner):
            key, held = self.key_and_value(each)
            if not (word := self.member_word(key) if key else ""):
                bases.append(self.field(each, node, "")[1] if not key else self.field(each, node, "")[0])
                continue
            keyword = self.add(each, node, slots.KEYWORD, kinds.KEYWORD, f"{word}=#")
            if not self.define_value(each, held, keyword, own := f"{name}.{word}", this=name):
                self.hold(own, self.named_value(held, keyword, slots.VALUE, own))
        if name != self.scope.name:
            self.declare_type(name, [base if "(" in base else base + "()" for base in bases if base])
        return name

    def hold(self, name: str, origin: str) -> None:
        if origin != name:
            self.outline.values[name] = [origin] if origin else []

"""Analyse a whole file: its types, functions and methods, and the units that they open."""

import re
from collections.abc import Mapping

import tree_sitter_go

from idiomary.languages.braces.walker import Dialect, handles
from idiomary.languages.go.conventions import CONVENTIONS
from idiomary.languages.go.expressions import NAMED_TYPES
from idiomary.languages.go.interfaces import IMPORTS, INTERFACE
from idiomary.languages.go.scopes import Scope
from idiomary.languages.go.statements import StatementWalker
from idiomary.languages.go.types import NO_RESULT
from idiomary.sast import kinds, labels, slots
from idiomary.sast.grammar import Syntax, parts
from idiomary.sast.graph import Analysis
from idiomary.sast.references import last_word
from idiomary.sast.scopes import Binding
from idiomary.sast.typed import notation
from idiomary.sources import NO_TARGETS

_GENERATED = re.compile(rb"^// Code generated .* DO NOT EDIT\.$", re.MULTILINE)
_RECEIVER = re.compile(r"\(\s*+(?:(\w++)\s*+)??[*(\s]*+\b(\w++)\s*+(?:\[([^\]]*+)\])?[\s),]*\)")
_HEAD = {"package_clause", "import_declaration", "comment"}
# The grammar lacks `new(value)` and methods with type parameters.
_NEW_VALUE = re.compile(rb"\bnew(?=\((?!\[|(?:map|chan|struct|interface|func)\b))")
_GENERIC_METHOD = re.compile(rb"^(func \([^()\n]*\) \w+)(\[[^()\n]*\])", re.MULTILINE)


def analyse(text: str, module: str, path: str = "", targets: Mapping[str, str] = NO_TARGETS) -> Analysis:
    source = text.encode()
    scope = Scope(module, None, (0, len(source)))
    scope.is_snippet = not path
    return _FileWalker(GRAMMAR, source, scope).analysis(GRAMMAR.read(source, "Go", _repair))


def _repair(source: bytes) -> bytes:
    source = _GENERIC_METHOD.sub(lambda found: found[1] + b" " * len(found[2]), source)
    return _NEW_VALUE.sub(b"neW", source)


class _FileWalker(StatementWalker):
    def __init__(self, dialect: Dialect, source: bytes, scope: Scope) -> None:
        super().__init__(dialect, source, scope)
        self._types: dict[str, Scope] = {}  # through which a type's methods share its fields

    def module(self, tree: Syntax) -> None:
        statements = tree.named_children
        head = next((at for at, each in enumerate(statements) if each.type not in _HEAD), len(statements))
        self.statements(statements[:head], 0)
        self.name_packages()
        self.statements(statements[head:], 0)
        self.walk_pending()
        if self._types:
            self.outline.values[f"{self.scope.name}.{IMPORTS}"] = sorted(
                self.modules - CONVENTIONS.standard_libraries
            )
        # No one should copy generated code. Its mark may follow a long licence.
        self.outdated = bool(_GENERATED.search(self.source, 0, max(self.source.find(b"\npackage "), 0)))
        # Which package supplies such a name is settled later, and must not keep equal code apart.
        for node, (kind, _, label, *_) in enumerate(self.rows) if self.scope.has_open_names else ():
            if label.startswith("<") and (end := label.find("].")) > 0:
                self.relabel(node, kind, label[end + 2 :])

    def _scope_of(self, full_name: str, syntax: Syntax) -> Scope:
        scope = self._types.get(full_name)
        if not scope:
            scope = self._types[full_name] = Scope(full_name, self.scope, syntax.byte_range, is_class=True)
            scope.outer = self.scope
        return scope

    def _type_parameters(self, syntax: Syntax, root: int, *, by_position: bool) -> dict[str, str]:
        """Put a definition's type variables in scope, and return the bound of each."""
        if not (written := syntax.child_by_field_id(self.fields.type_parameters)):
            return {}
        groups = [each for each in parts(written) if not each.is_error]
        names = [[self.text(name) for name in each.children_by_field_id(self.fields.name)] for each in groups]
        flat = [name for group in names for name in group]
        keys = {name: str(position) if by_position else name for position, name in enumerate(flat)}
        own = {name: notation.variable(key) for name, key in keys.items()}
        self.scope.type_variables = {**self.scope.type_variables, **own}
        bounds = [self.type_of(each.child_by_field_id(self.fields.type), root) for each in groups]
        return {keys[name]: bound for group, bound in zip(names, bounds, strict=True) for name in group}

    # Types

    @handles("type_declaration")
    def type_declaration(self, syntax: Syntax, parent: int, slot: int) -> str:
        is_group = syntax.children[-1].type == ")"
        for each in parts(syntax):
            if not each.is_error:
                self._type(each if is_group else syntax, each, parent, slot)
        return ""

    def _type(self, whole: Syntax, syntax: Syntax, parent: int, slot: int) -> None:
        outer, written = self.scope, syntax.child_by_field_id(self.fields.type)
        word = self.text(syntax.child_by_field_id(self.fields.name))
        outer.bind(word, Binding(name := f"{outer.name}.{word}", static=True))
        if outer.parent or outer.blocks:  # several blocks may each have a type of this name
            self._types.pop(name, None)
        scope, has_members = self._scope_of(name, whole), written.type in ("struct_type", "interface_type")
        body = (written.children[-1] if written.type == "struct_type" else written) if has_members else None
        root = self.define(whole, body, parent, slot, scope)
        before = outer.type_variables
        variables = self._type_parameters(syntax, root, by_position=True)
        if has_members:
            bases = self.embedded(self.members_of(written), name, root, slots.BASE)
        else:
            bases = [self.type_of(written, root)]
        if written.type == "interface_type" and not (outer.parent or outer.blocks):
            words = (each.child_by_field_id(self.fields.name) for each in self.members_of(written))
            self.outline.values[f"{name}.{INTERFACE}"] = ["&".join(map(self.text, filter(None, words)))]
        scope.type_variables, outer.type_variables = outer.type_variables, before
        if syntax.type != "type_alias" or has_members or not bases[0]:
            notation.declare_class(self.outline, name, bases, variables)
        elif variables or "[" in bases[0] or "<" in bases[0]:
            notation.declare_alias(self.outline, name, bases[0], variables)
        else:
            self.outline.values[name] = [notation.type_name(bases[0])]

    def unit_body(self, body: Syntax, root: int) -> None:
        if not self.scope.is_class:
            return super().unit_body(body, root)
        for member in body.named_children:
            if member.is_error or not (names := member.children_by_field_id(self.fields.name)):
                continue
            if member.type == "method_elem":
                self.function(member, root, slots.BODY)
                continue
            node = self.add(member, root, slots.BODY, kinds.STATEMENT, labels.ASSIGNMENT)
            # A field's type stands for its value, so that the type's story goes on to the field's uses.
            written = member.child_by_field_id(self.fields.type)
            held = self.walk(written, node, slots.VALUE if written.type in NAMED_TYPES else slots.SIGNATURE)
            for name in names:
                # A field hides no type or package that is named like it.
                word, ring, (start, end) = self.text(name), len(self.rows), name.byte_range
                self.rows.append((kinds.BINDING, slots.TARGET, f"{word} =", node, start, end, ring))
                self.scope.members["." + word] = Binding(held, ring=ring)
                self.outline.values[f"{self.scope.name}.{word}"] = [held] if held else []
        return None

    # Functions

    @handles("function_declaration", "method_declaration")
    def function(self, syntax: Syntax, parent: int, slot: int) -> str:
        outer, word = self.scope, self.text(syntax.child_by_field_id(self.fields.name))
        scope, before = Scope(f"{outer.name}.{word}", outer, syntax.byte_range), outer.type_variables
        written = syntax.child_by_field_name("receiver")
        if receiver := written and _RECEIVER.fullmatch(self.text(written)):
            self._receive(receiver, scope, syntax)
        elif not outer.is_class:
            outer.bind(word, Binding(scope.name, static=True))
        root = self.define(syntax, syntax.child_by_field_id(self.fields.body), parent, slot, scope)
        if receiver and scope.owner:
            self.relabel(root - 1, kinds.DEFINITION, f"def {word}:")
            self.override(root, scope.owner.name, word)
        variables = self._type_parameters(syntax, root, by_position=False)
        parameters, result, named = self.signature(syntax, root)
        # Parameters matter to inference, to a method's interfaces, and as the `yield` of an iterator.
        is_needed = variables or scope.owner or (len(parameters) == 1 and result == NO_RESULT)
        passed = parameters if is_needed else [""] * len(parameters)
        self.outline.functions[scope.name] = notation.function(result, passed, variables)
        if outer.type_variables:  # in the body, a type variable stands for its bound
            known = dict.fromkeys(map(_key_of, outer.type_variables.values()), "")
            bounds = known | {key: notation.substitute(bound, known) for key, bound in variables.items()}
            bounds = known | {key: notation.substitute(bound, bounds) for key, bound in variables.items()}
            scope.type_variables = {
                name: bounds[_key_of(each)] for name, each in outer.type_variables.items()
            }
            named = [(name, notation.substitute(held, bounds)) for name, held in named]
        for name, held in named:
            scope.bindings[self.text(name)] = Binding(held)
        outer.type_variables = before
        return ""

    def _receive(self, receiver: re.Match[str], scope: Scope, syntax: Syntax) -> None:
        """Make a function a method of its receiver's type, which may be declared in another file."""
        instance, type_name, variables = receiver.groups("")
        scope.owner = self._scope_of(f"{self.scope.name}.{type_name}", syntax)
        scope.name = f"{scope.owner.name}.{last_word(scope.name)}"
        if instance:
            scope.instance = instance
            scope.receiver = scope.bindings[instance] = Binding(scope.owner.name + "()")
        if variables:
            names = enumerate(variables.split(","))
            self.scope.type_variables = {name.strip(): notation.variable(str(at)) for at, name in names}


def _key_of(variable: str) -> str:
    return variable[2:-1]


GRAMMAR = Dialect(tree_sitter_go.language(), _FileWalker, object="operand", indexed="operand", member="field")

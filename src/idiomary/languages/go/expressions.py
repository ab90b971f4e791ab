"""Go's own expressions: composite literals, conversions, built-in functions and generic calls."""

from collections.abc import Sequence

from idiomary.languages.braces.walker import handles
from idiomary.languages.go.resolution import ELEMENT, KEY, MAP, SLICE
from idiomary.languages.go.types import TypeWalker
from idiomary.sast import kinds, labels, slots
from idiomary.sast.grammar import Syntax, parts
from idiomary.sast.references import BUILTINS, arguments_of
from idiomary.sast.typed import notation
from idiomary.sast.walking import CALL, REFERENCE

NAMED_TYPES = ("type_identifier", "qualified_type")
_NEW = BUILTINS + "new"
_ARITHMETIC = {"+", "-", "*", "/", "%", "&", "|", "^", "&^"}
_MAX_OPERAND = 100  # characters of its reference


def contents(container: str, word: str) -> str:
    """A key or an element. Where the container's type is written, the reference need not grow."""
    if container.startswith((SLICE, MAP)) and container.endswith("()") and "()." not in container:
        held = arguments_of(container) or [""]
        return held[-1] if word == ELEMENT else held[0] if container.startswith(MAP) else ""
    return notation.member(container, word)


class ExpressionWalker(TypeWalker):
    def is_instance(self, syntax: Syntax) -> bool:
        scope = self.scope  # a block may declare another variable of the receiver's name
        return super().is_instance(syntax) and scope.bindings.get(scope.instance) is scope.receiver

    def element_of(self, container: str, index: Syntax) -> str:
        return contents(container, ELEMENT)

    def binary_result(self, operator: str, left: str, right: str) -> str:
        if operator not in _ARITHMETIC:
            return left if operator in ("<<", ">>") else ""
        may_be_untyped = left and right and "(" not in left and len(left + right) < _MAX_OPERAND
        return notation.first_of([left, right]) if may_be_untyped else left or right

    def unary_result(self, operator: str, operand: str) -> str:
        return notation.member(operand, ELEMENT) if operator == "<-" else operand

    def unary(self, syntax: Syntax, parent: int, slot: int) -> str:
        """`&x` and `*x` are as good as `x`, so that data flows through them."""
        if self.source[syntax.start_byte] in b"&*" and slot != slots.BODY:
            return self.walk(syntax.child_by_field_id(self.fields.object), parent, slot)
        return super().unary(syntax, parent, slot)

    @handles("slice_expression")
    def slicing(self, syntax: Syntax, parent: int, slot: int) -> str:
        node, (operand, *bounds) = self.add(syntax, parent, slot, kinds.SUBSCRIPT, "#[#:#]"), parts(syntax)
        origin = self.walk(operand, node, slots.RECEIVER)
        self.positions(bounds, node)
        return origin

    @handles("type_assertion_expression")
    def assertion(self, syntax: Syntax, parent: int, slot: int) -> str:
        node = self.add(syntax, parent, slot, kinds.OPERATOR, "#.(#)")
        self.walk(syntax.child_by_field_id(self.fields.object), node, slots.FIRST)
        return self.type_of(syntax.child_by_field_id(self.fields.type), node)

    def parameters(self, function: Syntax, node: int, wanted: str) -> list[str]:
        parameters, result, variables = self.signature(function, node)
        for name, held in variables:
            self.declare(name, node, slots.TARGET, held)
        self.scope.result_type = result
        return parameters

    # Composite literals

    def made(self, syntax: Syntax, written: Syntax, parent: int, slot: int) -> tuple[int, str]:
        """Add the making of a value. One of a named type is shaped like a call, but refers to the type."""
        node, rows, uses = self.add(syntax, parent, slot, kinds.COLLECTION, "[#]"), self.rows, self.other_uses
        made = self.type_of(written, node)
        if written.type in NAMED_TYPES and len(rows) == node + 2 and rows[-1][0] == kinds.NAME:
            self.relabel(node, kinds.CALL, rows.pop()[2] + "{#}")
            if uses and uses[-1][0] > node:
                uses[-1] = (node, *uses[-1][1:])
        return node, made

    @handles("composite_literal")
    def composite(self, syntax: Syntax, parent: int, slot: int) -> str:
        node, made = self.made(syntax, syntax.child_by_field_id(self.fields.type), parent, slot)
        return self._elements(syntax.child_by_field_id(self.fields.body), node, made)

    @handles("literal_value")
    def untyped_composite(self, syntax: Syntax, parent: int, slot: int) -> str:
        wanted = self.wanted(syntax)
        return self._elements(syntax, self.add(syntax, parent, slot, kinds.COLLECTION, "{#}"), wanted)

    def _elements(self, syntax: Syntax, node: int, made: str) -> str:
        element, has_fields = contents(made, ELEMENT), not made.startswith((SLICE, MAP))
        first_use = len(self.other_uses)
        for part in syntax.named_children:
            kind = part.type
            if kind == "literal_element":
                self.walk_as(element, part.child(0), node, slots.ELEMENT)
            elif kind != "keyed_element":
                self.walk(part, node, slots.ELEMENT)
            else:
                key = part.child_by_field_name("key").child(0)
                value = part.child_by_field_id(self.fields.value).child(0)
                if has_fields and key.kind_id in self.dialect.identifiers:
                    word = self.text(key)
                    if made and ">()" not in made:
                        self.other_uses.append((len(self.rows), word, f"{made}.{word}", "", REFERENCE))
                    self.keyword(part, word, value, node, element)
                else:
                    self.walk_as(contents(made, KEY), key, node, slots.KEY)
                    self.walk_as(element, value, node, slots.ELEMENT)
        if len(self.other_uses) == first_use and self.rows[node][0] == kinds.COLLECTION:
            self.fold_table(node)
        return made

    # Calls

    def result_of(self, callee: str, arguments: Sequence[str], syntax: Syntax) -> str:
        if callee.startswith(BUILTINS) and callee.count(".") == 1:
            first = arguments[0] if arguments else ""
            word = callee[len(BUILTINS) :]
            return first if word in ("make", "new", "append") else callee + "()" if word == "error" else ""
        # Only a generic function needs its arguments, and they would make each reference unique.
        if "(" in callee or not any(arguments) or self.library.get(callee + "()", "").startswith("<fn>[,"):
            return callee and callee + "{}()"
        return notation.call(callee, arguments)

    def call_expression(self, syntax: Syntax, parent: int, slot: int) -> str:
        callee, *between, written = syntax.children
        arguments, kind = written.named_children, callee.type
        if between and between[0].type == "type_arguments":
            return self._bracketed_call(syntax, callee, between[0], arguments, parent, slot)
        if kind == "selector_expression":
            start, end = callee.child_by_field_id(self.fields.member).byte_range
            word = self.source[start:end].decode()
            return self.call_member(syntax, callee.child(0), word, arguments, parent, slot)
        if kind == "index_expression":
            index = callee.child_by_field_name("index")
            return self._bracketed_call(syntax, callee.child(0), index, arguments, parent, slot)
        if len(arguments) == 1 and arguments[0].type in NAMED_TYPES and self._static(callee) == _NEW:
            return self._new(syntax, arguments[0], parent, slot)
        return self.call(syntax, callee, arguments, parent, slot)

    def _new(self, syntax: Syntax, written: Syntax, parent: int, slot: int) -> str:
        """`new(T)` is as good as `&T{}`."""
        node, made = self.made(syntax, written, parent, slot)
        self.calls.append((node, "new", _NEW, "", CALL))
        if self.rows[node][0] != kinds.CALL:
            self.relabel(node, kinds.CALL, _NEW + "(#)")
        return made

    @handles("type_conversion_expression")
    def conversion(self, syntax: Syntax, parent: int, slot: int) -> str:
        written, operand = map(syntax.child_by_field_id, (self.fields.type, self.fields.object))
        if written.type == "generic_type":  # the grammar reads `F[T](x)` and `handlers[key](x)` so
            types = written.child_by_field_name("type_arguments")
            return self._bracketed_call(syntax, written.child(0), types, [operand], parent, slot)
        node = self.add(syntax, parent, slot, kinds.OPERATOR, "(#)#")
        made = self.type_of(written, node)
        self.walk(operand, node, slots.FIRST)
        return made

    def _bracketed_call(
        self, syntax: Syntax, name: Syntax, inside: Syntax, arguments: list[Syntax], parent: int, slot: int
    ) -> str:
        """Add `name[inside](arguments)`: a call of a generic function, or else of an element."""
        items = parts(inside) if inside.type == "type_arguments" else [inside]
        callee = self._static(name)
        if callee and all(map(self._may_be_type, items)):
            node = self.open_call(syntax, parent, slot, callee)
            types = [self.type_of(item, node) for item in items]
            callee = notation.specialised(callee, list(map(self._named_type, types)))
        else:
            node = self.add(syntax, parent, slot, kinds.CALL, labels.UNNAMED_CALL)
            end = self.source.find(b"]", inside.end_byte - (inside.type == "type_arguments"), syntax.end_byte)
            span = name.start_byte, max(end + 1, inside.end_byte)
            self.rows.append((kinds.SUBSCRIPT, slots.RECEIVER, "#[#]", node, *span, -1))
            walk = self.identifier if name.type == "type_identifier" else self.walk
            callee = contents(walk(name, node + 1, slots.RECEIVER), ELEMENT)
            self.positions(items, node + 1)
        return notation.call(callee, self.arguments(arguments, node, callee))

    def _static(self, syntax: Syntax) -> str:
        """The full name of `f` or `package.F`, unless a variable is involved."""
        words = (
            [each.strip() for each in self.text(syntax).split(".", 2)] if syntax.child_count <= 3 else [""]
        )
        if len(words) > 2 or not all(map(str.isidentifier, words)):
            return ""
        head = self.scope.read(words[0])
        return ".".join([head.origin, *words[1:]]) if head.static else ""

    def _may_be_type(self, syntax: Syntax) -> bool:
        while syntax.type in ("type_elem", "selector_expression", "qualified_type"):
            syntax = syntax.child(0)
        if syntax.type.endswith("identifier"):
            return self.scope.read(self.text(syntax)).static or self.scope.module.is_snippet
        return not syntax.type.endswith(("literal", "call_expression", "binary_expression"))

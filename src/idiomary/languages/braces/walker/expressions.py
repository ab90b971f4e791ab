"""Turn literals, operators, subscripts and collections into nodes."""

from abc import abstractmethod

from idiomary.languages.braces.walker.dialect import handles
from idiomary.languages.braces.walker.names import NameWalker, OwnScope
from idiomary.sast import kinds, labels, slots
from idiomary.sast.grammar import Syntax, parts
from idiomary.sast.references import ITEM
from idiomary.sast.typed.notation import member
from idiomary.sast.walking import SHORT_LITERAL_BYTES, Walker


class ExpressionWalker(NameWalker[OwnScope]):
    string_type = ""  # a reference to a string

    # What a language may say in its own way.

    def binary_result(self, operator: str, left: str, right: str) -> str:
        return self.string_type if operator == "+" and self.string_type in (left, right) else ""

    @abstractmethod
    def unary_result(self, operator: str, operand: str) -> str:
        """What an operator makes of one operand."""

    def element_of(self, container: str, index: Syntax) -> str:
        """What a subscript gives."""
        return member(container, ITEM[1:])

    constant = handles(
        *("true", "false", "null", "null_literal", "nil", "undefined", "iota", "regex"),
        *("number", "int_literal", "float_literal", "imaginary_literal", "character_literal", "rune_literal"),
        *(f"{base}_integer_literal" for base in ("decimal", "hex", "octal", "binary")),
        *("decimal_floating_point_literal", "hex_floating_point_literal"),
    )(Walker.constant)

    @handles("comment", "line_comment", "block_comment", "html_comment", "hash_bang_line", "empty_statement")
    def nothing(self, syntax: Syntax, parent: int, slot: int) -> str:
        return ""

    @handles("string", "string_literal", "interpreted_string_literal", "raw_string_literal")
    def string(self, syntax: Syntax, parent: int, slot: int) -> str:
        start, end = syntax.byte_range
        label = labels.LONG_LITERAL
        if end - start <= SHORT_LITERAL_BYTES and b"\n" not in (body := self.source[start + 1 : end - 1]):
            label = f'"{body.decode(errors="ignore")}"'  # an unclosed string may end inside a character
        self.rows.append((kinds.LITERAL, slot, label, parent, start, end, -1))
        return self.string_type

    @handles("binary_expression")
    def binary(self, syntax: Syntax, parent: int, slot: int) -> str:
        fields, handlers, node, (start, end) = self.fields, self.handlers, len(self.rows), syntax.byte_range
        operator = syntax.child_by_field_id(fields.operator).type
        self.rows.append((kinds.OPERATOR, slot, f"# {operator} #", parent, start, end, -1))
        first, second = syntax.child_by_field_id(fields.left), syntax.child_by_field_id(fields.right)
        left = handlers[first.kind_id](self, first, node, slots.FIRST)
        right = handlers[second.kind_id](self, second, node, slots.FIRST + 1)
        return self.binary_result(operator, left, right)

    @handles("unary_expression", "await_expression", "yield_expression", "spread_element")
    def unary(self, syntax: Syntax, parent: int, slot: int) -> str:
        operator, start = syntax.child(0).type, syntax.start_byte
        if operator == "-" and self.source[start + 1 : start + 2].isdigit():
            return self.constant(syntax, parent, slot)
        label = f"{operator} #" if operator.isalpha() else f"{operator}#"
        node = self.add(syntax, parent, slot, kinds.FRAGMENT if operator == "..." else kinds.OPERATOR, label)
        return self.unary_result(operator, self.collapse(syntax, node, slots.FIRST))

    @handles("update_expression", "inc_statement", "dec_statement")
    def update(self, syntax: Syntax, parent: int, slot: int) -> str:
        label = "#++" if "++" in (syntax.child(0).type, syntax.children[-1].type) else "#--"
        kind = kinds.STATEMENT if slot == slots.BODY else kinds.OPERATOR
        return self.collapse(syntax, self.add(syntax, parent, slot, kind, label), slots.TARGET)

    @handles("ternary_expression")
    def conditional(self, syntax: Syntax, parent: int, slot: int) -> str:
        node = self.add(syntax, parent, slot, kinds.OPERATOR, "# ? # : #")
        return next(filter(None, self.positions(parts(syntax), node)[1:]), "")

    @handles("array_access", "subscript_expression", "index_expression")
    def subscript(self, syntax: Syntax, parent: int, slot: int) -> str:
        node = self.add(syntax, parent, slot, kinds.SUBSCRIPT, "#[#]")
        origin = self.walk(syntax.child_by_field_id(self.fields.indexed), node, slots.RECEIVER)
        self.walk(index := syntax.child_by_field_name("index"), node, slots.FIRST)
        return origin and self.element_of(origin, index)

    @handles("array", "array_initializer", "element_value_array_initializer")
    def collection(self, syntax: Syntax, parent: int, slot: int) -> str:
        node = self.add(syntax, parent, slot, kinds.COLLECTION, "[#]")
        self.collapse(syntax, node, slots.ELEMENT)
        self.fold_table(node)
        return ""

    def keyword(self, syntax: Syntax, name: str, value: Syntax, parent: int, wanted: str = "") -> str:
        """Add a named part of a call: an option, a field's value or an annotation's element."""
        node = self.add(syntax, parent, slots.KEYWORD, kinds.KEYWORD, name + "=#")
        return self.walk_as(wanted, value, node, slots.VALUE)

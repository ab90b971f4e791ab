"""Turn literals, operators, collections and lambdas into nodes."""

from collections.abc import Sequence

from idiomary.languages.python.names import NameWalker, parameter_names
from idiomary.languages.python.parsing import (
    BODY,
    LEFT,
    NAME,
    PARAMETERS,
    RIGHT,
    VALUE,
    field_id,
    handles,
    kind_id,
)
from idiomary.sast import kinds, slots
from idiomary.sast.grammar import Syntax, parts
from idiomary.sast.labels import AWAIT, LONG_LITERAL, TUPLE
from idiomary.sast.references import agreed, extend

_SHORT_LITERAL_BYTES = 26
_SHORT_TABLE_NODES = 12
_FOR_IN = kind_id("for_in_clause")
_OPERATOR, _KEY = map(field_id, ("operator", "key"))
_COLLECTIONS = {
    "list": ("[#]", "builtins.list()"),
    "set": ("{#}", "builtins.set()"),
    "dictionary": ("{#: #}", "builtins.dict()"),
    "list_comprehension": ("[# for # in #]", "builtins.list()"),
    "set_comprehension": ("{# for # in #}", "builtins.set()"),
    "dictionary_comprehension": ("{#: # for # in #}", "builtins.dict()"),
    "generator_expression": ("(# for # in #)", ""),
}


class ExpressionWalker(NameWalker):
    items: Sequence[str] = ()  # references to those of the tuple that was walked last

    @handles("integer", "float", "true", "false", "none", "ellipsis")
    def _constant(self, syntax: Syntax, parent: int, slot: int) -> str:
        text = self.text(syntax)
        self.add(
            syntax, parent, slot, kinds.LITERAL, text if len(text) <= _SHORT_LITERAL_BYTES else LONG_LITERAL
        )
        return ""

    @handles("string", "concatenated_string")
    def _string(self, syntax: Syntax, parent: int, slot: int) -> str:
        start, end = syntax.byte_range
        text = self.source[start:end]
        body = text.lstrip(b"rRbBuUfFtT")
        is_bytes = b"b" in text[: len(text) - len(body)].lower()
        if b"{" in body and (fields := _fields(syntax)):
            node = self.add(syntax, parent, slot, kinds.TEMPLATE, 'f"#"')
            for expression in fields:
                self.walk(expression, node, slots.ELEMENT)
        else:
            short = len(body) <= _SHORT_LITERAL_BYTES and b"\n" not in body
            label = f'{"b" * is_bytes}"{body[1:-1].decode()}"' if short else LONG_LITERAL
            self.rows.append((kinds.LITERAL, slot, label, parent, start, end, -1))
        return "builtins.bytes()" if is_bytes else "builtins.str()"

    @handles("binary_operator", "boolean_operator")
    def _binary(self, syntax: Syntax, parent: int, slot: int) -> str:
        operator = syntax.child_by_field_id(_OPERATOR).type
        node = self.add(syntax, parent, slot, kinds.OPERATOR, f"# {operator} #")
        left = self.walk(syntax.child_by_field_id(LEFT), node, slots.FIRST)
        right = self.walk(syntax.child_by_field_id(RIGHT), node, slots.FIRST + 1)
        if operator == "or":
            return agreed(left, right)
        return extend(left, ".__truediv__()") if operator == "/" and left else ""

    @handles("unary_operator")
    def _unary(self, syntax: Syntax, parent: int, slot: int) -> str:
        operand = parts(syntax)[0]
        if operand.type in ("integer", "float"):
            return self._constant(syntax, parent, slot)
        node = self.add(syntax, parent, slot, kinds.OPERATOR, chr(self.source[syntax.start_byte]) + "#")
        self.walk(operand, node, slots.FIRST)
        return ""

    @handles("comparison_operator", "not_operator", "conditional_expression", "yield")
    def _operator(self, syntax: Syntax, parent: int, slot: int) -> str:
        label = " ".join(
            "#" if child.is_named else child.type for child in syntax.children if not child.is_extra
        )
        operands = self.positions(parts(syntax), self.add(syntax, parent, slot, kinds.OPERATOR, label))
        if label.startswith("yield"):  # a generator's caller does not get what it returns
            self.scope.results.add("")
        return agreed(*operands[::2]) if label == "# if # else #" else ""

    @handles("await")
    def _await(self, syntax: Syntax, parent: int, slot: int) -> str:
        return self.collapse(syntax, self.add(syntax, parent, slot, kinds.OPERATOR, AWAIT), slots.FIRST)

    @handles("list_splat", "dictionary_splat", "slice", "if_clause")
    def _fragment(self, syntax: Syntax, parent: int, slot: int) -> str:
        label = "".join(
            "#" if child.is_named else child.type for child in syntax.children if not child.is_extra
        )
        self.positions(parts(syntax), self.add(syntax, parent, slot, kinds.FRAGMENT, label))
        return ""

    @handles("subscript")
    def _subscript(self, syntax: Syntax, parent: int, slot: int) -> str:
        node = self.add(syntax, parent, slot, kinds.SUBSCRIPT, "#[#]")
        value, *indices = parts(syntax)
        self.walk(value, node, slots.RECEIVER)
        self.positions(indices, node)
        return ""

    @handles("tuple", "expression_list")
    def _tuple(self, syntax: Syntax, parent: int, slot: int) -> str:
        node = self.add(syntax, parent, slot, kinds.COLLECTION, TUPLE)
        self.items = self.positions(parts(syntax), node)
        self._fold_table(node)
        return "builtins.tuple()"

    @handles("list", "set", "dictionary")
    def _collection(self, syntax: Syntax, parent: int, slot: int) -> str:
        label, origin = _COLLECTIONS[syntax.type]
        node = self.add(syntax, parent, slot, kinds.COLLECTION, label)
        self.collapse(syntax, node, slots.ELEMENT)
        self._fold_table(node)
        return origin

    def _fold_table(self, node: int) -> None:
        """A long collection of constants is data, and keeps only its kind."""
        rows = self.rows
        constants = (kinds.LITERAL, kinds.COLLECTION)
        if len(rows) - node > _SHORT_TABLE_NODES and all(row[0] in constants for row in rows[node:]):
            del rows[node + 1 :]

    @handles("pair")
    def _pair(self, syntax: Syntax, parent: int, slot: int) -> str:
        self.walk(syntax.child_by_field_id(_KEY), parent, slots.KEY)
        return self.walk(syntax.child_by_field_id(VALUE), parent, slot)

    @handles("list_comprehension", "set_comprehension", "dictionary_comprehension", "generator_expression")
    def _comprehension(self, syntax: Syntax, parent: int, slot: int) -> str:
        label, origin = _COLLECTIONS[syntax.type]
        node = self.add(syntax, parent, slot, kinds.COLLECTION, label)
        element, *clauses = parts(syntax)
        self.scope.open_branch()
        for clause in clauses:
            if clause.kind_id == _FOR_IN:
                target, *iterables = parts(clause)
                for iterable in iterables:
                    self.walk(iterable, node, slots.VALUE)
                self.assign(target, node, slots.TARGET, "")
            else:
                self.collapse(clause, node, slots.FIRST)
        self.walk(element, node, slots.ELEMENT)
        for name, binding in self.scope.close_branch().items():
            if self.rows[self.rows[binding.ring][3]][2] == "# := #":  # these outlive it
                self.scope.bind(name, binding)
        return origin

    @handles("lambda")
    def _lambda(self, syntax: Syntax, parent: int, slot: int) -> str:
        node = self.add(syntax, parent, slot, kinds.OPERATOR, "lambda #: #")
        signature = syntax.child_by_field_id(PARAMETERS)
        parameters = parts(signature) if signature else []
        for parameter in parameters:
            if default := parameter.child_by_field_id(VALUE):
                self.walk(default, node, slots.SIGNATURE)
        self.scope.open_branch()
        for parameter in parameters:
            for name in parameter_names(parameter):
                self.assign(name, node, slots.TARGET, "")
        self.walk(syntax.child_by_field_id(BODY), node, slots.ELEMENT)
        self.scope.close_branch()
        return ""

    @handles("named_expression")
    def _named(self, syntax: Syntax, parent: int, slot: int) -> str:
        node = self.add(syntax, parent, slot, kinds.FRAGMENT, "# := #")
        origin = self.walk(syntax.child_by_field_id(VALUE), node, slots.VALUE)
        self.assign(syntax.child_by_field_id(NAME), node, slots.TARGET, origin)
        return origin


def _fields(string: Syntax) -> list[Syntax]:
    """The expressions inside a string, those in format specifiers included."""
    found = []
    for child in string.named_children:
        kind = child.type
        if kind in ("interpolation", "format_expression"):
            specifier = child.child_by_field_name("format_specifier")
            found += [parts(child)[0], *(_fields(specifier) if specifier else [])]
        elif kind == "string":
            found += _fields(child)
    return found

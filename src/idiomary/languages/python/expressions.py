"""Turn literals, operators, collections and lambdas into nodes."""

from collections.abc import Sequence

from idiomary.languages.python.containers import (
    BYTES,
    DICT,
    ITERATOR,
    LIST,
    SET,
    SLICE,
    STR,
    TUPLE,
    element_of,
    item_of,
)
from idiomary.languages.python.names import LIST_SPLAT, parameter_names
from idiomary.languages.python.narrowing import NarrowingWalker
from idiomary.languages.python.parsing import (
    BODY,
    HANDLERS,
    LEFT,
    NAME,
    PARAMETERS,
    RIGHT,
    VALUE,
    field_id,
    handles,
    kind_id,
)
from idiomary.sast import kinds, labels, slots
from idiomary.sast.grammar import Syntax, parts
from idiomary.sast.labels import AWAIT, LONG_LITERAL
from idiomary.sast.references import either, extend, generic
from idiomary.sast.walking import SHORT_LITERAL_BYTES, Walker

_SHORT_TUPLE = 6
_FOR_IN, _PAIR, _SLICE, _INTEGER = map(kind_id, ("for_in_clause", "pair", "slice", "integer"))
_OPERATOR_STEPS = {
    operator: f".__{name}__()"
    for operator, name in zip("+-*/%|&", ["add", "sub", "mul", "truediv", "mod", "or", "and"], strict=True)
}
_OPERATOR, _KEY = map(field_id, ("operator", "key"))
_COLLECTIONS = {
    "list": ("[#]", LIST),
    "set": ("{#}", SET),
    "dictionary": ("{#: #}", DICT),
    "list_comprehension": ("[# for # in #]", LIST),
    "set_comprehension": ("{# for # in #}", SET),
    "dictionary_comprehension": ("{#: # for # in #}", DICT),
    "generator_expression": ("(# for # in #)", ITERATOR),
}


handles("integer", "float", "true", "false", "none", "ellipsis")(Walker.constant)


class ExpressionWalker(NarrowingWalker):
    items: Sequence[str] = ()  # references to those of the tuple that was walked last

    @handles("string", "concatenated_string")
    def _string(self, syntax: Syntax, parent: int, slot: int) -> str:
        start, end = syntax.byte_range
        text = self.source[start:end]
        body = text.lstrip(b"rRbBuUfFtT")
        is_bytes = body is not text and b"b" in text[: len(text) - len(body)].lower()
        if b"{" in body and (fields := _fields(syntax)):
            node = self.add(syntax, parent, slot, kinds.TEMPLATE, 'f"#"')
            for expression in fields:
                self.walk(expression, node, slots.ELEMENT)
        else:
            short = len(body) <= SHORT_LITERAL_BYTES and b"\n" not in body
            label = f'{"b" if is_bytes else ""}"{body[1:-1].decode()}"' if short else LONG_LITERAL
            self.rows.append((kinds.LITERAL, slot, label, parent, start, end, -1))
        return BYTES if is_bytes else STR

    @handles("binary_operator", "boolean_operator")
    def _binary(self, syntax: Syntax, parent: int, slot: int) -> str:
        operator = syntax.child_by_field_id(_OPERATOR).type
        node = self.add(syntax, parent, slot, kinds.OPERATOR, f"# {operator} #")
        first, second = syntax.child_by_field_id(LEFT), syntax.child_by_field_id(RIGHT)
        left = HANDLERS[first.kind_id](self, first, node, slots.FIRST)
        if operator == "and" or operator == "or":
            right = self.walk_assuming(first, operator == "and", second, node, slots.FIRST + 1)
            return either(left, right) if operator == "or" else right
        right = HANDLERS[second.kind_id](self, second, node, slots.FIRST + 1)
        if operator == "+" and STR in (left, right):
            return STR
        step = _OPERATOR_STEPS.get(operator)
        if not left or not step:
            return ""
        return left if left.endswith(step) else extend(left, step)  # a long sum says no more than a short one

    def walk_assuming(self, test: Syntax, outcome: bool, syntax: Syntax, parent: int, slot: int) -> str:
        count = len(self.scope.narrowed)
        self.assume(test, outcome)
        origin = self.walk(syntax, parent, slot)
        self.scope.widen(count)
        return origin

    @handles("conditional_expression")
    def _conditional(self, syntax: Syntax, parent: int, slot: int) -> str:
        node = self.add(syntax, parent, slot, kinds.OPERATOR, "# if # else #")
        chosen, test, *_, otherwise = parts(syntax)
        origin = self.walk_assuming(test, True, chosen, node, slots.FIRST)
        self.walk(test, node, slots.FIRST + 1)
        return either(origin, self.walk_assuming(test, False, otherwise, node, slots.FIRST + 2))

    @handles("unary_operator")
    def _unary(self, syntax: Syntax, parent: int, slot: int) -> str:
        operand = parts(syntax)[0]
        if operand.type in ("integer", "float"):
            return self.constant(syntax, parent, slot)
        node = self.add(syntax, parent, slot, kinds.OPERATOR, chr(self.source[syntax.start_byte]) + "#")
        self.walk(operand, node, slots.FIRST)
        return ""

    @handles("comparison_operator", "not_operator", "yield")
    def _operator(self, syntax: Syntax, parent: int, slot: int) -> str:
        label, operands = self._spelled_out(syntax, parent, slot, kinds.OPERATOR, " ")
        if label.startswith("yield"):
            yielded = operands[0] if operands else ""
            self.scope.yields.add(item_of(yielded) if label == "yield from #" else yielded)
        return ""

    @handles("await")
    def _await(self, syntax: Syntax, parent: int, slot: int) -> str:
        return self.collapse(syntax, self.add(syntax, parent, slot, kinds.OPERATOR, AWAIT), slots.FIRST)

    @handles("list_splat", "dictionary_splat", "slice", "if_clause")
    def _fragment(self, syntax: Syntax, parent: int, slot: int) -> str:
        self._spelled_out(syntax, parent, slot, kinds.FRAGMENT, "")
        return ""

    def _spelled_out(
        self, syntax: Syntax, parent: int, slot: int, kind: int, space: str
    ) -> tuple[str, list[str]]:
        """Add a node that is labelled with its own tokens. Return the label, and its parts' references."""
        tokens, operands = [], []
        for child in syntax.children:
            if not child.is_named:
                tokens.append(child.type)
            elif not child.is_extra or child.is_error:
                tokens.append("#")
                operands.append(child)
        label = space.join(tokens)
        return label, self.positions(operands, self.add(syntax, parent, slot, kind, label))

    @handles("subscript")
    def _subscript(self, syntax: Syntax, parent: int, slot: int) -> str:
        node = self.add(syntax, parent, slot, kinds.SUBSCRIPT, "#[#]")
        value, *indices = parts(syntax)
        origin = HANDLERS[value.kind_id](self, value, node, slots.RECEIVER)
        self.positions(indices, node)
        if not origin:
            return ""
        kind = indices[0].kind_id if len(indices) == 1 else 0
        if kind == _INTEGER and (position := self.rows[-1][2]).isdigit():
            return element_of(origin, int(position))
        return extend(origin, SLICE if kind == _SLICE else ".__getitem__()")

    @handles("tuple", "expression_list")
    def _tuple(self, syntax: Syntax, parent: int, slot: int) -> str:
        node = self.add(syntax, parent, slot, kinds.COLLECTION, labels.TUPLE)
        elements = parts(syntax)
        items = self.items = self.positions(elements, node)
        self.fold_table(node)
        if not any(items):
            return TUPLE + "()"
        if len(items) > _SHORT_TUPLE or any(element.kind_id == LIST_SPLAT for element in elements):
            return generic(TUPLE, _common(items))
        return generic(TUPLE, *items)

    @handles("list", "set", "dictionary")
    def _collection(self, syntax: Syntax, parent: int, slot: int) -> str:
        label, class_name = _COLLECTIONS[syntax.type]
        node = self.add(syntax, parent, slot, kinds.COLLECTION, label)
        if class_name == DICT:
            pairs = [self._element(element, node) for element in parts(syntax)]
            contents = list(map(_common, zip(*pairs, strict=True)))
        else:
            contents = [
                _common([HANDLERS[each.kind_id](self, each, node, slots.ELEMENT) for each in parts(syntax)])
            ]
        self.fold_table(node)
        return generic(class_name, *contents)

    def _element(self, syntax: Syntax, collection: int) -> tuple[str, str]:
        """Walk an element, and return references to its key, if it has one, and to its value."""
        key = ""
        if (kind := syntax.kind_id) == _PAIR:
            key = self.walk(syntax.child_by_field_id(_KEY), collection, slots.KEY)
            kind = (syntax := syntax.child_by_field_id(VALUE)).kind_id
        return key, HANDLERS[kind](self, syntax, collection, slots.ELEMENT)

    @handles("list_comprehension", "set_comprehension", "dictionary_comprehension", "generator_expression")
    def _comprehension(self, syntax: Syntax, parent: int, slot: int) -> str:
        label, class_name = _COLLECTIONS[syntax.type]
        node = self.add(syntax, parent, slot, kinds.COLLECTION, label)
        element, *clauses = parts(syntax)
        self.scope.open_branch()
        count = len(self.scope.narrowed)
        for clause in clauses:
            if clause.kind_id == _FOR_IN:
                target, *iterables = parts(clause)
                origins = [self.walk(iterable, node, slots.VALUE) for iterable in iterables]
                self.assign(target, node, slots.TARGET, item_of(origins[0]) if len(origins) == 1 else "")
            else:
                for test in parts(clause):
                    self.walk(test, node, slots.FIRST)
                    self.assume(test, True)
        key, value = self._element(element, node)
        self.scope.widen(count)
        for name, binding in self.scope.close_branch().items():
            if self.rows[self.rows[binding.ring][3]][2] == "# := #":  # these outlive it
                self.scope.bind(name, binding)
        return generic(DICT, key, value) if class_name == DICT else generic(class_name, value)

    @handles("lambda")
    def _lambda(self, syntax: Syntax, parent: int, slot: int) -> str:
        node = self.add(syntax, parent, slot, kinds.OPERATOR, labels.LAMBDA)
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


def _common(elements: Sequence[str]) -> str:
    """What the elements of a collection are, if that is known of them all, and they are of few kinds."""
    distinct = set(elements)
    return "" if "" in distinct or len(distinct) > _SHORT_TUPLE else either(*distinct)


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

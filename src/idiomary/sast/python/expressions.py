"""Turn expressions into nodes.

Every handler adds the nodes for one piece of syntax under `parent`, and returns a reference to the value.
Syntax with no text of its own (argument lists, pairs, parentheses) collapses into its parent, and a dotted
name becomes one node. This is the hot loop of indexing, so handlers read no more of the tree than they need.
"""

from collections.abc import Callable, Sequence
from typing import Any

from idiomary.sast import kinds, slots
from idiomary.sast.graph import Call
from idiomary.sast.python.annotations import described_by
from idiomary.sast.python.parsing import Syntax, field_id, kind_id
from idiomary.sast.python.references import RECEIVER, agreed, extend, last_word
from idiomary.sast.python.scopes import Binding, Scope

Handler = Callable[[Any, Syntax, int, int], str]
Row = tuple[int, int, str, int, int, int, int]  # kind, slot, label, parent, start, end, data-flow ring

LOCAL = "local"
LONG_LITERAL = "literal"
_SHORT_LITERAL_BYTES = 26
_SHORT_TABLE_NODES = 12
_LIKE_THEIR_ARGUMENT = {"contextlib.closing", "copy.copy", "copy.deepcopy"}

IDENTIFIER, ATTRIBUTE, COMMENT, CONTINUATION = map(
    kind_id, ("identifier", "attribute", "comment", "line_continuation")
)
_KEYWORD_ARGUMENT, _GENERATOR, _LIST_SPLAT, _DICTIONARY_SPLAT, _FOR_IN = map(
    kind_id, ("keyword_argument", "generator_expression", "list_splat", "dictionary_splat", "for_in_clause")
)
# The grammar may read `[*{}.keys()]` as `[(*{}.keys)()]`.
_ROUND_CALLEE = {kind_id("parenthesized_expression"), _LIST_SPLAT}
_UNPACKING = {kind_id(name) for name in ("pattern_list", "tuple_pattern", "list_pattern", "tuple", "list")}
_STARRED_TARGET = {kind_id(name) for name in ("list_splat_pattern", "list_splat")}
NAME, VALUE, LEFT, RIGHT, BODY, PARAMETERS = map(
    field_id, ("name", "value", "left", "right", "body", "parameters")
)
_FUNCTION, _ARGUMENTS, _OBJECT, _MEMBER, _OPERATOR, _KEY = map(
    field_id, ("function", "arguments", "object", "attribute", "operator", "key")
)

HANDLERS: dict[int, Handler] = {}


def handles(*names: str) -> Callable[[Handler], Handler]:
    def register(handler: Handler) -> Handler:
        HANDLERS.update(dict.fromkeys(map(kind_id, names), handler))
        return handler

    return register


def parts(syntax: Syntax) -> list[Syntax]:
    return [child for child in syntax.named_children if not child.is_extra or child.is_error]


class ExpressionWalker:
    def __init__(self, source: bytes, scope: Scope) -> None:
        self.source = source
        self.scope = scope
        self.rows: list[Row] = []
        self.calls: list[Call] = []
        self.call_count = 0
        self.items: list[str] = []  # references to those of the tuple that was walked last
        self.attributes: dict[str, list[str]] = {}  # what methods assign to their instance

    def text(self, syntax: Syntax) -> str:
        return self.source[syntax.start_byte : syntax.end_byte].decode()

    def add(self, syntax: Syntax, parent: int, slot: int, kind: int, label: str) -> int:
        self.rows.append((kind, slot, label, parent, syntax.start_byte, syntax.end_byte, -1))
        return len(self.rows) - 1

    def walk(self, syntax: Syntax, parent: int, slot: int) -> str:
        return HANDLERS.get(syntax.kind_id, ExpressionWalker.collapse)(self, syntax, parent, slot)

    def collapse(self, syntax: Syntax, parent: int, slot: int) -> str:
        origin = ""
        for child in parts(syntax):
            origin = self.walk(child, parent, slot)
        return origin

    def positions(self, children: list[Syntax], parent: int) -> list[str]:
        return [
            self.walk(child, parent, min(position, slots.LAST))
            for position, child in enumerate(children, slots.FIRST)
        ]

    def assign(self, target: Syntax, parent: int, slot: int, origin: str, items: Sequence[str] = ()) -> None:
        """Add an assignment's target, and bind the names in it. `items` are those of a written tuple."""
        kind = target.kind_id
        if kind == IDENTIFIER:
            self._bind(self.text(target), target, parent, slot, origin)
        elif kind == ATTRIBUTE and (member := self._instance_member(target)):
            self._bind("." + member, target, parent, slot, origin)
            if origin and self.scope.owner:
                self.attributes.setdefault(f"{self.scope.owner.name}.{member}", []).append(origin)
        elif kind in _UNPACKING:
            node = self.add(target, parent, slot, kinds.COLLECTION, "(#, #)")
            elements = parts(target)
            for index, element in enumerate(elements):
                if len(items) == len(elements):
                    item = items[index]
                else:
                    item = extend(origin, f".{index}") if origin.endswith("()") else ""
                self.assign(element, node, min(slots.FIRST + index, slots.LAST), item)
                if element.kind_id in _STARRED_TARGET:  # the positions after it are unknown
                    origin = ""
        elif kind in _STARRED_TARGET:
            self.assign(parts(target)[0], parent, slot, "builtins.list()")
        else:
            self.walk(target, parent, slot)

    def _bind(self, name: str, syntax: Syntax, parent: int, slot: int, origin: str) -> None:
        ring = len(self.rows)
        self.rows.append((kinds.BINDING, slot, "local =", parent, syntax.start_byte, syntax.end_byte, ring))
        self.scope.bind(name, Binding(origin, False, ring))

    def _read(self, binding: Binding, syntax: Syntax, parent: int, slot: int) -> str:
        if binding.ring < 0:
            binding.ring = len(self.rows)
        start, end = syntax.byte_range
        self.rows.append((kinds.VARIABLE, slot, LOCAL, parent, start, end, binding.ring))
        return binding.origin

    def _instance_member(self, attribute: Syntax) -> str:
        """The `x` of `self.x`, which is treated as a variable."""
        owner = attribute.child_by_field_id(_OBJECT)
        if owner.kind_id == IDENTIFIER and self.text(owner) == self.scope.instance:
            return self.text(attribute.child_by_field_id(_MEMBER))
        return ""

    def _receiver(self, syntax: Syntax, parent: int) -> tuple[str, bool]:
        """Walk what stands before a dot. A static name adds no node, and is reported as such."""
        if syntax.kind_id == _LIST_SPLAT:  # the grammar reads `[*m.f()]` as `[(*m).f()]`
            syntax = parts(syntax)[0]
        origin = self.walk(syntax, parent, slots.RECEIVER)
        static = len(self.rows) == parent + 2 and self.rows[-1][0] == kinds.NAME
        if static:
            self.rows.pop()
        return origin, static

    @handles("identifier")
    def _identifier(self, syntax: Syntax, parent: int, slot: int) -> str:
        start, end = syntax.byte_range
        name = self.source[start:end].decode()
        binding = self.scope.read(name)
        if binding.static:
            self.rows.append((kinds.NAME, slot, binding.origin, parent, start, end, -1))
        elif name == self.scope.instance:  # a ring through `self` would connect everything in a method
            self.rows.append((kinds.VARIABLE, slot, LOCAL, parent, start, end, -1))
        else:
            self._read(binding, syntax, parent, slot)
        return binding.origin

    @handles("attribute")
    def _attribute(self, syntax: Syntax, parent: int, slot: int) -> str:
        owner = syntax.child_by_field_id(_OBJECT)
        step = "." + self.text(syntax.child_by_field_id(_MEMBER))
        scope = self.scope
        if scope.instance and owner.kind_id == IDENTIFIER and self.text(owner) == scope.instance:
            binding = scope.bindings.get(step) or scope.borrowed.get(step)
            if binding is None:
                binding = scope.borrowed[step] = Binding(extend(scope.read(scope.instance).origin, step))
            return self._read(binding, syntax, parent, slot)
        node = self.add(syntax, parent, slot, kinds.ATTRIBUTE, "#" + step)
        origin, static = self._receiver(owner, node)
        if static:
            self.rows.pop()
            self.add(syntax, parent, slot, kinds.NAME, origin + step)
        return extend(origin, step)

    @handles("call")
    def _call(self, syntax: Syntax, parent: int, slot: int) -> str:
        self.call_count += 1
        node = self.add(syntax, parent, slot, kinds.CALL, "#(#)")
        callee = syntax.child_by_field_id(_FUNCTION)
        while callee.kind_id in _ROUND_CALLEE:
            callee = parts(callee)[0]
        if callee.kind_id == ATTRIBUTE:
            owner = callee.child_by_field_id(_OBJECT)
            word = self.text(callee.child_by_field_id(_MEMBER))
            origin, static = self._receiver(owner, node)
            reference = f"{origin}.{word}" if static else extend(origin, "." + word)
            label = f"{reference}(#)" if static else f"#.{word}(#)"
            variable = not static and owner.kind_id in (IDENTIFIER, ATTRIBUTE)
            receiver = last_word(self.text(owner)).strip() if variable else ""
            self.calls.append(Call(node, word, reference, receiver if receiver.isidentifier() else ""))
        else:
            reference, static = self._receiver(callee, node)
            label = f"{reference}(#)" if static else "#(#)"
            # After `join = os.path.join`, the variable is as good as the name.
            if static or ("()" not in reference and reference.endswith("." + self.text(callee))):
                self.calls.append(Call(node, last_word(reference), reference, ""))
        self.rows[node] = (kinds.CALL, slot, label, *self.rows[node][3:])
        arguments = syntax.child_by_field_id(_ARGUMENTS)
        last = self.arguments(arguments, node)
        if reference in _LIKE_THEIR_ARGUMENT:
            return last if len(parts(arguments)) == 1 else ""
        if reference == "typing.cast" and (written := parts(arguments)):
            return described_by(self.text(written[0]), self.scope).removeprefix(RECEIVER)
        if reference == "builtins.super":
            return extend(self.scope.owner.base, "()") if self.scope.owner else ""
        return extend(reference, "()")

    def arguments(self, syntax: Syntax, call: int) -> str:
        """Add a call's arguments, and return a reference to the last positional one."""
        position, origin = slots.FIRST, ""
        if syntax.kind_id == _GENERATOR:
            generator = len(self.rows)
            self._comprehension(syntax, call, position)
            inside = syntax.start_byte + 1, syntax.end_byte - 1  # the parentheses are the call's
            self.rows[generator] = (*self.rows[generator][:4], *inside, -1)
            return origin
        for argument in syntax.named_children:
            kind = argument.kind_id
            if kind == _KEYWORD_ARGUMENT:
                name = self.text(argument.child_by_field_id(NAME))
                keyword = self.add(argument, call, slots.KEYWORD, kinds.KEYWORD, name + "=#")
                self.walk(argument.child_by_field_id(VALUE), keyword, slots.VALUE)
            elif kind == _DICTIONARY_SPLAT:
                self.walk(argument, call, slots.KEYWORD)
            elif kind != COMMENT and kind != CONTINUATION:
                origin = self.walk(argument, call, position)
                position += position < slots.LAST
        return origin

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
        prefix = text[: len(text) - len(body)].lower()
        if b"{" in body and (fields := _fields(syntax)):
            node = self.add(syntax, parent, slot, kinds.TEMPLATE, 'f"#"')
            for expression in fields:
                self.walk(expression, node, slots.ELEMENT)
        else:
            short = len(body) <= _SHORT_LITERAL_BYTES and b"\n" not in body
            label = f'{"b" * (b"b" in prefix)}"{body[1:-1].decode()}"' if short else LONG_LITERAL
            self.rows.append((kinds.LITERAL, slot, label, parent, start, end, -1))
        return "builtins.bytes()" if b"b" in prefix else "builtins.str()"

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
        return self.collapse(syntax, self.add(syntax, parent, slot, kinds.OPERATOR, "await #"), slots.FIRST)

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
        node = self.add(syntax, parent, slot, kinds.COLLECTION, "(#, #)")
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
                self._bind(self.text(name), name, node, slots.TARGET, "")
        self.walk(syntax.child_by_field_id(BODY), node, slots.ELEMENT)
        self.scope.close_branch()
        return ""

    @handles("named_expression")
    def _named(self, syntax: Syntax, parent: int, slot: int) -> str:
        node = self.add(syntax, parent, slot, kinds.FRAGMENT, "# := #")
        origin = self.walk(syntax.child_by_field_id(VALUE), node, slots.VALUE)
        self.assign(syntax.child_by_field_id(NAME), node, slots.TARGET, origin)
        return origin


_COLLECTIONS = {
    "list": ("[#]", "builtins.list()"),
    "set": ("{#}", "builtins.set()"),
    "dictionary": ("{#: #}", "builtins.dict()"),
    "list_comprehension": ("[# for # in #]", "builtins.list()"),
    "set_comprehension": ("{# for # in #}", "builtins.set()"),
    "dictionary_comprehension": ("{#: # for # in #}", "builtins.dict()"),
    "generator_expression": ("(# for # in #)", ""),
}


def parameter_names(parameter: Syntax) -> list[Syntax]:
    """The identifiers that a parameter binds: none for `*` and `/`, several for a Python 2 tuple."""
    if parameter.kind_id == IDENTIFIER:
        return [parameter]
    inner = parts(parameter) if parameter.kind_id in _UNPACKING else parts(parameter)[:1]
    return [name for part in inner for name in parameter_names(part)]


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

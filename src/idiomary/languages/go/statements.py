"""Go's own statements: assignments of several values, `var`, `defer`, `range` and type switches."""

import re
from itertools import dropwhile

from idiomary.languages.braces.walker import handles
from idiomary.languages.go.conventions import CONVENTIONS
from idiomary.languages.go.expressions import NAMED_TYPES, ExpressionWalker, contents
from idiomary.languages.go.resolution import ELEMENT, KEY
from idiomary.sast import kinds, labels, slots
from idiomary.sast.grammar import Syntax, parts
from idiomary.sast.scopes import Binding
from idiomary.sast.typed import notation

_FAILURE = re.compile(rb"(?:e|[a-z]{0,2}err(?:[A-Z\d]\w*)?|\w*Err(?:or)?) != nil")


def _listed(expressions: Syntax) -> list[Syntax]:
    """As `parts`, but quicker for the usual list of one."""
    children: list[Syntax] = expressions.named_children
    return children if len(children) == 1 else parts(expressions)


class StatementWalker(ExpressionWalker):
    def if_label(self, condition: Syntax) -> str:
        return labels.ERROR_CHECK if _FAILURE.fullmatch(self.source, *condition.byte_range) else labels.IF

    def expression_statement(self, syntax: Syntax, parent: int, slot: int) -> str:
        expression = syntax.child(0)
        if not self.source.startswith((b"panic(", b"("), expression.start_byte):
            kind: int = expression.kind_id
            return self.handlers[kind](self, expression, parent, slot)
        label = labels.RAISE if self.source.startswith(b"p", syntax.start_byte) else "(#)"
        return self.walk(expression, self.add(syntax, parent, slot, kinds.STATEMENT, label), slots.FIRST)

    def return_statement(self, syntax: Syntax, parent: int, slot: int) -> str:
        node = self.add(syntax, parent, slot, kinds.STATEMENT, labels.RETURN)
        for values in syntax.named_children:
            self.positions(_listed(values), node)
        return ""

    @handles("defer_statement", "go_statement", "send_statement")
    def deferred(self, syntax: Syntax, parent: int, slot: int) -> str:
        label = {"defer_statement": labels.DEFER, "go_statement": "go #"}.get(syntax.type, "# <- #")
        return self.collapse(syntax, self.add(syntax, parent, slot, kinds.STATEMENT, label), slots.VALUE)

    def _values(self, syntax: Syntax, node: int, count: int) -> list[str]:
        """Add what is assigned to `count` targets, and return a reference for each."""
        values = _listed(syntax) if syntax.type == "expression_list" else [syntax]
        if len(values) != 1:
            return [self.walk(value, node, slots.VALUE) for value in values] + [""] * (count - len(values))
        origin = self.handlers[values[0].kind_id](self, values[0], node, slots.VALUE)
        if count == 1:
            return [origin]
        if values[0].type in ("call_expression", "type_conversion_expression"):
            return [origin and notation.member(origin, str(position)) for position in range(count)]
        return [origin] + [""] * (count - 1)  # as for `value, ok := table[key]`

    def _targets(self, targets: list[Syntax], origins: list[str], node: int, *, declares: bool) -> None:
        for target, origin in zip(targets, origins, strict=False):
            start, end = target.byte_range
            if (name := self.source[start:end]) == b"_":
                continue
            if declares and not (len(targets) > 1 and self.scope.declares(name.decode())):
                self.declare(target, node, slots.TARGET, origin)
            else:
                self.assign(target, node, slots.TARGET, origin)

    def reassigned(self, held: str, assigned: str) -> str:
        return held

    @handles("short_var_declaration", "assignment_statement", "receive_statement")
    def assignments(self, syntax: Syntax, parent: int, slot: int) -> str:
        left, right = syntax.child_by_field_id(self.fields.left), syntax.child_by_field_id(self.fields.right)
        if not left:
            return self.walk(right, parent, slot)
        operator = syntax.child(1).type
        if operator not in ("=", ":=") and syntax.type == "assignment_statement":
            return self.assignment(syntax, parent, slot)
        node, targets = self.add(syntax, parent, slot, kinds.STATEMENT, labels.ASSIGNMENT), _listed(left)
        self._targets(targets, self._values(right, node, len(targets)), node, declares=operator != "=")
        return ""

    @handles("var_declaration", "const_declaration")
    def variables(self, syntax: Syntax, parent: int, slot: int) -> str:
        """Each line of a group is a statement. A constant without a value repeats the one before it."""
        fields, scope = self.fields, self.scope
        is_group = syntax.children[-1].type in (")", "var_spec_list")
        lines = parts(syntax.children[-1] if syntax.children[-1].type == "var_spec_list" else syntax)
        origins: list[str] = []
        for line in lines:
            if not (names := [each for each in line.children_by_field_id(fields.name) if each.is_named]):
                continue
            node = self.add(line if is_group else syntax, parent, slot, kinds.STATEMENT, labels.ASSIGNMENT)
            if value := line.child_by_field_id(fields.value):
                origins = self._values(value, node, len(names))
            if written := line.child_by_field_id(fields.type):
                origins = [self._variable_type(written, node, names[0], has_value=bool(value))] * len(names)
            for name, origin in zip(names, origins + [""] * len(names), strict=False):
                if (word := self.text(name)) != "_":
                    self.declare(name, node, slots.TARGET, origin)
                    if full_name := scope.full_name(word):
                        held = origin if origin.endswith("()") else notation.member(origin, notation.VALUE)
                        self.outline.values[full_name] = [held] if held else []
        return ""

    def _variable_type(self, written: Syntax, node: int, name: Syntax, *, has_value: bool) -> str:
        if has_value and self.text(name) == "_":  # `var _ I = T{}` says that T implements I
            return self.base(written, node, slots.SIGNATURE)
        if not has_value and written.type in NAMED_TYPES and self.text(written) not in CONVENTIONS.builtins:
            return self.made(written, written, node, slots.VALUE)[1]  # `var b T` is as good as `b := T{}`
        return self.type_of(written, node)

    def loop(self, syntax: Syntax, parent: int, slot: int) -> str:
        clause = syntax.child(1)
        if clause.type != "range_clause":
            return super().loop(syntax, parent, slot)
        node = self.open_header(syntax, parent, slot, labels.FOR)
        origin = self.walk(clause.child_by_field_id(self.fields.right), node, slots.VALUE)
        if left := clause.child_by_field_id(self.fields.left):
            origins = [contents(origin, KEY), contents(origin, ELEMENT)]
            self._targets(parts(left), origins, node, declares=clause.child(1).type != "=")
        return self.finish_block(syntax, node)

    @handles("type_switch_statement")
    def type_switch(self, syntax: Syntax, parent: int, slot: int) -> str:
        """In a case with one type, the variable has that type."""
        fields, scope, node = self.fields, self.scope, self.open_header(syntax, parent, slot, labels.MATCH)
        if initializer := syntax.child_by_field_id(fields.initializer):
            self.walk(initializer, node, slots.VALUE)
        origin = self.walk(syntax.child_by_field_id(fields.value), node, slots.VALUE)
        name, ring = "", len(self.rows)
        if alias := syntax.child_by_field_name("alias"):
            self.declare(alias, node, slots.TARGET, origin)
            name = self.text(alias)
        for case in syntax.named_children:
            if not case.type.endswith("_case"):
                continue
            self.header_ends.setdefault(node, case.start_byte)
            clause = self.open_header(case, node, slots.CLAUSE, labels.CASE)
            written = [each for each in case.children_by_field_id(fields.type) if each.is_named]
            types = [self.walk(each, clause, slots.VALUE) for each in written]
            if name:
                is_one = len(types) == 1 and self.text(written[0]) != "nil"
                scope.bind(name, Binding(types[0] if is_one else origin, ring=ring))
            self.finish_case(list(dropwhile(lambda each: each.type != ":", case.children)), clause)
        return self.end_block()

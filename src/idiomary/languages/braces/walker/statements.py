"""Turn simple statements into nodes. An expression that stands alone is its own statement."""

from idiomary.languages.braces.walker.dialect import handles
from idiomary.languages.braces.walker.expressions import ExpressionWalker
from idiomary.languages.braces.walker.names import OwnScope
from idiomary.sast import kinds, labels, slots
from idiomary.sast.grammar import Syntax, parts

_JUMPS = {"break_statement": labels.BREAK, "continue_statement": labels.CONTINUE}
_LABELS = {"throw_statement": labels.RAISE, "assert_statement": "assert #", "yield_statement": labels.YIELD}


class StatementWalker(ExpressionWalker[OwnScope]):
    @handles("expression_statement")
    def expression_statement(self, syntax: Syntax, parent: int, slot: int) -> str:
        expression = syntax.child(0)
        kind: int = expression.kind_id
        if kind in self.dialect.parentheses:
            return self.walk(expression, self.add(syntax, parent, slot, kinds.STATEMENT, "(#)"), slots.VALUE)
        return self.handlers[kind](self, expression, parent, slot)

    @handles("assignment_expression", "augmented_assignment_expression")
    def assignment(self, syntax: Syntax, parent: int, slot: int) -> str:
        fields = self.fields
        target, value = syntax.child_by_field_id(fields.left), syntax.child_by_field_id(fields.right)
        operator = written.type if (written := syntax.child_by_field_id(fields.operator)) else "="
        node = self.add(syntax, parent, slot, kinds.STATEMENT, f"# {operator} #")
        if operator != "=":
            origin = self.walk(target, node, slots.TARGET)
            self.walk(value, node, slots.VALUE)
            return origin
        origin = self.walk_as(self.held_by(target), value, node, slots.VALUE)
        self.assign(target, node, slots.TARGET, origin)
        return origin

    def declarator(self, syntax: Syntax, parent: int, declared: str = "") -> str:
        """Add the `name`, `type` and `value` of one variable, and return what it holds."""
        fields = self.fields
        value, written = syntax.child_by_field_id(fields.value), syntax.child_by_field_id(fields.type)
        if written:
            declared = self.type_of(written, parent)
        origin = self.walk_as(declared, value, parent, slots.VALUE) if value else ""
        origin = declared or origin
        self.declare(syntax.child_by_field_id(fields.name), parent, slots.TARGET, origin)
        return origin

    @handles("return_statement")
    def return_statement(self, syntax: Syntax, parent: int, slot: int) -> str:
        node = self.add(syntax, parent, slot, kinds.STATEMENT, labels.RETURN)
        scope = self.scope
        for value in parts(syntax):
            scope.results.add(self.walk_as(scope.result_type, value, node, slots.FIRST))
        return ""

    @handles(*_LABELS)
    def simple_statement(self, syntax: Syntax, parent: int, slot: int) -> str:
        self.positions(parts(syntax), self.add(syntax, parent, slot, kinds.STATEMENT, _LABELS[syntax.type]))
        return ""

    @handles(*_JUMPS, "goto_statement", "fallthrough_statement")
    def jump(self, syntax: Syntax, parent: int, slot: int) -> str:
        self.add(syntax, parent, slot, kinds.STATEMENT, _JUMPS.get(syntax.type, labels.CONTINUE))
        return ""

    @handles("labeled_statement")
    def labelled(self, syntax: Syntax, parent: int, slot: int) -> str:
        for statement in parts(syntax)[1:]:
            self.walk(statement, parent, slot)
        return ""

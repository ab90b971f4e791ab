"""Turn compound statements and lambdas into nodes.

A block's header comes before its body, and then its clauses. `else if` is a clause of the first `if`. What a
branch assigns is hidden from the other branches and, if it leaves, from the code below.
"""

from abc import abstractmethod
from collections.abc import Iterable, Sequence

from idiomary.languages.braces.walker.dialect import handles
from idiomary.languages.braces.walker.names import OwnScope
from idiomary.languages.braces.walker.statements import StatementWalker
from idiomary.sast import kinds, labels, slots
from idiomary.sast.grammar import Syntax, parts
from idiomary.sast.scopes import Changes
from idiomary.sast.typed import notation

_EXITS = {labels.RETURN, labels.RAISE}


class BlockWalker(StatementWalker[OwnScope]):
    # What a language may say in its own way.

    @abstractmethod
    def parameters(self, function: Syntax, node: int, wanted: str) -> list[str]:
        """Add and declare the parameters of a lambda that must have some type, and return their types."""

    def lambda_value(self, function: Syntax, parameters: Sequence[str], result: str) -> str:
        """A reference to a lambda, given one to what its body returns."""
        return notation.closure(parameters, result)

    def assume(self, condition: Syntax, outcome: bool) -> None:
        """Narrow the variables that a condition tests, with `scope.narrow`."""

    def caught(self, clause: Syntax, node: int) -> None:
        """Add and declare the parameter of a `catch`."""
        if parameter := clause.child_by_field_name("parameter"):
            self.declare(parameter, node, slots.TARGET, "")

    def if_label(self, condition: Syntax) -> str:
        return labels.IF

    # Blocks

    def close_block(self) -> Changes:
        """End the innermost block. What it defines is walked first, while its names are still bound."""
        scope = self.scope
        if len(scope.pending) > scope.blocks[-1][1]:
            self.walk_pending(scope.blocks[-1][1])
        return scope.close_block()

    def end_block(self) -> str:
        """End the innermost block, and go on with what it assigned."""
        if changes := self.close_block():
            self.scope.keep(changes)
        return ""

    def walk_pending(self, first: int = 0) -> None:
        outer = self.scope
        for self.scope, walk in outer.pending[first:]:
            walk()
        self.scope = outer
        del outer.pending[first:]

    def statements(self, statements: Iterable[Syntax], parent: int) -> None:
        handlers = self.handlers
        for statement in statements:
            handlers[statement.kind_id](self, statement, parent, slots.BODY)

    def body(self, syntax: Syntax, node: int) -> Changes:
        """Add the body of a block, with or without braces. Return what it assigns for the code below."""
        rows = self.rows
        self.header_ends[node], first = syntax.start_byte, len(rows)
        self.scope.open_block()
        self.statements(syntax.named_children if syntax.kind_id in self.dialect.blocks else [syntax], node)
        changes = self.close_block()
        if changes and any(row[3] == node and row[2] in _EXITS for row in rows[max(first, len(rows) - 32) :]):
            return {}
        return changes

    @handles("statement_list")
    def statement_list(self, syntax: Syntax, parent: int, slot: int) -> str:
        self.statements(syntax.named_children, parent)
        return ""

    @handles("block", "statement_block")
    def bare_block(self, syntax: Syntax, parent: int, slot: int) -> str:
        self.scope.open_block()
        self.statements(syntax.named_children, parent)
        return self.end_block()

    def open_header(self, syntax: Syntax, parent: int, slot: int, label: str) -> int:
        """Add a block, and begin the scope of what its header declares."""
        self.scope.open_block()
        return self.add(syntax, parent, slot, kinds.BLOCK, label)

    def finish_block(self, syntax: Syntax, node: int) -> str:
        """After `open_header` and the header's parts, add the `body` field and end the scope."""
        self.scope.keep(self.body(syntax.child_by_field_id(self.fields.body), node))
        return self.end_block()

    @handles("if_statement")
    def if_statement(self, syntax: Syntax, parent: int, slot: int) -> str:
        fields, scope, dialect = self.fields, self.scope, self.dialect
        condition = syntax.child_by_field_id(fields.condition)
        first = node = self.open_header(syntax, parent, slot, self.if_label(condition))
        changes: Changes = {}
        outer = len(scope.narrowed)
        while True:
            if fields.initializer and (initializer := syntax.child_by_field_id(fields.initializer)):
                self.walk(initializer, node, slots.VALUE)
            self.walk(condition, node, slots.VALUE)
            narrowed = len(scope.narrowed)
            self.assume(condition, True)
            changes |= self.body(syntax.child_by_field_id(fields.consequence), node)
            scope.widen(narrowed)
            if not (other := syntax.child_by_field_id(fields.alternative)):
                break
            self.assume(condition, False)
            start = self.source.find(b"else", syntax.child_by_field_id(fields.consequence).end_byte)
            if other.kind_id in dialect.else_clauses:
                other = parts(other)[-1]
            node, is_if = len(self.rows), other.kind_id in dialect.ifs
            end = (other.child_by_field_id(fields.consequence) if is_if else other).end_byte
            label = labels.ELIF if is_if else labels.ELSE
            self.rows.append((kinds.BLOCK, slots.CLAUSE, label, first, start, end, -1))
            if not is_if:
                changes |= self.body(other, node)
                break
            syntax, condition = other, other.child_by_field_id(fields.condition)
        scope.widen(outer)
        scope.keep(changes)
        return self.end_block()

    @handles("for_statement", "while_statement", "do_statement")
    def loop(self, syntax: Syntax, parent: int, slot: int) -> str:
        node = self.open_header(syntax, parent, slot, labels.WHILE)
        body = syntax.child_by_field_id(self.fields.body)
        for part in parts(syntax):
            if part != body:
                self.walk(part, node, slots.VALUE)
        return self.finish_block(syntax, node)

    @handles("switch_statement", "switch_expression", "expression_switch_statement", "select_statement")
    def switch(self, syntax: Syntax, parent: int, slot: int) -> str:
        node = self.open_header(syntax, parent, slot, labels.MATCH)
        body = syntax.child_by_field_id(self.fields.body)
        for part in parts(syntax):
            if part == body or part.type.endswith("_case"):
                self.header_ends.setdefault(node, part.start_byte)
                self.walk(part, node, slots.CLAUSE)
            else:
                self.walk(part, node, slots.VALUE)
        return self.end_block()

    @handles("switch_case", "switch_default", "switch_block_statement_group", "switch_rule")
    @handles("expression_case", "communication_case", "default_case")
    def case(self, syntax: Syntax, parent: int, slot: int) -> str:
        node = self.open_header(syntax, parent, slot, labels.CASE)
        children = syntax.children
        colon = max((at for at, child in enumerate(children) if child.type in (":", "->")), default=0)
        for part in children[:colon]:
            if part.is_named:
                self.walk(part, node, slots.VALUE)
        return self.finish_case(children[colon:], node)

    def finish_case(self, rest: Sequence[Syntax], node: int) -> str:
        """Add what follows a case's values: the colon, and then its statements."""
        self.header_ends[node] = rest[0].end_byte
        self.statements((each for each in rest[1:] if each.is_named), node)
        return self.end_block()

    @handles("try_statement", "try_with_resources_statement")
    def try_statement(self, syntax: Syntax, parent: int, slot: int) -> str:
        resources = syntax.child_by_field_name("resources")
        node = self.open_header(syntax, parent, slot, labels.WITH if resources else labels.TRY)
        for resource in parts(resources) if resources else ():
            if resource.child_by_field_id(self.fields.name):
                self.declarator(resource, node)
            else:
                self.walk(resource, node, slots.VALUE)
        self.finish_block(syntax, node)
        for clause in syntax.named_children:
            if clause.type == "catch_clause":
                self.caught(clause, inner := self.open_header(clause, node, slots.CLAUSE, labels.EXCEPT))
                self.finish_block(clause, inner)
            elif clause.type == "finally_clause":
                inner = self.add(clause, node, slots.CLAUSE, kinds.BLOCK, labels.FINALLY)
                self.scope.keep(self.body(parts(clause)[-1], inner))
        return ""

    @handles("synchronized_statement")
    def synchronized(self, syntax: Syntax, parent: int, slot: int) -> str:
        node = self.open_header(syntax, parent, slot, labels.WITH)
        self.walk(parts(syntax)[0], node, slots.VALUE)
        return self.finish_block(syntax, node)

    @handles("lambda_expression", "arrow_function", "function_expression", "generator_function")
    @handles("func_literal")
    def closure(self, syntax: Syntax, parent: int, slot: int) -> str:
        """A lambda stays in the unit round it, whose variables it shares."""
        scope, body = self.scope, syntax.child_by_field_id(self.fields.body)
        is_block = body.kind_id in self.dialect.blocks
        kind, label = (kinds.BLOCK, labels.CLOSURE) if is_block else (kinds.OPERATOR, labels.LAMBDA)
        node = self.add(syntax, parent, slot, kind, label)
        scope.open_block()
        outer = scope.results, scope.result_type
        scope.results, scope.result_type = set(), ""
        parameters = self.parameters(syntax, node, self.wanted(syntax))
        if is_block:
            self.body(body, node)
        else:
            scope.results.add(self.walk_as(scope.result_type, body, node, slots.VALUE))
        result = scope.result_type or min(filter(None, scope.results), default="")
        scope.results, scope.result_type = outer
        self.close_block()
        return self.lambda_value(syntax, parameters, result)

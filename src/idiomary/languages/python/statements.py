"""Turn statements into nodes, following each branch's bindings apart from the others'."""

import re

from idiomary.languages.python.annotations import described_by
from idiomary.languages.python.expressions import ExpressionWalker
from idiomary.languages.python.parsing import BODY, HANDLERS, LEFT, RIGHT, field_id, handles, kind_id
from idiomary.sast import kinds, labels, slots
from idiomary.sast.grammar import Syntax, parts
from idiomary.sast.references import RECEIVER, extend
from idiomary.sast.scopes import Binding, Changes

_FORMATTED = re.compile(rb"[rR]?[fFtT]")
TYPE = field_id("type")
_OPERATOR = field_id("operator")
_ASSIGNMENT, _BLOCK, _STRING = map(kind_id, ("assignment", "block", "string"))
_PARENTHESISED = kind_id("parenthesized_expression")
_TUPLES = {kind_id("tuple"), kind_id("expression_list")}
_EXITS = {kind_id(f"{word}_statement") for word in ("return", "raise", "continue", "break")}
_CLAUSES = {kind_id(f"{word}_clause") for word in ("elif", "else", "except", "finally", "case")}


class StatementWalker(ExpressionWalker):
    outdated = False

    def annotation(self, syntax: Syntax | None, parent: int) -> None:
        if syntax:
            self.walk(syntax, parent, slots.SIGNATURE)

    @handles("block", "module")
    def block(self, syntax: Syntax, parent: int, slot: int) -> str:
        if self.rows[parent][0] == kinds.BLOCK:
            self.header_ends.setdefault(parent, syntax.start_byte)
        for statement in syntax.named_children:
            HANDLERS[statement.kind_id](self, statement, parent, slot)
        return ""

    @handles("expression_statement")
    def _expression(self, syntax: Syntax, parent: int, slot: int) -> str:
        first, is_tuple = syntax.child(0), syntax.child_count > 1
        kind = first.kind_id
        if kind == _STRING and not is_tuple and not _FORMATTED.match(self.source, first.start_byte):
            return ""  # a docstring
        if is_tuple or kind == _PARENTHESISED:
            self.collapse(syntax, self.add(syntax, parent, slot, kinds.STATEMENT, "(#)"), slots.VALUE)
        else:
            HANDLERS[kind](self, first, parent, slot)
        return ""

    @handles("assignment")
    def _assignment(self, syntax: Syntax, parent: int, slot: int) -> str:
        node = self.add(syntax, parent, slot, kinds.STATEMENT, labels.ASSIGNMENT)
        targets = [syntax.child_by_field_id(LEFT)]
        value = syntax.child_by_field_id(RIGHT)
        while value and value.kind_id == _ASSIGNMENT:
            targets.append(value.child_by_field_id(LEFT))
            value = value.child_by_field_id(RIGHT)
        origin = self.walk(value, node, slots.VALUE) if value else ""
        items = self.items if value and value.kind_id in _TUPLES else []
        if annotation := syntax.child_by_field_id(TYPE):
            self.annotation(annotation, node)
            origin = described_by(self.text(annotation), self.scope).removeprefix(RECEIVER) or origin
        for target in targets:
            self.assign(target, node, slots.TARGET, origin, items)
        return ""

    @handles("augmented_assignment")
    def _augmented(self, syntax: Syntax, parent: int, slot: int) -> str:
        label = f"# {syntax.child_by_field_id(_OPERATOR).type} #"
        node = self.add(syntax, parent, slot, kinds.STATEMENT, label)
        self.walk(syntax.child_by_field_id(LEFT), node, slots.TARGET)
        self.walk(syntax.child_by_field_id(RIGHT), node, slots.VALUE)
        return ""

    @handles("return_statement")
    def _return(self, syntax: Syntax, parent: int, slot: int) -> str:
        origin = self.collapse(
            syntax, self.add(syntax, parent, slot, kinds.STATEMENT, labels.RETURN), slots.FIRST
        )
        start, end = syntax.byte_range
        value = self.source[start + len("return") : end].strip().decode()
        if value not in ("", "None"):
            self.scope.results.add(RECEIVER if value == self.scope.instance else origin)
        return ""

    @handles("raise_statement", "assert_statement", "delete_statement")
    @handles("break_statement", "continue_statement", "pass_statement", "type_alias_statement")
    def _simple(self, syntax: Syntax, parent: int, slot: int) -> str:
        label = syntax.child(0).type + " #"
        self.positions(parts(syntax), self.add(syntax, parent, slot, kinds.STATEMENT, label))
        return ""

    @handles("print_statement", "exec_statement")
    def _python_2(self, syntax: Syntax, parent: int, slot: int) -> str:
        self.outdated = True
        return self._simple(syntax, parent, slot)

    @handles("global_statement", "nonlocal_statement")
    def _declaration(self, syntax: Syntax, parent: int, slot: int) -> str:
        self.add(syntax, parent, slot, kinds.STATEMENT, "global #")
        names = set(map(self.text, parts(syntax)))
        self.scope.declared |= names
        if syntax.type == "global_statement":
            self.scope.globals |= names
        return ""

    @handles("for_statement")
    def _for(self, syntax: Syntax, parent: int, slot: int) -> str:
        node = self.add(syntax, parent, slot, kinds.BLOCK, labels.FOR)
        self.walk(syntax.child_by_field_id(RIGHT), node, slots.VALUE)
        self.assign(syntax.child_by_field_id(LEFT), node, slots.TARGET, "")
        self.block(syntax.child_by_field_id(BODY), node, slots.BODY)
        if otherwise := syntax.child_by_field_name("alternative"):
            self.walk(otherwise, node, slots.CLAUSE)
        return ""

    @handles("while_statement", "with_statement", "else_clause", "finally_clause")
    @handles("elif_clause", "except_clause", "case_clause")
    def _compound(self, syntax: Syntax, parent: int, slot: int) -> str:
        node = self._header(syntax, parent, slot)
        for part in parts(syntax):
            kind = part.kind_id
            self.walk(
                part,
                node,
                slots.BODY if kind == _BLOCK else slots.CLAUSE if kind in _CLAUSES else slots.VALUE,
            )
        return ""

    def _header(self, syntax: Syntax, parent: int, slot: int) -> int:
        return self.add(syntax, parent, slot, kinds.BLOCK, syntax.type.partition("_")[0] + " #:")

    @handles("if_statement")
    def _if(self, syntax: Syntax, parent: int, slot: int) -> str:
        node = self._header(syntax, parent, slot)
        condition, *alternatives = parts(syntax)
        self.walk(condition, node, slots.VALUE)
        self._branches(alternatives, node, exhaustive=alternatives[-1].type == "else_clause")
        return ""

    @handles("match_statement")
    def _match(self, syntax: Syntax, parent: int, slot: int) -> str:
        node = self._header(syntax, parent, slot)
        *subjects, cases = parts(syntax)
        for subject in subjects:
            self.walk(subject, node, slots.VALUE)
        self._branches(parts(cases), node, exhaustive=False)
        return ""

    @handles("try_statement")
    def _try(self, syntax: Syntax, parent: int, slot: int) -> str:
        node = self._header(syntax, parent, slot)
        body, *clauses = parts(syntax)
        self.block(body, node, slots.BODY)
        handlers = [clause for clause in clauses if clause.type == "except_clause"]
        self._branches(handlers, node, exhaustive=False)
        for clause in clauses:
            if clause.type != "except_clause":
                self.walk(clause, node, slots.CLAUSE)
        return ""

    def _branches(self, branches: list[Syntax], parent: int, *, exhaustive: bool) -> None:
        """Walk alternatives, each from the same bindings, then join what they bound."""
        outcomes: list[Changes] = [] if exhaustive else [{}]
        for branch in branches:
            is_body = branch.kind_id == _BLOCK
            self.scope.open_branch()
            self.walk(branch, parent, slots.BODY if is_body else slots.CLAUSE)
            changes = self.scope.close_branch()
            if changes and _exits(branch):
                # Its values do not reach the code below, but new names stay local, and closures see them.
                changes = {name: new for name, new in changes.items() if name not in self.scope.bindings}
            outcomes.append(changes)
        self.scope.join(outcomes)

    @handles("as_pattern")
    def _as(self, syntax: Syntax, parent: int, slot: int) -> str:
        """The `as` of a `with` item or an `except` clause."""
        value, *_, alias = parts(syntax)
        origin = self.walk(value, parent, slot)
        _, _, label, _, start, *_ = self.rows[parent]
        enter = ".__aenter__()" if self.source.startswith(b"async", start) else ".__enter__()"
        target = parts(alias)[0] if alias.named_child_count else alias
        self.assign(target, parent, slots.TARGET, extend(origin, "()" if label == labels.EXCEPT else enter))
        return ""

    @handles("case_pattern")
    def _pattern(self, syntax: Syntax, parent: int, slot: int) -> str:
        """Patterns call nothing, so only the names that they capture matter."""
        for part in parts(syntax):
            kind = part.type
            named_class = syntax.type == "class_pattern" and kind == "dotted_name"
            keyword = syntax.type == "keyword_pattern" and kind == "identifier"
            if kind not in ("identifier", "dotted_name"):
                self._pattern(part, parent, slot)
            elif not named_class and not keyword and "." not in (name := self.text(part)):
                self.scope.bind(name, Binding())
        return ""


def _exits(branch: Syntax) -> bool:
    body = branch if branch.kind_id == _BLOCK else parts(branch)[-1]
    statements = parts(body)
    return bool(statements) and statements[-1].kind_id in _EXITS

"""Turn compound statements into nodes, following each branch's bindings apart from the others'."""

from idiomary.languages.python.annotations import described_by, named
from idiomary.languages.python.containers import item_of
from idiomary.languages.python.parsing import BODY, HANDLERS, LEFT, RIGHT, handles, kind_id
from idiomary.languages.python.statements import TUPLES, StatementWalker
from idiomary.sast import kinds, labels, slots
from idiomary.sast.grammar import Syntax, parts
from idiomary.sast.references import ITEM, extend
from idiomary.sast.scopes import Binding, Changes

_BLOCK, _ELIF = map(kind_id, ("block", "elif_clause"))
_EXITS = {kind_id(f"{word}_statement") for word in ("return", "raise", "continue", "break")}
_CLAUSES = {kind_id(f"{word}_clause") for word in ("elif", "else", "except", "finally", "case")}


class BlockWalker(StatementWalker):
    subject: Syntax | None = None  # of the `match` statement whose cases are being walked

    @handles("for_statement")
    def _for(self, syntax: Syntax, parent: int, slot: int) -> str:
        node = self.add(syntax, parent, slot, kinds.BLOCK, labels.FOR)
        origin = self.walk(syntax.child_by_field_id(RIGHT), node, slots.VALUE)
        self.assign(syntax.child_by_field_id(LEFT), node, slots.TARGET, item_of(origin))
        count = len(self.scope.narrowed)
        self.block(syntax.child_by_field_id(BODY), node, slots.BODY)
        self.scope.widen(count)
        if otherwise := syntax.child_by_field_name("alternative"):
            self._branches([otherwise], node, exhaustive=False)
        return ""

    @handles("while_statement", "with_statement", "else_clause", "finally_clause")
    @handles("elif_clause", "except_clause", "case_clause")
    def _compound(self, syntax: Syntax, parent: int, slot: int) -> str:
        node = self._header(syntax, parent, slot)
        for part in parts(syntax):
            kind = part.kind_id
            role = slots.BODY if kind == _BLOCK else slots.CLAUSE if kind in _CLAUSES else slots.VALUE
            HANDLERS[kind](self, part, node, role)
            if role == slots.VALUE and syntax.kind_id == _ELIF:
                self.assume(part, True)
        return ""

    def _header(self, syntax: Syntax, parent: int, slot: int) -> int:
        return self.add(syntax, parent, slot, kinds.BLOCK, syntax.type.partition("_")[0] + " #:")

    @handles("if_statement")
    def _if(self, syntax: Syntax, parent: int, slot: int) -> str:
        node = self._header(syntax, parent, slot)
        condition, *alternatives = parts(syntax)
        self.walk(condition, node, slots.VALUE)
        count = len(self.scope.narrowed)
        self._branches(alternatives, node, exhaustive=alternatives[-1].type == "else_clause", test=condition)
        # After a guard that leaves, its test is known to have failed.
        if len(self.scope.narrowed) > count and (len(alternatives) > 1 or not _exits(alternatives[0])):
            self.scope.widen(count)
        return ""

    @handles("match_statement")
    def _match(self, syntax: Syntax, parent: int, slot: int) -> str:
        node = self._header(syntax, parent, slot)
        *subjects, cases = parts(syntax)
        for subject in subjects:
            self.walk(subject, node, slots.VALUE)
        outer, self.subject = self.subject, subjects[0] if len(subjects) == 1 else None
        self._branches(parts(cases), node, exhaustive=False)
        self.subject = outer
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

    def _branches(
        self, branches: list[Syntax], parent: int, *, exhaustive: bool, test: Syntax | None = None
    ) -> None:
        """Walk alternatives from the same bindings, then join what they bound. `test` leads to the first."""
        outcomes: list[Changes] = [] if exhaustive else [{}]
        for branch in branches:
            is_body = branch.kind_id == _BLOCK
            self.scope.open_branch()
            count = len(self.scope.narrowed)
            if test and is_body:
                self.assume(test, True)
            self.walk(branch, parent, slots.BODY if is_body else slots.CLAUSE)
            self.scope.widen(count)
            if test and is_body:
                self.assume(test, False)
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
        if label == labels.EXCEPT:
            enter = ITEM + "()" if value.kind_id in TUPLES else "()"
        self.assign(target, parent, slots.TARGET, extend(origin, enter))
        return ""

    @handles("case_pattern")
    def _case(self, syntax: Syntax, parent: int, slot: int) -> str:
        self._pattern(syntax, parent, slot)
        if self.subject and (class_name := _matched_class(syntax)):
            self.assume_class(self.subject, class_name, True)
        return ""

    def _pattern(self, syntax: Syntax, parent: int, slot: int) -> None:
        """Patterns call nothing, so only the names that they compare with and capture matter."""
        for part in parts(syntax):
            kind = part.type
            if kind not in ("identifier", "dotted_name"):
                self._pattern(part, parent, slot)
            elif "." in (name := self.text(part)) or syntax.type == "class_pattern":
                if reference := named(name := "".join(name.split()), self.scope):
                    self.refer(self.add(part, parent, slot, kinds.NAME, reference), name, self.scope)
            elif syntax.type != "keyword_pattern" or kind != "identifier":
                class_name = _matched_class(syntax) if syntax.type == "as_pattern" else None
                self.scope.bind(
                    name, Binding(described_by(self.text(class_name), self.scope) if class_name else "")
                )


def _matched_class(pattern: Syntax) -> Syntax | None:
    """The `Point` of `Point(x, y)` and of `Point() as point`."""
    while pattern.type in ("case_pattern", "as_pattern") and pattern.named_child_count:
        pattern = pattern.named_children[0]
    return pattern.named_children[0] if pattern.type == "class_pattern" else None


def _exits(branch: Syntax) -> bool:
    body = branch if branch.kind_id == _BLOCK else parts(branch)[-1]
    statements = parts(body)
    return bool(statements) and statements[-1].kind_id in _EXITS

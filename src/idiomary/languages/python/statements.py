"""Turn simple statements and annotations into nodes."""

import re
from itertools import accumulate

from idiomary.languages.python.annotations import described_by, named, quoted_names
from idiomary.languages.python.containers import ALIAS
from idiomary.languages.python.expressions import ExpressionWalker
from idiomary.languages.python.parsing import HANDLERS, LEFT, RIGHT, field_id, handles, kind_id
from idiomary.languages.python.scopes import Scope
from idiomary.sast import kinds, labels, slots
from idiomary.sast.grammar import Syntax, parts
from idiomary.sast.references import RECEIVER, class_of, generic, last_word
from idiomary.sast.walking import REFERENCE

_FORMATTED = re.compile(rb"[rR]?[fFtT]")
TYPE = field_id("type")
_OPERATOR = field_id("operator")
_ASSIGNMENT, _STRING = map(kind_id, ("assignment", "string"))
_PARENTHESISED, _ASSERT = map(kind_id, ("parenthesized_expression", "assert_statement"))
_TYPE_FORMS = {kind_id("subscript"), kind_id("binary_operator")}
_TYPE_FORM = re.compile(
    rb"(?:\w+\.)*(?:[A-Z][A-Za-z]*[a-z]\w*|dict|list|set|tuple|type|str|int|float|bytes)\s*[\[|]"
)
TUPLES = {kind_id("tuple"), kind_id("expression_list")}


class StatementWalker(ExpressionWalker):
    def __init__(self, source: bytes, scope: Scope) -> None:
        super().__init__(source, scope)
        self.forward_references: list[tuple[int, str, Scope]] = []  # a node, and the name that it spells

    def annotation(self, syntax: Syntax | None, parent: int) -> None:
        """Names in strings, and those that are not bound yet, are looked up once the module is complete."""
        if not syntax:
            return
        rows, scope, first = self.rows, self.scope, len(self.rows)
        self.walk(syntax, parent, slots.SIGNATURE)
        if len(rows) == first + 1 and rows[first][0] == kinds.NAME:
            return
        strings = {}
        for node, (kind, _, _, _, start, end, _) in enumerate(rows[first:], first):
            if kind == kinds.LITERAL and self.source[start] in b"\"'":
                strings[start - syntax.start_byte] = node
            elif kind == kinds.VARIABLE and not named(name := self.source[start:end].decode(), scope):
                self.forward_references.append((node, name, scope))
        if strings:
            quoted = quoted_names(self.text(syntax))
            self.forward_references += [(strings[at], name, scope) for at, name in quoted if at in strings]

    def refer(self, node: int, dotted: str, scope: Scope) -> None:
        """Add the uses of a dotted name that has only one node."""
        for name in accumulate(dotted.split("."), "{}.{}".format):
            if (reference := named(name, scope)) and reference not in self.modules:
                self.other_uses.append((node, last_word(reference), reference, "", REFERENCE))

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
        kind = value.kind_id if value else 0
        origin = HANDLERS[kind](self, value, node, slots.VALUE) if value else ""
        items = self.items if kind in TUPLES else []
        if annotation := syntax.child_by_field_id(TYPE):
            self.annotation(annotation, node)
            written = self.text(annotation)
            if value and last_word(written) == "TypeAlias" and (kind in _TYPE_FORMS or kind == _STRING):
                origin = self._alias(value)
            else:
                origin = _declared(described_by(written, self.scope), origin)
                if not value:
                    self.scope.annotated[self.text(targets[0])] = origin
        elif (
            kind in _TYPE_FORMS
            and not self.scope.is_local
            and _TYPE_FORM.match(self.source, value.start_byte)
        ):
            origin = self._alias(value)
        for target in targets:
            self.assign(target, node, slots.TARGET, origin, items)
        return ""

    def _alias(self, value: Syntax) -> str:
        """The value of a variable that names a type, as in `Paths = list[Path]`."""
        return generic(ALIAS, described_by(self.text(value), self.scope))

    @handles("augmented_assignment")
    def _augmented(self, syntax: Syntax, parent: int, slot: int) -> str:
        label = f"# {syntax.child_by_field_id(_OPERATOR).type} #"
        node = self.add(syntax, parent, slot, kinds.STATEMENT, label)
        self.walk(syntax.child_by_field_id(LEFT), node, slots.TARGET)
        self.walk(syntax.child_by_field_id(RIGHT), node, slots.VALUE)
        return ""

    @handles("return_statement")
    def _return(self, syntax: Syntax, parent: int, slot: int) -> str:
        node = self.add(syntax, parent, slot, kinds.STATEMENT, labels.RETURN)
        origin = self.collapse(syntax, node, slots.FIRST)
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
        if syntax.kind_id == _ASSERT and self.scope.is_function:
            self.assume(parts(syntax)[0], True)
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


def _declared(annotated: str, assigned: str) -> str:
    """What a variable holds. The value may say more of a container than its annotation does."""
    is_same_class = assigned.endswith("]()") and class_of(assigned) == class_of(annotated)
    return assigned if not annotated or (is_same_class and not annotated.endswith("]()")) else annotated

"""What a condition says of the variables that it tests."""

import re

from idiomary.languages.typescript.builtins import GUARDED, NARROWED, PRIMITIVES
from idiomary.languages.typescript.walker.expressions import ExpressionWalker
from idiomary.sast.grammar import Syntax
from idiomary.sast.references import EITHER
from idiomary.sast.typed.notation import SPREAD, call, instance, member

_TEST = re.compile(
    rb"(?P<instance>[\w$]+) instanceof (?P<class>[\w$.]+)"
    rb"""|typeof (?P<primitive>[\w$]+) (?P<sign>[=!])==? ["'](?P<type>\w+)["']"""
    rb"|(?P<guard>(?:[\w$]+\.)*is[A-Z][\w$]*)\((?P<guarded>[\w$]+)\)"
)
_HINT = re.compile(rb"instanceof |typeof |is[A-Z]")
_EXITS = {"return_statement", "throw_statement", "continue_statement", "break_statement"}
_MAX_CONDITION = 300  # bytes


class NarrowingWalker(ExpressionWalker):
    def if_statement(self, syntax: Syntax, parent: int, slot: int) -> str:
        """After a branch that leaves, its condition is false."""
        super().if_statement(syntax, parent, slot)
        if self._may_tell(condition := syntax.child_by_field_id(self.fields.condition)):
            branch = syntax.child_by_field_id(self.fields.consequence)
            if any(each.type in _EXITS for each in (branch, *branch.named_children[-1:])):
                self.assume(condition, False)
        return ""

    def reassigned(self, held: str, assigned: str) -> str:
        """An assignment says which of several types a variable now has."""
        return assigned if assigned and held.startswith((NARROWED, EITHER)) else held or assigned

    def assume(self, condition: Syntax, outcome: bool) -> None:
        if not self._may_tell(condition):
            return
        kind, field = condition.type, condition.child_by_field_id
        if test := _TEST.fullmatch(self.source, *condition.byte_range):
            if outcome != (test["sign"] == b"!"):
                self._narrow(test)
        elif kind == "parenthesized_expression":
            self.assume(condition.named_children[-1], outcome)
        elif kind == "unary_expression" and self.source.startswith(b"!", condition.start_byte):
            self.assume(condition.named_children[-1], not outcome)
        elif kind == "binary_expression" and field(self.fields.operator).type == ("&&" if outcome else "||"):
            self.assume(field(self.fields.left), outcome)
            self.assume(field(self.fields.right), outcome)

    def _may_tell(self, condition: Syntax) -> bool:
        start, end = condition.byte_range
        return end - start < _MAX_CONDITION and _HINT.search(self.source, start, end) is not None

    def _narrow(self, test: re.Match[bytes]) -> None:
        binding = self.scope.read((test["instance"] or test["primitive"] or test["guarded"]).decode())
        if test["type"]:
            type_ = PRIMITIVES.get(test["type"].decode(), "")
        else:
            head, dot, rest = (test["class"] or test["guard"]).decode().partition(".")
            name = (origin := self.scope.find(head).origin) and origin + dot + rest
            told = (
                member(call(name, [SPREAD]), GUARDED) if test["guard"] else "(" not in name and instance(name)
            )
            type_ = instance(NARROWED, told, binding.origin) if told else ""
        if type_ and not binding.static:
            self.scope.narrow(binding, type_)

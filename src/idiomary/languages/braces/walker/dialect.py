"""Join a grammar to a walker.

The grammars give most syntax the same name, and seldom one name to different things. So a shared handler
lists its names in all of them, and each grammar takes those that it has.
"""

from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import TypeVar

from idiomary.sast.grammar import Grammar, Handler
from idiomary.sast.walking import Walker

Method = TypeVar("Method", bound=Handler)


def handles(*names: str) -> Callable[[Method], Method]:
    """Mark a method as the handler of some kinds of syntax. A subclass may override it, or claim a kind."""

    def mark(method: Method) -> Method:
        vars(method).setdefault("handled", []).extend(names)
        return method

    return mark


@dataclass(frozen=True, slots=True)
class Fields:
    """The fields that the shared handlers read. A grammar's own name for one is given to `Dialect`."""

    alternative: int
    arguments: int
    body: int
    condition: int
    consequence: int
    dimensions: int
    function: int
    indexed: int  # what a subscript is applied to
    initializer: int
    left: int
    member: int
    name: int
    object: int  # what stands before a member
    operator: int
    parameters: int
    right: int
    type: int
    type_arguments: int
    type_parameters: int
    value: int


class Dialect(Grammar):
    def __init__(self, compiled: object, walker: type, **field_names: str) -> None:
        super().__init__(compiled, default=Walker.collapse)
        own_names = [field_names.get(each.name, each.name) for each in fields(Fields)]
        self.fields = Fields(*map(self.field_id, own_names))
        for ancestor in reversed(walker.__mro__):
            for name, method in vars(ancestor).items():
                for kind in self.kinds(*getattr(method, "handled", ())):
                    self.handlers[kind] = getattr(walker, name)
        self.identifiers = self.kinds("identifier")
        self.members = self.kinds("field_access", "member_expression", "selector_expression")
        self.parentheses = self.kinds("parenthesized_expression")
        # The arguments that take their type from the callee.
        self.inferred = self.kinds("lambda_expression", "arrow_function", "function_expression", "object")
        self.blocks = self.kinds("block", "constructor_body", "statement_block")
        self.ifs, self.else_clauses = self.kinds("if_statement"), self.kinds("else_clause")
        self.comments = self.kinds("comment", "line_comment", "block_comment", "html_comment")

    def kinds(self, *names: str) -> frozenset[int]:
        """The ids of those kinds that this grammar has."""
        return frozenset(map(self.kind_id, names)) - {0}

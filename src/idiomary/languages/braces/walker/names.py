"""Turn names into nodes: where they are declared, assigned, read and called."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import TypeVar

from idiomary.languages.braces.walker.dialect import Dialect, handles
from idiomary.languages.braces.walker.scopes import BlockScope
from idiomary.sast import kinds, naming, slots
from idiomary.sast.grammar import Syntax, parts
from idiomary.sast.labels import BOUND, UNNAMED_CALL
from idiomary.sast.references import last_word
from idiomary.sast.scopes import Binding
from idiomary.sast.typed import notation
from idiomary.sast.walking import CALL, REFERENCE

OwnScope = TypeVar("OwnScope", bound=BlockScope)

_MAX_TYPED_ARGUMENTS = 32  # of those that settle what type another argument must have


class NameWalker(naming.NameWalker[OwnScope]):
    def __init__(self, dialect: Dialect, source: bytes, scope: OwnScope) -> None:
        super().__init__(dialect.handlers, source, scope)
        self.dialect, self.fields = dialect, dialect.fields
        self._wanted: tuple[Syntax, str] = None, ""  # a value, and the type that it must have

    # What a language may say in its own way.

    @abstractmethod
    def type_of(self, syntax: Syntax, parent: int) -> str:
        """Add the names in a written type, and return a reference to an instance of it."""

    def result_of(self, callee: str, arguments: Sequence[str], syntax: Syntax) -> str:
        """What a call returns. `syntax` is the whole call."""
        return notation.call(callee, arguments)

    def reassigned(self, held: str, assigned: str) -> str:
        """What a variable holds after an assignment. It keeps the type that it was declared with."""
        return held or assigned

    def declare(self, target: Syntax, parent: int, slot: int, origin: str) -> None:
        """Add a new variable. A language with patterns takes them apart first."""
        scope, ring, (start, end) = self.scope, len(self.rows), target.byte_range
        name = self.source[start:end].decode()
        # A field's name says what the class is for, as a local's does not.
        label = f"{name} =" if scope.is_class and not scope.blocks else BOUND
        self.rows.append((kinds.BINDING, slot, label, parent, start, end, ring))
        scope.bind(name, Binding(origin, False, ring, False, scope.full_name(name)))

    def assign(self, target: Syntax, parent: int, slot: int, origin: str) -> None:
        """Add the target of an assignment. A variable, or a member of the instance, starts a new ring."""
        kind, fields = target.kind_id, self.fields
        if kind in self.dialect.identifiers:
            before = self.scope.read(name := self.text(target))
        elif kind in self.dialect.members and self.is_instance(target.child_by_field_id(fields.object)):
            before = self.own_member(name := "." + self.text(target.child_by_field_id(fields.member)))
        else:
            self.walk(target, parent, slot)
            return
        if before.static:
            self.walk(target, parent, slot)
            return
        ring, (start, end) = len(self.rows), target.byte_range
        self.rows.append((kinds.BINDING, slot, BOUND, parent, start, end, ring))
        origin = self.reassigned(before.origin, origin)
        self.scope.rebind(name, Binding(origin, False, ring, False, before.name))

    # Expected types

    def walk_as(self, wanted: str, value: Syntax, parent: int, slot: int) -> str:
        """Walk a value that must have some type. Lambdas and generic calls depend on that."""
        self._wanted = value, wanted
        kind: int = value.kind_id
        return self.handlers[kind](self, value, parent, slot)

    def wanted(self, value: Syntax) -> str:
        """The type that this value must have. Ask before any of its parts is walked."""
        return self._wanted[1] if self._wanted[0] is value else ""

    def held_by(self, target: Syntax) -> str:
        """What a variable or a member of the instance holds. Nothing is added."""
        kind, fields = target.kind_id, self.fields
        if kind in self.dialect.members and self.is_instance(target.child_by_field_id(fields.object)):
            return self.member_name("." + self.text(target.child_by_field_id(fields.member)))
        return self.scope.find(self.text(target)).origin if kind in self.dialect.identifiers else ""

    # Names and members

    member_of = staticmethod(notation.member)

    def name(self, syntax: Syntax, parent: int, slot: int, reference: str, kind: int = REFERENCE) -> str:
        """Add a name whose meaning is known, such as a type's, as a use."""
        start, end = syntax.byte_range
        self.other_uses.append((len(self.rows), last_word(reference), reference, "", kind))
        self.rows.append((kinds.NAME, slot, reference, parent, start, end, -1))
        return reference

    def variable_name(self, owner: Syntax) -> str:
        if (kind := owner.kind_id) in self.dialect.members:
            return self.text(owner.child_by_field_id(self.fields.member))
        return self.text(owner) if kind in self.dialect.identifiers else ""

    identifier = handles("identifier", "this")(naming.NameWalker.identifier)

    @handles("field_access", "member_expression", "selector_expression")
    def member_access(self, syntax: Syntax, parent: int, slot: int) -> str:
        start, end = syntax.child_by_field_id(self.fields.member).byte_range
        owner = syntax.child_by_field_id(self.fields.object)
        return self.member(syntax, owner, self.source[start:end].decode(), parent, slot)

    # Calls

    @handles("call_expression")
    def call_expression(self, syntax: Syntax, parent: int, slot: int) -> str:
        callee, written = map(syntax.child_by_field_id, (self.fields.function, self.fields.arguments))
        return self.call(syntax, callee, written.named_children, parent, slot)

    def call(self, syntax: Syntax, callee: Syntax, arguments: list[Syntax], parent: int, slot: int) -> str:
        """Add a call of any expression."""
        while (kind := callee.kind_id) in self.dialect.parentheses and (inner := parts(callee)):
            callee = inner[-1]
        if kind in self.dialect.members:
            start, end = callee.child_by_field_id(self.fields.member).byte_range
            owner = callee.child_by_field_id(self.fields.object)
            return self.call_member(syntax, owner, self.source[start:end].decode(), arguments, parent, slot)
        node = self.add(syntax, parent, slot, kinds.CALL, UNNAMED_CALL)
        wanted = self.wanted(syntax)
        reference, static = self.receiver(callee, node)
        if static:
            self.relabel(node, kinds.CALL, reference + "(#)")
            self.calls.append((node, last_word(reference), reference, "", CALL))
            self.unrefer(node)
        elif kind in self.dialect.identifiers and (name := self.scope.read(self.text(callee)).name):
            self.calls.append((node, last_word(name), name, "", CALL))  # a function that a variable holds
            self.unrefer(node + 1)
        return self.result_of(reference, self.arguments(arguments, node, reference, wanted), syntax)

    def call_member(
        self, syntax: Syntax, owner: Syntax, word: str, arguments: list[Syntax], parent: int, slot: int
    ) -> str:
        """Add `owner.word(arguments)`."""
        rows, node, (start, end) = self.rows, len(self.rows), syntax.byte_range
        rows.append((kinds.CALL, slot, f"#.{word}(#)", parent, start, end, -1))
        wanted = self.wanted(syntax)
        origin, static = self.receiver(owner, node)
        if static:
            reference = f"{origin}.{word}"
            self.relabel(node, kinds.CALL, reference + "(#)")
            self.calls.append((node, word, reference, "", CALL))
        else:
            reference = notation.member(origin, word)
            self.calls.append((node, word, reference, self.variable_name(owner), CALL))
        return self.result_of(reference, self.arguments(arguments, node, reference, wanted), syntax)

    def open_call(self, syntax: Syntax, parent: int, slot: int, reference: str, label: str = "") -> int:
        """Add a call whose callee is known and has no node, as for `new A()`. Its `arguments` come next."""
        self.calls.append((len(self.rows), last_word(reference), reference, "", CALL))
        return self.add(syntax, parent, slot, kinds.CALL, label or reference + "(#)")

    def arguments(self, written: list[Syntax], call: int, callee: str, wanted: str = "") -> list[str]:
        """Add a call's arguments, among which may be comments, and return references to them."""
        handlers, dialect, position = self.handlers, self.dialect, slots.FIRST
        origins: list[str] = []
        for argument in written:
            if (kind := argument.kind_id) in dialect.comments:
                continue
            if kind in dialect.inferred and callee:
                count = sum(each.kind_id not in dialect.comments for each in written[:_MAX_TYPED_ARGUMENTS])
                known = [*origins[:_MAX_TYPED_ARGUMENTS], *[""] * (count - len(origins))]
                self._wanted = argument, notation.expected(callee, known, len(origins), wanted)
            origins.append(handlers[kind](self, argument, call, position))
            position += position < slots.LAST
        return origins

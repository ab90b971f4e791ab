"""Turn names and members into nodes. A static dotted name becomes one node, and `self.x` is a variable."""

from abc import abstractmethod
from collections.abc import Sequence

from idiomary.sast import kinds, slots
from idiomary.sast.analysing import Analyser
from idiomary.sast.grammar import Handler, Syntax
from idiomary.sast.labels import LOCAL
from idiomary.sast.references import extend, last_word
from idiomary.sast.scopes import Binding
from idiomary.sast.walking import REFERENCE, OwnScope


class NameWalker(Analyser[OwnScope]):
    def __init__(self, handlers: Sequence[Handler], source: bytes, scope: OwnScope) -> None:
        super().__init__(handlers, source, scope)
        self.modules: set[str] = set()  # what imports have named, and so is no API

    @abstractmethod
    def variable_name(self, owner: Syntax) -> str:
        """The `df` of `df.loc` and of `self.df.loc`."""

    def member_of(self, owner: str, word: str) -> str:
        return extend(owner, "." + word)

    def identifier(self, syntax: Syntax, parent: int, slot: int) -> str:
        start, end = syntax.byte_range
        name = self.source[start:end].decode()
        scope, rows = self.scope, self.rows
        binding = scope.bindings.get(name) or scope.outer_reads.get(name) or scope.read(name)
        if binding.static:
            if (origin := binding.origin) not in self.modules:
                self.other_uses.append((len(rows), last_word(origin), origin, "", REFERENCE))
            rows.append((kinds.NAME, slot, origin, parent, start, end, -1))
        elif name == scope.instance:  # a ring through `self` would connect everything in a method
            rows.append((kinds.VARIABLE, slot, LOCAL, parent, start, end, -1))
        elif binding.ring >= 0 and not binding.name:  # the commonest case of `read`, without the call
            rows.append((kinds.VARIABLE, slot, LOCAL, parent, start, end, binding.ring))
        else:
            self.read(binding, syntax, parent, slot)
        return binding.origin

    def member(self, syntax: Syntax, owner: Syntax, word: str, parent: int, slot: int) -> str:
        """Add `owner.word`, where it is not called."""
        step, (start, end) = "." + word, syntax.byte_range
        if self.is_instance(owner):
            binding = self.own_member(step)
            return self.read(binding, syntax, parent, slot) or binding.name
        node = len(self.rows)
        self.rows.append((kinds.ATTRIBUTE, slot, "#" + step, parent, start, end, -1))
        origin, static = self.receiver(owner, node)
        if static:
            self.relabel(node, kinds.NAME, origin + step)
        if (reference := origin and self.member_of(origin, word)) not in self.modules:
            receiver = "" if static else self.variable_name(owner)
            self.other_uses.append((node, word, reference, receiver, REFERENCE))
        return reference

    def receiver(self, syntax: Syntax, parent: int) -> tuple[str, bool]:
        """Walk what stands before a dot. A static name adds no node, so its uses go to the parent."""
        kind: int = syntax.kind_id
        origin = self.handlers[kind](self, syntax, parent, slots.RECEIVER)
        static = len(self.rows) == parent + 2 and self.rows[-1][0] == kinds.NAME
        if static:
            self.rows.pop()
            uses, index = self.other_uses, len(self.other_uses)
            while index and uses[index := index - 1][0] > parent:
                uses[index] = (parent, *uses[index][1:])
        return origin, static

    def unrefer(self, node: int) -> None:
        """The name at this node is called, and not merely referred to."""
        if self.other_uses and self.other_uses[-1][0] == node:
            self.other_uses.pop()

    def is_instance(self, syntax: Syntax) -> bool:
        """Whether this is `self`, as the present method spells it."""
        if not (instance := self.scope.instance):
            return False
        start, end = syntax.byte_range
        return end - start <= 4 * len(instance) and self.source[start:end].decode() == instance

    def own_member(self, step: str) -> Binding:
        """The binding of `self.x`, given `.x`."""
        scope = self.scope
        binding = scope.bindings.get(step) or scope.outer_reads.get(step)
        if binding is None:
            name = self.member_name(step)
            binding = scope.outer_reads[step] = Binding(name, name=name)
        return binding

    def member_name(self, step: str) -> str:
        return self.member_of(self.scope.find(self.scope.instance).origin, step[1:])

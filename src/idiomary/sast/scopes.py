"""What each name is bound to at the point that the walk has reached. A language subclasses `Scope`."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from typing import ClassVar, Self

from idiomary.sast.conventions import Conventions
from idiomary.sast.references import either


@dataclass(slots=True)
class Binding:
    origin: str = ""  # a reference
    static: bool = False  # bound by an import or a definition, so it reads as a name, not as a variable
    ring: int = -1  # the first node of its data-flow ring
    disputed: bool = False  # branches import or define it in different ways
    name: str = ""  # the full name of a module's variable, or of a member, which is an API of its own


Changes = dict[str, Binding]


class Scope(ABC):
    """The names of one unit."""

    conventions: ClassVar[Conventions]

    def __init__(self, name: str, parent: Self | None, span: tuple[int, int], *, is_class: bool = False):
        self.name = name
        self.parent = parent
        self.span = span
        self.is_class = is_class
        self.is_function = parent is not None and not is_class
        self.is_local: bool = self.is_function or bool(parent and parent.is_local)
        self.module: Self = parent.module if parent else self
        self.outer: Self | None = parent  # where a name is looked for next
        self.owner: Self | None = parent if parent and parent.is_class else parent and parent.owner
        self.instance: str = parent.instance if parent and self.is_function else ""  # `self`, as spelled
        self.bindings: dict[str, Binding] = {}
        self.outer_reads: dict[str, Binding] = {}  # names read from outer scopes, and members of the instance
        self.members: dict[str, Binding] = {}  # of a class: what its methods leave in the instance
        self.results: set[str] = set()  # references to what it returns, apart from a null
        self._replaced: list[dict[str, Binding | None]] = []
        self.narrowed: list[tuple[Binding, str]] = []  # each that a test has narrowed, and its former origin

    @abstractmethod
    def unbound(self, name: str) -> Binding:
        """What a name means that no scope binds."""

    def full_name(self, variable: str) -> str:
        """The name by which other code knows a variable that is bound here, or "" for a local one."""
        return "" if self.is_local else f"{self.name}.{variable}"

    def read(self, name: str) -> Binding:
        binding = self.bindings.get(name) or self.outer_reads.get(name)
        if binding is None:
            outer = self.find(name)
            binding = self.outer_reads[name] = Binding(
                outer.origin, outer.static, outer.ring, False, outer.name
            )
        return binding

    def find(self, name: str) -> Binding:
        """Look a name up without recording that it was read."""
        scope: Scope | None = self
        while scope:
            if binding := scope.bindings.get(name):
                return binding
            scope = scope.outer
        return self.unbound(name)

    def bind(self, name: str, binding: Binding) -> None:
        if self._replaced:
            self._replaced[-1].setdefault(name, self.bindings.get(name))
        self.bindings[name] = binding

    def narrow(self, binding: Binding, origin: str) -> None:
        """Say what a variable holds until `widen`. It keeps its binding, and so its data flow."""
        self.narrowed.append((binding, binding.origin))
        binding.origin = origin

    def widen(self, count: int) -> None:
        """Undo all narrowing but the first `count`."""
        while len(self.narrowed) > count:
            binding, origin = self.narrowed.pop()
            binding.origin = origin

    def open_branch(self) -> None:
        self._replaced.append({})

    def close_branch(self) -> Changes:
        """Undo the bindings made since `open_branch`, and return them."""
        changes: Changes = {}
        for name, previous in self._replaced.pop().items():
            changes[name] = self.bindings.pop(name)
            if previous:
                self.bindings[name] = previous
        return changes

    def join(self, branches: list[Changes]) -> None:
        """Go on after one of these branches was taken."""
        for name in {name: None for branch in branches for name in branch}:
            before = self.bindings.get(name)
            self.bind(name, self.either(branch.get(name, before) for branch in branches))

    def either(self, candidates: Iterable[Binding | None]) -> Binding:
        """One binding for several: imports win over fallbacks, and a known origin over an unknown one."""
        bindings = [binding for binding in candidates if binding]
        if len(bindings) == 1:
            return bindings[0]
        if names := [binding for binding in bindings if binding.static]:
            chosen = min(names, key=lambda binding: not self.conventions.is_standard(binding.origin))
            disputed = any(binding.disputed or binding.origin != chosen.origin for binding in names)
            return Binding(chosen.origin, static=True, disputed=disputed)
        origin = either(*[binding.origin for binding in bindings])
        return Binding(origin, ring=max(binding.ring for binding in bindings), name=bindings[0].name)

"""Python's scoping rules: what each name is bound to at the point that the walk has reached."""

from collections.abc import Iterable
from dataclasses import dataclass

from idiomary.sast.python.library import library_types
from idiomary.sast.python.references import BUILTIN_NAMES, BUILTINS, agreed, is_standard


@dataclass(slots=True)
class Binding:
    origin: str = ""  # a reference
    static: bool = False  # bound by an import or a definition, so it reads as a name, not as a variable
    ring: int = -1  # the first node of its data-flow ring
    disputed: bool = False  # branches bind it to different things


Changes = dict[str, Binding]


class Scope:
    """The names of one unit."""

    def __init__(self, name: str, parent: "Scope | None", span: tuple[int, int], *, is_class: bool = False):
        self.name = name
        self.parent = parent
        self.span = span
        self.is_class = is_class
        self.is_function = parent is not None and not is_class
        self.is_local: bool = self.is_function or bool(parent and parent.is_local)
        self.module: Scope = parent.module if parent else self
        # A class body is invisible to the functions inside it.
        self.outer: Scope | None = parent.outer if parent and parent.is_class else parent
        self.owner: Scope | None = parent if parent and parent.is_class else parent and parent.owner
        self.base = ""  # a class's first base, for `super()`
        self.instance: str = parent.instance if parent and self.is_function else ""  # `self`, as spelled
        self.bindings: dict[str, Binding] = {}
        self.borrowed: dict[str, Binding] = {}  # names read from outer scopes, with rings of their own
        self.declared: set[str] = set()  # `global` and `nonlocal`
        self.globals: set[str] = set()
        self.stars: list[str] = []
        self.results: set[str] = set()  # references to what it returns, apart from None
        self._replaced: list[dict[str, Binding | None]] = []

    def read(self, name: str) -> Binding:
        binding = self.bindings.get(name) or self.borrowed.get(name)
        if binding is None:
            outer = self.find(name)
            binding = self.borrowed[name] = Binding(outer.origin, outer.static)
        return binding

    def find(self, name: str) -> Binding:
        """Look a name up without recording that it was read."""
        scope: Scope | None = self.module if name in self.globals else self
        while scope:
            if binding := scope.bindings.get(name):
                return binding
            scope = scope.outer
        if name in BUILTIN_NAMES:
            for star in reversed(self.module.stars):  # `from math import *` brings its own `pow`
                if f"{star}.{name}()" in library_types():
                    return Binding(f"{star}.{name}", static=True)
            return Binding(BUILTINS + name, static=True)
        if stars := self.module.stars:
            # Which of several modules supplies the name is settled when all modules are known.
            return Binding(f"{stars[0] if len(stars) == 1 else self.module.name}.{name}", static=True)
        return Binding()

    def bind(self, name: str, binding: Binding) -> None:
        if self._replaced:
            self._replaced[-1].setdefault(name, self.bindings.get(name))
        self.bindings[name] = binding

    def publish_globals(self) -> None:
        """Let other functions see what this one bound to the names that it declared `global`."""
        for name in self.globals & self.bindings.keys():
            self.module.bindings[name] = _either([self.module.bindings.get(name), self.bindings[name]])

    def misread(self) -> list[str]:
        """Locals that were read, above their first binding, as if they were outer names."""
        if not self.is_function:
            return []
        both = (self.borrowed.keys() & self.bindings.keys()) - self.declared
        return [name for name in both if self.borrowed[name].static]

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
            self.bind(name, _either(branch.get(name, before) for branch in branches))


def _either(candidates: Iterable[Binding | None]) -> Binding:
    """One binding for several: imports win over fallbacks, and a known origin over an unknown one."""
    bindings = [binding for binding in candidates if binding]
    if names := [binding for binding in bindings if binding.static]:
        chosen = min(names, key=lambda binding: not is_standard(binding.origin))
        disputed = any(binding.disputed or binding.origin != chosen.origin for binding in names)
        return Binding(chosen.origin, static=True, disputed=disputed)
    origins = {binding.origin for binding in bindings} - {""}
    disputed = len(origins) > 1 or any(binding.disputed for binding in bindings)
    ring = max(binding.ring for binding in bindings)
    return Binding("" if disputed else agreed(*origins), ring=ring, disputed=disputed)

"""Python's own scoping rules: builtins, `import *`, `global`, and locals read before they are bound."""

from typing import Self

from idiomary.languages.python.conventions import CONVENTIONS
from idiomary.sast import scopes
from idiomary.sast.references import BUILTINS
from idiomary.sast.scopes import Binding


class Scope(scopes.Scope):
    conventions = CONVENTIONS

    def __init__(self, name: str, parent: Self | None, span: tuple[int, int], *, is_class: bool = False):
        super().__init__(name, parent, span, is_class=is_class)
        # A class body is invisible to the functions inside it.
        self.outer = parent.outer if parent and parent.is_class else parent
        self.declared: set[str] = set()  # `global` and `nonlocal`
        self.globals: set[str] = set()
        self.stars: list[str] = []
        self.yields: set[str] = set()  # references to what it yields
        self.annotated: dict[str, str] = {}  # variables that were declared without a value
        self.has_bases = False

    def find(self, name: str) -> Binding:
        return self.module.find(name) if name in self.globals and self.parent else super().find(name)

    def full_name(self, variable: str) -> str:
        if variable in self.globals:
            return f"{self.module.name}.{variable}"
        return super().full_name(variable)

    def unbound(self, name: str) -> Binding:
        stars = self.module.stars
        if name in CONVENTIONS.builtins:
            for star in reversed(stars):  # `from math import *` brings its own `pow`
                if f"{star}.{name}()" in CONVENTIONS.library_types():
                    return Binding(f"{star}.{name}", static=True)
            return Binding(BUILTINS + name, static=True)
        if stars:
            # Which of several modules supplies the name is settled when all modules are known.
            return Binding(f"{stars[0] if len(stars) == 1 else self.module.name}.{name}", static=True)
        return Binding()

    def publish_globals(self) -> None:
        """Let other functions see what this one bound to the names that it declared `global`."""
        for name in self.globals & self.bindings.keys():
            self.module.bindings[name] = self.either([self.module.bindings.get(name), self.bindings[name]])

    def misread(self) -> list[str]:
        """Locals that were read, above their first binding, as if they were outer names."""
        if not self.is_function:
            return []
        both = (self.outer_reads.keys() & self.bindings.keys()) - self.declared
        return [name for name in both if self.outer_reads[name].static]

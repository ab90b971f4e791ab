"""Go's own scoping rules. A name that a file does not bind is most likely from the rest of its package."""

from collections.abc import Mapping
from typing import Self

from idiomary.languages.braces.walker import BlockScope
from idiomary.languages.go.conventions import CONVENTIONS
from idiomary.sast.references import BUILTINS
from idiomary.sast.scopes import Binding
from idiomary.sast.typed.notation import first_of

# Packages defined these for themselves long before the language did.
_LATE_BUILTINS = {"clear", "max", "min"}
_MAX_SCANNED = 64


class Scope(BlockScope):
    conventions = CONVENTIONS

    def __init__(self, name: str, parent: Self | None, span: tuple[int, int], *, is_class: bool = False):
        super().__init__(name, parent, span, is_class=is_class)
        self.receiver: Binding | None = None
        self.type_variables: Mapping[str, str] = parent.type_variables if parent else {}
        # Of the file:
        self.dot_imports: list[str] = []
        self.has_open_names = False  # whether it uses any that one of several packages may supply
        self.is_snippet = False  # it has no other files, so what it does not bind is a variable

    def unbound(self, name: str) -> Binding:
        file = self.module
        if name in CONVENTIONS.builtins:
            scopes = [file.name, BUILTINS[:-1]] if name in _LATE_BUILTINS else [BUILTINS[:-1]]
        elif file.dot_imports and name[:1].isupper():
            table = CONVENTIONS.library_types()
            listed = [
                path for path in file.dot_imports if {f"{path}.{name}", f"{path}.{name}()"} & table.keys()
            ]
            others = [path for path in file.dot_imports if path not in CONVENTIONS.standard_libraries]
            scopes = listed[:1] or [file.name, *others]
        elif file.is_snippet:
            return Binding()
        else:
            return Binding(f"{file.name}.{name}", True)
        file.has_open_names |= len(scopes) > 1
        return Binding(f"{first_of(scopes)}.{name}", True)

    def declares(self, name: str) -> bool:
        """Whether the innermost block has declared a name, so that `:=` only assigns to it."""
        if name not in self.bindings or not self.blocks:
            return name in self.bindings
        recent = self.log[max(self.blocks[-1][0], len(self.log) - _MAX_SCANNED) :]
        return any(is_declared and each == name for each, _, is_declared in recent)

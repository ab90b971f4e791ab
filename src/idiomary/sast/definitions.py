"""What the indexed modules define, and where. Nothing here follows a reference."""

import copy
from collections.abc import Callable
from typing import Self

from idiomary.sast.conventions import Conventions
from idiomary.sast.graph import Outline
from idiomary.sast.references import last_word

_EMPTY = Outline()


class Definitions:
    def __init__(
        self, outline: Callable[[str], Outline | None], script: Callable[[str], str], conventions: Conventions
    ) -> None:
        """`script` gives the full name of a module that its neighbours import by its bare name, or ""."""
        self._outline = outline
        self._script = script
        self._conventions = conventions
        self._library = conventions.library_types()
        self._classes: dict[str, bool] = {}
        self._homes: dict[str, tuple[str, Outline]] = {}

    def continued(self, outline: Callable[[str], Outline | None], script: Callable[[str], str]) -> Self:
        """A copy that asks these from now on. Whatever is remembered must lie in a dict attribute."""
        other = copy.copy(self)
        other._homes = {}  # which would keep every outline alive
        for name, table in list(vars(other).items()):
            if isinstance(table, dict) and table is not self._library:
                setattr(other, name, table.copy())
        other._outline, other._script = outline, script
        return other

    def defines(self, name: str) -> bool:
        return _holds(self._home(name), name)

    def is_class(self, name: str) -> bool:
        if name not in self._classes:
            self._classes[name] = self._is_declared_class(name) or self._looks_like_class(name)
        return self._classes[name]

    def _looks_like_class(self, name: str) -> bool:
        undefined = name not in self._home(name).functions and not self._outline(name)
        is_spelled_so = self._conventions.is_class_name(last_word(name).lstrip("_"))
        return undefined and "." in name and is_spelled_so and name + "()" not in self._library

    def _is_indexed(self, class_name: str) -> bool:
        return class_name in self._home(class_name).classes

    def _is_declared_class(self, name: str) -> bool:
        return self._is_indexed(name) or self._library.get(name + "()") == name + "()"

    def _member_of_module(self, module: str, word: str) -> str:
        """The name under which a module's member is bound, which a `*` import may put elsewhere."""
        name = f"{module}.{word}"
        if not self._outline(module):
            in_script = f"{(script := self._script(module))}.{word}"
            return in_script if script and self.defines(in_script) else name
        return name if self.defines(name) or self._outline(name) else self._starred(module, word)

    def _starred(self, module: str, word: str) -> str:
        """Where a name comes from that a module does not define itself."""
        opaque = []
        for source, outline in self._star_sources(module, word):
            name = f"{source}.{word}"
            if _holds(outline, name) if outline else name + "()" in self._library:
                return name
            if not outline:
                opaque.append(name)
        own = f"{module}.{word}"
        return opaque[0] if len(opaque) == 1 and own + "()" not in self._library else own

    def _star_sources(self, module: str, word: str) -> list[tuple[str, Outline | None]]:
        """A module and all whose `*` may bring it the word, the last import first."""
        pending, seen, sources = [module], {module}, []
        while pending:
            source = pending.pop()
            if (outline := self._outline(source)) and source != module and not outline.offers(word):
                continue
            sources.append((source, outline))
            if outline:
                pending += [star for star in outline.stars if star not in seen]
                seen.update(outline.stars)
        return sources

    def _enclosing(self, path: str) -> tuple[str, Outline]:
        """The longest indexed module with which a dotted name begins."""
        if path not in self._homes:
            module = path
            while module and not self._outline(module):
                module = module.rpartition(".")[0]
            self._homes[path] = module, self._outline(module) or _EMPTY
        return self._homes[path]

    def _home(self, name: str) -> Outline:
        return self._enclosing(name.rpartition(".")[0])[1]


def _holds(outline: Outline, name: str) -> bool:
    return (
        name in outline.functions
        or name in outline.classes
        or name in outline.values
        or name in outline.types
    )

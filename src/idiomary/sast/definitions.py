"""What the indexed modules define, and where. Nothing here follows a reference."""

from collections.abc import Callable

from idiomary.sast.conventions import Conventions
from idiomary.sast.graph import Outline
from idiomary.sast.references import last_word

_EMPTY = Outline()


class Definitions:
    def __init__(
        self, outline: Callable[[str], Outline | None], script: Callable[[str], str], conventions: Conventions
    ) -> None:
        """`script` gives the full name of a module that its neighbours import by its bare name, or ""."""
        self.outline = outline
        self._script = script
        self._conventions = conventions
        self._library = conventions.library_types()
        self._classes: dict[str, bool] = {}
        self._homes: dict[str, tuple[str, Outline]] = {}

    def defines(self, name: str) -> bool:
        return _holds(self._home(name), name)

    def is_class(self, name: str) -> bool:
        if name not in self._classes:
            self._classes[name] = self._is_declared_class(name) or self._looks_like_class(name)
        return self._classes[name]

    def _looks_like_class(self, name: str) -> bool:
        is_spelled_so = "." in name and self._conventions.is_class_name(last_word(name).lstrip("_"))
        if not is_spelled_so or name + "()" in self._library:
            return False
        return name not in self._home(name).functions and not self.outline(name)

    def _is_indexed(self, class_name: str) -> bool:
        return class_name in self._home(class_name).classes

    def _is_declared_class(self, name: str) -> bool:
        return self._is_indexed(name) or self._library.get(name + "()") == name + "()"

    def _member_of_module(self, module: str, word: str) -> str:
        """The name under which a module's member is bound, which a `*` import may put elsewhere."""
        name = f"{module}.{word}"
        if not self.outline(module):
            in_script = f"{(script := self._script(module))}.{word}"
            return in_script if script and self.defines(in_script) else name
        return name if self.defines(name) or self.outline(name) else self._starred(module, word)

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
            if (outline := self.outline(source)) and source != module and not outline.offers(word):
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
            while module and not self.outline(module):
                module = module.rpartition(".")[0]
            self._homes[path] = module, self.outline(module) or _EMPTY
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

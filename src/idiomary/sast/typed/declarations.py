"""What the outlines and the library's table declare under a name. Nothing here follows a reference."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from idiomary.sast.conventions import Conventions
from idiomary.sast.graph import Outline
from idiomary.sast.references import split
from idiomary.sast.resolution import Resolver
from idiomary.sast.typed.notation import (
    ALIAS,
    CLASS,
    REST,
    Signature,
    Variables,
    instance,
    read_declaration,
    read_signature,
)
from idiomary.sast.typed.rules import TypeRules


class Type(NamedTuple):
    variables: Variables
    bases: Sequence[str]  # of an alias, its meaning
    is_alias: bool


class Declared(NamedTuple):
    """One name may be all of these: a field may be named like a method, or a type like a value."""

    type: Type | None
    signatures: Sequence[Signature]
    origins: Sequence[str] | None  # of a variable or a field; empty if its type is unknown


NOTHING = Declared(None, (), None)
_MAX_OVERLOADS = 200  # each call is held against them all. Of more, only a common result is kept


class Declarations(Resolver):
    def __init__(
        self,
        outline: Callable[[str], Outline | None],
        script: Callable[[str], str],
        conventions: Conventions,
        rules: TypeRules,
    ) -> None:
        super().__init__(outline, script, conventions)
        self._rules = rules
        self._declarations: dict[str, Declared] = {}

    def _declared(self, name: str) -> Declared:
        """`NOTHING` itself if there is no such name. What is indexed goes before the library's table."""
        found = self._declarations.get(name)
        if found is None:
            found = self._declarations[name] = self._read(name)
        return found

    def _read(self, name: str) -> Declared:
        home = self._home(name)
        texts = [text for table in (home.types, home.functions) if (text := table.get(name)) is not None]
        origins = home.values.get(name)
        if not texts and origins is None:
            own = self._rules.intrinsics
            table = own if name in own or name + "()" in own else self._library
            text, origin = table.get(name + "()"), table.get(name)
            if text is None and origin is None:
                return NOTHING
            texts, origins = [text or ""], None if origin is None else [origin] if origin else []
        parts = [part for text in texts if text for part in split(text, "|")]
        types = [part for part in parts if part.startswith((CLASS, ALIAS))]
        signatures = [read_signature(part) for part in parts if not part.startswith((CLASS, ALIAS))]
        if len(signatures) > _MAX_OVERLOADS:
            result, *others = {each.result for each in signatures}
            signatures = [Signature({}, "" if others else result, [instance(REST)], signatures[0].is_static)]
        return Declared(_merged(types), signatures, origins)

    def _is_declared_class(self, name: str) -> bool:
        return self._declared(name).type is not None

    def _looks_like_class(self, name: str) -> bool:
        return self._declared(name) is NOTHING and super()._looks_like_class(name)


def _merged(declarations: list[str]) -> Type | None:
    """A type that is declared in several places has the bases of all."""
    if not declarations:
        return None
    read = list(map(read_declaration, declarations))
    bases = dict.fromkeys(base for _, types in read for base in types)
    return Type(read[0][0], list(bases), declarations[0].startswith(ALIAS))

"""Go's type system, as far as resolution needs it.

A pointer is its target. Numbers and strings have no members, so they are left unknown. A type's bases are
what it embeds, or else its underlying type. Its variables go by position, since methods may rename them.
"""

from collections.abc import Sequence

from idiomary.languages.go.interfaces import InterfaceResolver
from idiomary.languages.go.packages import has_host, likely_names
from idiomary.sast.graph import Outline
from idiomary.sast.references import split
from idiomary.sast.trail import Trail
from idiomary.sast.typed import notation
from idiomary.sast.typed.declarations import NOTHING
from idiomary.sast.typed.inference import Bindings
from idiomary.sast.typed.overloads import Candidate
from idiomary.sast.typed.rules import TypeRules

SLICE, MAP, CHANNEL = "<slice>", "<map>", "<chan>"
KEY, ELEMENT = "<key>", "<item>"  # what `range` gives first and second. A subscript gives the second
# `<package>[own,a,b].x` is the package's own `x`, or whichever import calls itself so.
# An outline says what its package is called by declaring `path.<package>.name`.
PACKAGE = "<package>"


def _intrinsics() -> dict[str, str]:
    outline, first, second = Outline(), notation.variable("0"), notation.variable("1")
    for name, key, element in (SLICE, "", first), (MAP, first, second), (CHANNEL, first, first):
        notation.declare_class(outline, name, [], {"0": "", "1": ""} if name == MAP else {"0": ""})
        outline.values |= {f"{name}.{KEY}": [key], f"{name}.{ELEMENT}": [element]}
    return dict(notation.library_rows(outline))


RULES = TypeRules(overrides=False, intrinsics=_intrinsics(), array_class=SLICE)


class GoResolver(InterfaceResolver):
    def _find_target(self, reference: str, trail: Trail) -> str:
        path, _, word = reference.rpartition(".")
        if path.startswith(PACKAGE) and path.find("]") == len(path) - 1:
            own, *imported = split(path[len(PACKAGE) + 1 : -1], ",")
            return self._package_called(word, imported, own) or self._target(f"{own}.{word}", trail)
        return super()._find_target(reference, trail)

    def _package_called(self, word: str, paths: list[str], own: str) -> str:
        if self._declared(f"{own}.{word}") is not NOTHING:
            return ""
        named = [path for path in paths if self.defines(f"{self._indexed_as(path)}.{PACKAGE}.{word}")]
        unknown = [path for path in paths if not self.outline(self._indexed_as(path))]
        found = named or [path for path in unknown if word in likely_names(path)] or unknown
        return found[0] if len(found) == 1 else ""

    def _member_of_module(self, module: str, word: str) -> str:
        return f"{self._indexed_as(module)}.{word}"

    def _indexed_as(self, path: str) -> str:
        """A project that does not say its import path is indexed under the end of it: its own name."""
        if has_host(path) and "/" in path and not self.outline(path):
            steps = path.split("/")
            for ending in ("/".join(steps[start:]) for start in (1, 2) if start < len(steps)):
                if self.outline(ending) and ending not in self._conventions.standard_libraries:
                    return ending
        return path

    def _evaluate(self, reference: str, trail: Trail) -> str:
        found = super()._evaluate(reference, trail)
        if found.endswith("()") or not reference.endswith((KEY, ELEMENT)):
            return found
        path, _, word = reference.rpartition(".")  # an iterator hands them to its `yield`
        return self._given(self._given(self._value(path, trail), 0, trail), int(word == ELEMENT), trail)

    def _infer(
        self, candidate: Candidate, arguments: Sequence[str], target: str, bound: Bindings, trail: Trail
    ) -> None:
        """In `[S ~[]E, E any]`, one variable settles the other."""
        super()._infer(candidate, arguments, target, bound, trail)
        for name, constraint in candidate.signature.variables.items():
            self._unify(constraint, bound[name], bound, trail)

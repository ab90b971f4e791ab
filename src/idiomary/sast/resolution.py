"""What a resolver answers about references. `inferred` and `typed` each supply the method.

A value is the name under which something is defined, followed by `()` for an instance of it, or "" if
unknown. The arguments of a generic instance stay references until something is taken out of it. Indexes store
the answers (see `store/links.py`), so a change to them needs a new version of the language.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable

from idiomary.sast.conventions import Conventions
from idiomary.sast.definitions import Definitions
from idiomary.sast.graph import Import, Outline
from idiomary.sast.references import EITHER, class_of
from idiomary.sast.trail import TooDeep, Trail

_SEPARATOR = re.compile("[./]")  # between a package and its modules


class Resolver(Definitions, ABC):
    def __init__(
        self, outline: Callable[[str], Outline | None], script: Callable[[str], str], conventions: Conventions
    ) -> None:
        super().__init__(outline, script, conventions)
        self._values: dict[str, str] = {}
        self._public: dict[str, str] = {}
        self._apis: dict[str, tuple[str, ...]] = {}

    @property
    def remembered(self) -> int:
        return len(self._values) + len(self._apis) + len(self._classes) + len(self._homes)

    def value(self, reference: str) -> str:
        """What a reference means, without an instance's contents. One of several things is unknown."""
        try:
            value = self._value(reference, Trail())
        except (TooDeep, RecursionError):
            return _as_written(reference)
        if value.startswith(EITHER):
            return ""
        return class_of(value) + "()" if value.endswith("()") else value

    def public(self, name: str) -> str:
        """The shortest name under which its own package exports something."""
        try:
            return Trail().recall(self._public, name, self._shortest, name)
        except (TooDeep, RecursionError):
            return name

    def preferred(self, spelling: str, target: str) -> str:
        """What to call an API that is usually written so."""
        return spelling

    def for_outsiders(self, written: Import) -> Import:
        """An import as code in another package would write it."""
        return written

    def apis(self, reference: str) -> tuple[str, ...]:
        """What this is a use of: a module's member, or a member of each class that has it, the nearest first.

        An ancestor that is not indexed is taken to have it. Nothing is given if the receiver is unknown, or
        if no ancestor has the member that a reference through `SUPER` names.
        """
        if reference not in self._apis:
            try:
                self._apis[reference] = self._find_apis(reference, Trail())
            except (TooDeep, RecursionError):
                self._apis[reference] = () if "()" in reference else (reference,)
        return self._apis[reference]

    @abstractmethod
    def definer(self, name: str) -> str:
        """An inherited member's name under the class that defines it. Any other name is given as it is."""

    @abstractmethod
    def _find_apis(self, reference: str, trail: Trail) -> tuple[str, ...]: ...

    @abstractmethod
    def _evaluate(self, reference: str, trail: Trail) -> str: ...

    def _value(self, reference: str, trail: Trail) -> str:
        return trail.recall(self._values, reference, self._evaluate, _as_written(reference))

    def _has_members(self, value: str) -> bool:
        """Whether this is an instance or a class."""
        return value.endswith("()") or bool(value and self.is_class(value))

    def _shortest(self, name: str, trail: Trail) -> str:
        module, _ = self._enclosing(name.rpartition(".")[0])
        head, dot, rest = name[len(module) + 1 :].partition(".")
        shorter = (f"{module[: mark.start()]}.{head}" for mark in _SEPARATOR.finditer(module))
        found = next((each for each in shorter if self._target(each, trail) == f"{module}.{head}"), "")
        return found + dot + rest if found else name

    def _target(self, name: str, trail: Trail) -> str:
        """The definition that a name may be another name for."""
        return self._value(name, trail)


def _as_written(reference: str) -> str:
    """What a reference means if it cannot be followed."""
    return "" if "()" in reference else reference

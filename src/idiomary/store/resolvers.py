"""A resolver for each library, so that a change to some modules costs only the libraries that lead to them.

Each notes which modules it has looked at. A corpus in which those are the same continues from a copy of it.
"""

import weakref
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING

from idiomary.languages import Language
from idiomary.sast.graph import Import, Outline
from idiomary.sast.resolution import Resolver
from idiomary.sast.trail import Trail
from idiomary.store.memory import Cache

if TYPE_CHECKING:
    from idiomary.store.modules import Modules

_RESOLVER_BYTES, _NAME_BYTES = 2000, 150


@dataclass
class _Seen:
    """What a resolver has asked about, and the stamp or the answer of each."""

    groups: dict[int, int | None] = field(default_factory=dict)
    scripts: dict[str, str] = field(default_factory=dict)

    def outline(self, modules: "Modules", name: str) -> Outline | None:
        outline, group, stamp = modules.stamped_outline(name)
        self.groups[group] = stamp
        return outline

    def script(self, modules: "Modules", stem: str) -> str:
        name = self.scripts[stem] = modules.script(stem)
        return name

    def holds_in(self, modules: "Modules") -> bool:
        stamps = list(map(modules.stamps.of_groups.get, self.groups))
        return stamps == list(self.groups.values()) and all(
            modules.script(stem) == name for stem, name in self.scripts.items()
        )


class Resolvers(Resolver):
    """Passes each question to the resolver of the library with which its name begins."""

    def __init__(self, modules: "Modules", language: Language, kept: Cache) -> None:
        self._modules, self._kept, self._key = modules, kept, (language.name, modules.qualifies)
        self._blank = language.resolver(lambda _: None, lambda _: "", language.conventions)
        self._library_of = language.conventions.library_of
        self._parts: dict[str, tuple[Resolver, _Seen]] = {}
        self._sizes: dict[str, int] = {}
        self._grown: set[str] = set()  # the libraries whose sizes may be out of date
        self._total = 0

    @property
    def remembered(self) -> int:
        """Asking also brings the sizes in the cache up to date."""
        grown, self._grown = self._grown, set()
        for library in grown.copy():
            part = self._parts[library]
            size = part[0].remembered + 1
            if more := size - self._sizes.get(library, 0):
                self._sizes[library], self._total = size, self._total + more
                self._kept.put((self._key, library), part, _RESOLVER_BYTES + _NAME_BYTES * size)
        return self._total

    def apis(self, reference: str) -> tuple[str, ...]:
        return self._of(reference).apis(reference)

    def value(self, reference: str) -> str:
        return self._of(reference).value(reference)

    def public(self, name: str) -> str:
        return self._of(name).public(name)

    def preferred(self, spelling: str, target: str) -> str:
        return self._of(target).preferred(spelling, target)

    def for_outsiders(self, written: Import) -> Import:
        return self._of(written.target).for_outsiders(written)

    def definer(self, name: str) -> str:
        return self._of(name).definer(name)

    def defines(self, name: str) -> bool:
        return self._of(name).defines(name)

    def is_class(self, name: str) -> bool:
        return self._of(name).is_class(name)

    def _find_apis(self, reference: str, trail: Trail) -> tuple[str, ...]:
        return self._of(reference)._find_apis(reference, trail)

    def _evaluate(self, reference: str, trail: Trail) -> str:
        return self._of(reference)._evaluate(reference, trail)

    def _of(self, name: str) -> Resolver:
        library = self._library_of(name)
        part = self._parts.get(library) or self._parts.setdefault(library, self._begin(library))
        self._grown.add(library)
        return part[0]

    def _begin(self, library: str) -> tuple[Resolver, _Seen]:
        modules = weakref.proxy(self._modules)  # the cache must not keep a snapshot alive

        def continued(earlier: Resolver, seen: _Seen) -> Resolver:
            return earlier.continued(partial(seen.outline, modules), partial(seen.script, modules))

        part = None
        if kept := self._kept.get((self._key, library)):
            # Its own corpus may still be adding to it. What it has seen is noted first, so is copied last.
            resolver = continued(kept[0], seen := _Seen())
            seen.groups, seen.scripts = kept[1].groups.copy(), kept[1].scripts.copy()
            part = (resolver, seen) if seen.holds_in(self._modules) else None
        part = part or (continued(self._blank, seen := _Seen()), seen)
        self._kept.put((self._key, library), part, _RESOLVER_BYTES + _NAME_BYTES * part[0].remembered)
        return part

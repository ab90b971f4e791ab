"""Which interfaces' methods a method implements. Go never says so, and so types are compared.

A type is held against the interfaces of the standard library, of its own package and of those that the
package imports. It satisfies one if it has all its methods, with the same types as far as those are known.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, cached_property

from idiomary.sast.conventions import Conventions
from idiomary.sast.references import SUPER, class_of
from idiomary.sast.trail import Trail
from idiomary.sast.typed.resolution import TypedResolver

# Values in an outline. `I.<interface>` lists the methods that I itself declares, joined by `&`.
INTERFACE = "<interface>"
IMPORTS = "<imports>"  # of a package, beyond the standard library


class InterfaceResolver(TypedResolver):
    @cached_property
    def _indexed_interfaces(self) -> dict[str, Mapping[str, list[str]]]:
        return {}

    def _find_apis(self, reference: str, trail: Trail) -> tuple[str, ...]:
        found, (path, _, word) = super()._find_apis(reference, trail), reference.rpartition(".")
        if not path.endswith(SUPER):
            return found
        owner = path.removesuffix(SUPER)
        satisfied = (
            each for each in self._interfaces_near(owner, word) if self._satisfies(owner, each, trail)
        )
        return tuple(dict.fromkeys([*found, *(f"{each}.{word}" for each in satisfied)]))

    def _interfaces_near(self, owner: str, word: str) -> Iterator[str]:
        """Those that declare a method of some name."""
        package, outline = self._enclosing(class_of(owner))
        for path in (package, *outline.values.get(f"{package}.{IMPORTS}", ())):
            if path not in self._indexed_interfaces:
                values = self._home(self._member_of_module(path, INTERFACE)).values
                self._indexed_interfaces[path] = _by_method(
                    (name, each[0]) for name, each in values.items() if each
                )
            yield from self._indexed_interfaces[path].get(word, ())
        yield from _listed_interfaces(self._conventions).get(word, ())

    def _satisfies(self, owner: str, interface: str, trail: Trail) -> bool:
        for part in self._lineage(interface, trail):
            origins = self._declared(f"{part}.{INTERFACE}").origins
            if origins is None:  # it embeds one that is not known
                return False
            for word in filter(None, origins[0].split("&") if origins else ()):
                if self._shape(owner, word, trail) != self._shape(part + "()", word, trail):
                    return False
        return True

    def _shape(self, owner: str, word: str, trail: Trail) -> list[str] | None:
        """The types of a method's result and parameters."""
        for _, declared in self._definers(owner, word, trail):
            for each in declared.signatures[:1]:
                return [self._value(type_, trail) for type_ in (each.result, *each.parameters)]
        return None


@cache
def _listed_interfaces(conventions: Conventions) -> Mapping[str, list[str]]:
    return _by_method(conventions.library_types().items())


def _by_method(values: Iterable[tuple[str, str]]) -> Mapping[str, list[str]]:
    found = defaultdict(list)
    for name, words in values:
        if name.endswith(INTERFACE):
            for word in words.split("&"):
                found[word].append(name.removesuffix("." + INTERFACE))
    return {word: sorted(names) for word, names in found.items()}

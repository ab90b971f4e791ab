"""A type's ancestors, with their type arguments, and which of them declare a member."""

from collections.abc import Iterator
from functools import cached_property
from itertools import zip_longest
from typing import NamedTuple

from idiomary.sast.references import RECEIVER, arguments_of, class_of
from idiomary.sast.trail import Trail
from idiomary.sast.typed.declarations import NOTHING, Declarations, Declared
from idiomary.sast.typed.notation import UNKNOWN, Variables, instance, substitute, variable


class Ancestor(NamedTuple):
    type: str  # in terms of the descendant's type variables
    depth: int


Lineage = dict[str, Ancestor]  # by class, each after all of its subclasses

_ROOT_DEPTH = 30


class Hierarchy(Declarations):
    @cached_property
    def _lineages(self) -> dict[str, Lineage]:
        return {}

    def _lineage(self, class_name: str, trail: Trail) -> Lineage:
        """A class and its ancestors."""
        return self._lineages.get(class_name) or trail.recall(
            self._lineages, class_name, self._linearise, {class_name: Ancestor(class_name + "()", 0)}
        )

    def _linearise(self, name: str, trail: Trail) -> Lineage:
        declared = self._declared(name).type
        usual = [base for ending, base in self._rules.usual_bases.items() if name.endswith(ending)]
        variables, bases = declared[:2] if declared else ({}, usual)
        lineage = {name: Ancestor(instance(name, *map(variable, variables)), 0)}
        for base in (self._value(each, trail) for each in bases):
            if not base.endswith("()"):
                continue
            arguments = self._arguments(base)
            for each, (type_, depth) in self._lineage(class_of(base), trail).items():
                if each != name:
                    found = Ancestor(substitute(type_, arguments) if depth else base, depth + 1)
                    known = lineage.pop(each, found)
                    lineage[each] = known if known.depth <= found.depth else found
        if (root := self._rules.root_class) and root != name:
            lineage.pop(root, None)
            lineage[root] = Ancestor(root + "()", _ROOT_DEPTH)
        return lineage

    def _arguments(self, type_: str) -> dict[str, str]:
        """What each of a type's variables stands for."""
        declared = self._declared(class_of(type_)).type
        if not declared or not declared.variables:
            return {}
        given = zip_longest(declared.variables, arguments_of(type_)[: len(declared.variables)], fillvalue="")
        return with_bounds(dict(given), declared.variables)

    def _seen_as(self, receiver: str, class_name: str, trail: Trail) -> str:
        """An instance as one of an ancestor, or "" if that is none."""
        own = class_of(receiver)
        if own == class_name:
            return receiver
        ancestor = self._lineage(own, trail).get(class_name)
        return substitute(ancestor.type, self._arguments(receiver)) if ancestor else ""

    def _context(self, receiver: str, class_name: str, trail: Trail) -> dict[str, str]:
        """What the variables stand for in the members that an instance has from one class."""
        receiver = receiver if receiver.endswith("()") else receiver + "()"
        return self._arguments(self._seen_as(receiver, class_name, trail)) | {RECEIVER: receiver}

    def _definers(
        self, owner: str, word: str, trail: Trail, *, is_super: bool = False
    ) -> Iterator[tuple[str, Declared]]:
        """The classes that declare a member of an instance or a class, the nearest first."""
        lineage = self._lineage(class_of(owner), trail)
        names = list(lineage)[is_super:]
        if not self._rules.overrides:
            names.sort(key=lambda name: lineage[name].depth)
        for name in names:
            if (declared := self._declared(f"{name}.{word}")) is not NOTHING:
                yield name, declared
                if not self._rules.overrides:
                    return

    def _unknown_ancestors(self, class_name: str, trail: Trail) -> list[str]:
        """Those that are neither indexed nor listed, and so may have any member."""
        lineage = self._lineage(class_name, trail)
        return [name for name in lineage if name[0] != "<" and not self._declared(name).type]


def with_bounds(known: Variables, variables: Variables) -> dict[str, str]:
    """A variable of which nothing is known stands for its bound."""
    given = {name: "" if (value := known.get(name, "")) == UNKNOWN else value for name in variables}
    return {name: value or substitute(variables[name], given) for name, value in given.items()}

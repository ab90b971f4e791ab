"""Evaluate names, types and members. `inference` adds calls."""

from abc import abstractmethod
from collections.abc import Iterable
from functools import cached_property

from idiomary.sast.references import EITHER, SUPER, arguments_of, class_of, last_word, options_of, split
from idiomary.sast.trail import Trail
from idiomary.sast.typed.declarations import NOTHING
from idiomary.sast.typed.hierarchy import Hierarchy
from idiomary.sast.typed.notation import (
    ARGUMENT,
    FIRST,
    FUNCTION,
    PARAMETER,
    RECORD,
    SPREAD,
    STATIC,
    TUPLE,
    UNKNOWN,
    VALUE,
    call,
    cut_last,
    function,
    substitute,
)

_STRUCTURAL = {FUNCTION, STATIC, TUPLE, RECORD}
_MAX_LENGTH = 4000  # a recursive alias can double a type's length at each step


class Evaluator(Hierarchy):
    @cached_property
    def _names(self) -> dict[str, str]:
        return {}

    @abstractmethod
    def _call(self, reference: str, trail: Trail) -> str:
        """What a call returns."""

    @abstractmethod
    def _expected(self, reference: str, position: int, trail: Trail) -> str:
        """The type that a call expects of an argument."""

    @abstractmethod
    def _given(self, function_type: str, position: int, trail: Trail) -> str:
        """What a function of some type is given."""

    def _evaluate(self, reference: str, trail: Trail) -> str:
        if len(reference) > _MAX_LENGTH:
            return ""
        if reference.endswith("}()"):
            return self._call(reference, trail)
        if reference.endswith("()"):
            return self._instance(reference, trail)
        if reference.endswith("]"):
            head, _ = cut_last(reference, "[", "]")
            return reference if head == FIRST else self._value(head, trail)
        path, _, word = reference.rpartition(".")
        if not path:
            return self._target(reference, trail)
        if word == VALUE:
            return self._value(path, trail)
        if word.startswith(ARGUMENT):
            return self._expected(path, int(word[len(ARGUMENT) : -1]), trail)
        if word.startswith(PARAMETER):
            return self._given(self._value(path, trail), int(word[len(PARAMETER) : -1]), trail)
        owner = self._owner(path, word, trail)
        if owner.endswith("()"):
            is_super = path.endswith(SUPER)
            return one_of(self._member(each, word, trail, is_super=is_super) for each in options_of(owner))
        name = self._target(reference, trail)
        origins = self._declared(name).origins or ()
        return one_of(self._value(origin, trail) for origin in origins) or name

    def _instance(self, reference: str, trail: Trail) -> str:
        head = cut_last(reference[:-2], "[", "]")[0] if reference.endswith("]()") else reference[:-2]
        if head == EITHER:
            return one_of(self._value(option, trail) for option in options_of(reference))
        if head in _STRUCTURAL:
            return reference
        name = self._target(head, trail)
        declared = self._declared(name)
        if not declared.type and (declared.signatures or not name):  # as users write a call
            return self._value(call(head, [SPREAD]), trail)
        found = name + reference[len(head) :]
        if declared.type and declared.type.is_alias:
            return self._value(substitute(declared.type.bases[0], self._arguments(found)), trail)
        return found

    def _member(self, owner: str, word: str, trail: Trail, *, is_super: bool = False) -> str:
        """What reading a member of an instance gives."""
        if owner.startswith(TUPLE) and word.isdigit():
            return self._value("".join(arguments_of(owner)[int(word) :][:1]), trail)
        definers = list(self._definers(owner, word, trail, is_super=is_super))
        for class_name, declared in definers:
            if declared.origins:
                context = self._context(owner, class_name, trail)
                return one_of(self._value(substitute(origin, context), trail) for origin in declared.origins)
            if declared.type:
                return f"{class_name}.{word}"
        for class_name, (_, signatures, _) in definers:
            for variables, result, parameters, _ in signatures[:1]:
                context = self._context(owner, class_name, trail)
                outer = {name: value for name, value in context.items() if name not in variables}
                return substitute(function(result, parameters, variables), outer)
        if (held := self._field_of_record(owner, word, trail)) is not None:
            return self._value(held, trail)
        return owner if word in self._rules.transparent_members and not definers else ""

    def _field_of_record(self, owner: str, word: str, trail: Trail) -> str | None:
        fields = (each.partition("=") for each in arguments_of(self._seen_as(owner, RECORD, trail)))
        return next((held for name, _, held in fields if name == word), None)

    def _target(self, name: str, trail: Trail) -> str:
        """The name under which something is declared, or "" if it has none."""
        return trail.recall(self._names, name, self._find_target, "")

    def _find_target(self, reference: str, trail: Trail) -> str:
        path, _, word = reference.rpartition(".")
        if reference.endswith((")", "]")) or word in (UNKNOWN, SPREAD) or word.startswith("<$"):
            return ""
        if not path:
            return "" if "." in reference else reference
        owner = self._owner(path, word, trail)
        if not owner or owner.startswith(EITHER):
            return ""
        if self._has_members(owner):
            class_name, declared = next(self._definers(owner, word, trail), (class_of(owner), NOTHING))
            is_unknown_class = declared is NOTHING and self._conventions.is_class_name(word)
            if owner.endswith("()") and not declared.type and not is_unknown_class:
                return ""
            name = f"{class_name}.{word}"
        else:
            name = self._member_of_module(owner, word)
        declared = self._declared(name)
        if declared.origins and not declared.type and not declared.signatures:
            origin, *others = declared.origins
            if not others and is_name(origin):
                return self._target(origin, trail) or name
        return name

    def _owner(self, path: str, word: str, trail: Trail) -> str:
        """The value whose member a word is. A module goes before a variable that is named like it."""
        if is_name(path) and (self.outline(path) or self._declared(f"{path}.{word}") is not NOTHING):
            return path
        owner = self._value(path.removesuffix(SUPER), trail)
        return self._supplier(owner, word, trail) if owner.startswith(FIRST) else owner

    def _supplier(self, scopes: str, word: str, trail: Trail) -> str:
        """The first scope that has a word, or else the only one that may have it."""
        possible, modules = [], []
        for scope in self._scopes(scopes, trail):
            if self._has_members(scope):
                is_field = self._field_of_record(scope, word, trail) is not None
                if is_field or next(self._definers(scope, word, trail), None):
                    return scope
                if self._unknown_ancestors(class_of(scope), trail):
                    possible.append(scope)
            elif self._declared(self._member_of_module(scope, word)) is not NOTHING:
                return scope
            else:
                modules.append(scope)
        unknown = [
            each
            for each in modules
            if not self.outline(each) and not self._conventions.is_known_library(each)
        ]
        if self._conventions.is_class_name(word):
            # Few classes are inherited, and a package may have some that a build generates.
            possible = unknown or (modules[:1] if not possible else [])
        else:
            possible = possible or unknown
        return possible[0] if len(set(possible)) == 1 else ""

    def _scopes(self, scopes: str, trail: Trail) -> Iterable[str]:
        for each in split(scopes[len(FIRST) + 1 : -1], ","):
            scope = self._value(each, trail)
            if scope.startswith(FIRST):
                yield from self._scopes(scope, trail)
            else:
                yield from options_of(scope)


def is_name(reference: str) -> bool:
    """Whether it passes through no instance, and ends in a word of the program's own."""
    return "(" not in reference and "[" not in reference and not last_word(reference).startswith("<")


def one_of(values: Iterable[str]) -> str:
    """One value for alternatives. Unknown ones are left out, and among several, so are mere names."""
    known = set(values) - {""}
    if len(known) > 1:
        known = {option for value in known for option in options_of(value) if option.endswith("()")}
    return f"{EITHER}[{','.join(sorted(known))}]()" if len(known) > 1 else "".join(known)

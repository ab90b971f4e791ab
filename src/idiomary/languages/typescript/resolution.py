"""What TypeScript adds to the resolution that all typed languages share."""

from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import accumulate

from idiomary.languages.typescript.builtins import (
    ARRAY,
    AWAITED,
    DEFAULT,
    FUNCTION,
    INDEX,
    ITEM,
    NAMESPACE,
    NARROWED,
    OBJECT,
    STRING,
)
from idiomary.sast.conventions import Conventions
from idiomary.sast.graph import Outline
from idiomary.sast.references import BUILTINS, arguments_of, class_of, last_word, options_of
from idiomary.sast.trail import Trail
from idiomary.sast.typed import notation
from idiomary.sast.typed.declarations import NOTHING, Declared
from idiomary.sast.typed.evaluation import is_name, one_of
from idiomary.sast.typed.overloads import _MISFIT as MISFIT
from idiomary.sast.typed.resolution import TypedResolver
from idiomary.sast.typed.rules import TypeRules

_RULES = TypeRules(
    root_class=OBJECT, virtual_fields=True, ordered_overloads=True, transparent_members={AWAITED}
)
_FUNCTION_MEMBERS = {"apply", "bind", "call"}
_GLOBAL_OBJECTS = {BUILTINS + name for name in ("globalThis", "global", "window")}


class Resolver(TypedResolver):
    def __init__(
        self, outline: Callable[[str], Outline | None], script: Callable[[str], str], conventions: Conventions
    ) -> None:
        super().__init__(outline, script, conventions, _RULES)

    # Modules

    def _has_default(self, name: str) -> bool:
        return self._declared(f"{name}.{DEFAULT}") is not NOTHING and self._declared(name) is NOTHING

    def _find_target(self, reference: str, trail: Trail) -> str:
        name = super()._find_target(reference, trail)
        if name and self._has_default(name):
            return self._target(f"{name}.{DEFAULT}", trail) or name
        return name

    def _find_apis(self, reference: str, trail: Trail) -> tuple[str, ...]:
        if "." not in reference and self._has_default(reference):
            return (self._target(reference, trail),)
        apis = [api for api in super()._find_apis(reference, trail) if self._may_exist(api)]
        # In `const api = { load }`, a call of `api.load` is one of `load` too.
        originals = [self._target(api, trail) for api in apis[:1] if self._declared(api).origins]
        return tuple(dict.fromkeys(filter(None, apis + originals)))

    def _may_exist(self, api: str) -> bool:
        """Nothing is known of the members of a variable whose type is unknown."""
        owners = (self._declared(owner) for owner in accumulate(api.split(".")[:-1], "{}.{}".format))
        is_on_variable = any(each.origins is not None and not each.type for each in owners)
        return "<" not in api and (not is_on_variable or self._declared(api) is not NOTHING)

    def _evaluate(self, reference: str, trail: Trail) -> str:
        path, _, word = reference.rpartition(".")
        if word == NAMESPACE:
            return path
        if word == "prototype":
            return self._value(path + "()", trail)
        if "." not in reference and self._has_default(reference):
            return self._value(f"{reference}.{DEFAULT}", trail)
        if reference.startswith(NARROWED) and notation.type_name(reference) == NARROWED:
            return self._narrowed(*(self._value(each, trail) for each in arguments_of(reference)), trail)
        value = super()._evaluate(reference, trail)
        if value.startswith(notation.FIRST):  # `A & B` is just `A`, if nothing is known of `B`.
            known = list(self._scopes(value, trail))
            return value if len(known) > 1 else "".join(known)
        return "" if value.endswith(">") and not value.startswith("<") else value

    def _narrowed(self, wanted: str, before: str, trail: Trail) -> str:
        options = (each for each in options_of(before) if each.endswith("()"))
        kept = one_of(each for each in options if class_of(wanted) in self._lineage(class_of(each), trail))
        return kept or wanted or before

    def _distance(self, type_: str, value: str, trail: Trail) -> int:
        if type_ != value and type_.startswith(STRING[:-2] + "[") and value.startswith(STRING[:-2] + "["):
            return MISFIT
        return super()._distance(type_, value, trail)

    def _owner(self, path: str, word: str, trail: Trail) -> str:
        if path in _GLOBAL_OBJECTS and self._declared(BUILTINS + word) is not NOTHING:
            return BUILTINS[:-1]
        owner = super()._owner(path, word, trail)
        has_default = owner and is_name(owner) and self._has_default(owner)
        if has_default and self._declared(self._member_of_module(owner, word)) is NOTHING:
            owner = self._value(f"{owner}.{DEFAULT}", trail)
        if word in _FUNCTION_MEMBERS and self._is_function(owner, word, trail):
            return FUNCTION + "()"
        if owner.startswith(notation.TUPLE) and not word.isdigit():
            return notation.instance(ARRAY, one_of(self._value(each, trail) for each in arguments_of(owner)))
        return owner

    def _is_function(self, value: str, word: str, trail: Trail) -> bool:
        if value.endswith("()") and next(self._definers(value, word, trail), None):
            return False
        return bool(value and self._callables(value, trail)) and self._declared(f"{value}.{word}") is NOTHING

    def _shortest(self, name: str, trail: Trail) -> str:
        """A package's entry point may export something under another name."""
        module, _ = self._enclosing(name.rpartition(".")[0])
        head, dot, rest = name[len(module) + 1 :].partition(".")
        package, found = self._conventions.library_of(module), super()._shortest(name, trail)
        if not module or found == f"{package}.{head}{dot}{rest}":
            return found
        if package not in self._entry_points:
            self._entry_points[package] = self._exports(package, trail)
        exported = self._entry_points[package].get(f"{module}.{head}")
        if exported is None and head == DEFAULT:
            exported = module
        return exported + dot + rest if exported else found

    @cached_property
    def _entry_points(self) -> dict[str, dict[str, str]]:
        return {}

    def _exports(self, package: str, trail: Trail) -> dict[str, str]:
        """What a package's entry point calls each thing that it exports."""
        names: dict[str, str] = {}
        pending, seen = [package], {package}
        while pending:
            if outline := self._outline(module := pending.pop()):
                for name in sorted(outline.values):
                    word = last_word(name)
                    if name == f"{module}.{word}" and (
                        outline.offers(word) if word != DEFAULT else module == package
                    ):
                        names.setdefault(
                            self._target(name, trail), package if word == DEFAULT else f"{package}.{word}"
                        )
                pending += [star for star in outline.stars if star not in seen]
                seen.update(outline.stars)
        return names

    # Members

    def _member(self, owner: str, word: str, trail: Trail, *, is_super: bool = False) -> str:
        found = super()._member(owner, word, trail, is_super=is_super)
        if found or word in (INDEX, ITEM, AWAITED) or next(self._definers(owner, word, trail), None):
            return found
        indexed = super()._member(owner, INDEX, trail)
        return indexed or (super()._member(owner, ITEM, trail) if word.isdigit() else "")

    def _definers(
        self, owner: str, word: str, trail: Trail, *, is_super: bool = False
    ) -> Iterator[tuple[str, Declared]]:
        """An instance does not have the static methods of its class, nor a class those of `Object`."""
        for name, declared in super()._definers(owner, word, trail, is_super=is_super):
            is_static = declared.signatures and all(each.is_static for each in declared.signatures)
            if not is_static or not (owner.endswith("()") or name == OBJECT != owner):
                yield name, declared

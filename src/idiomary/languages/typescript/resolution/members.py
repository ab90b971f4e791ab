"""What values have: tuples are arrays, functions have `call`, and a type may share its name with a value."""

from collections.abc import Iterator, Sequence
from itertools import accumulate

from idiomary.languages.typescript import builtins
from idiomary.languages.typescript.builtins import ARRAY, AWAITED, INDEX, ITEM, NARROWED, OBJECT, PROMISE
from idiomary.languages.typescript.resolution.modules import ModuleResolver
from idiomary.sast.references import BUILTINS, EITHER, arguments_of, class_of, last_word, options_of
from idiomary.sast.trail import Trail
from idiomary.sast.typed.declarations import NOTHING, Declared
from idiomary.sast.typed.evaluation import one_of
from idiomary.sast.typed.notation import FIRST, TUPLE, instance, member, read_call, type_name
from idiomary.sast.typed.overloads import Candidate
from idiomary.sast.typed.rules import TypeRules

RULES = TypeRules(
    root_class=OBJECT, virtual_fields=True, ordered_overloads=True, transparent_members={AWAITED}
)

_PROTOTYPE = "prototype"
_FUNCTION_MEMBERS = {"apply", "bind", "call"}
_GLOBAL_OBJECTS = {BUILTINS + name for name in ("globalThis", "global", "window")}
_EXACT_STRING = class_of(builtins.STRING) + "["


class Resolver(ModuleResolver):
    def value(self, reference: str) -> str:
        """Of a type and a variable that share a name, the type."""
        target = next(iter(self.apis(reference)), "") if "(" not in reference else ""
        declared = self._declared(target)
        return target if declared.type and declared.origins else super().value(reference)

    def _find_apis(self, reference: str, trail: Trail) -> tuple[str, ...]:
        apis = list(filter(self._may_exist, super()._find_apis(reference, trail)))
        path, _, word = reference.rpartition(".")
        if apis == [f"{OBJECT}.{word}"] and self._owner(path, word, trail).startswith(EITHER):
            return ()  # All that the alternatives share is what each of them overrides.
        # In `const api = { load }`, a call of `api.load` is one of `load` too.
        originals = [self._target(api, trail) for api in apis[:1] if self._declared(api).origins]
        return tuple(dict.fromkeys(filter(None, apis + originals)))

    def _may_exist(self, api: str) -> bool:
        """Nothing is known of the members of a variable whose type is unknown."""
        owners = map(self._declared, accumulate(api.split(".")[:-1], "{}.{}".format))
        is_on_variable = any(each.origins is not None and not each.type for each in owners)
        return "<" not in api and (not is_on_variable or self._declared(api) is not NOTHING)

    def _find_target(self, reference: str, trail: Trail) -> str:
        return "" if last_word(reference) == _PROTOTYPE else super()._find_target(reference, trail)

    # Values

    def _evaluate(self, reference: str, trail: Trail) -> str:
        path, _, word = reference.rpartition(".")
        if word == _PROTOTYPE:
            return self._value(instance(path), trail)
        if reference.startswith(NARROWED) and reference.endswith("]()") and type_name(reference) == NARROWED:
            wanted, before = [*(self._value(each, trail) for each in arguments_of(reference)), ""][:2]
            options = (each for each in options_of(before) if each.endswith("()"))
            kept = one_of(each for each in options if self._seen_as(each, class_of(wanted), trail))
            return kept or wanted or before
        value = super()._evaluate(reference, trail)
        if value.startswith(FIRST):  # `A & B` is just `A`, if nothing is known of `B`.
            known = list(self._scopes(value, trail))
            return value if len(known) > 1 else "".join(known)
        return "" if value.endswith(">") and not value.startswith("<") else value

    def _call(self, reference: str, trail: Trail) -> str:
        """The library says what `Promise.all` makes of a tuple with a mapped type."""
        callee, arguments, _ = read_call(reference)
        if callee == f"{PROMISE}.all" and (given := self._value("".join(arguments[:1]), trail)).startswith(
            TUPLE
        ):
            return instance(
                PROMISE, instance(TUPLE, *(member(each, AWAITED) for each in arguments_of(given)))
            )
        return super()._call(reference, trail)

    def _choose(self, candidates: list[Candidate], arguments: Sequence[str], trail: Trail) -> list[Candidate]:
        """An overload for one string, such as an event's name, goes first, and fits nothing else."""
        exact = [each for each in candidates if each.parameter(0).startswith(_EXACT_STRING)]
        fitting = [each for each in exact if [each.parameter(0)] == list(arguments[:1])]
        others = [each for each in candidates if each not in exact] if exact else candidates
        return super()._choose(fitting or others or candidates, arguments, trail)

    def _seen_as(self, receiver: str, class_name: str, trail: Trail) -> str:
        receiver = receiver if class_name == TUPLE else self._as_array(receiver, trail)
        return super()._seen_as(receiver, class_name, trail)

    def _as_array(self, value: str, trail: Trail) -> str:
        if not value.startswith(TUPLE):
            return value
        return instance(ARRAY, one_of(self._value(each, trail) for each in arguments_of(value)))

    # Members

    def _owner(self, path: str, word: str, trail: Trail) -> str:
        if path in _GLOBAL_OBJECTS and self._declared(BUILTINS + word) is not NOTHING:
            return BUILTINS[:-1]
        owner = super()._owner(path, word, trail)
        is_function = word in _FUNCTION_MEMBERS and self._callables(owner, trail)
        if is_function and not next(self._definers(owner, word, trail), None):
            return instance(builtins.FUNCTION)
        return owner if word.isdigit() else self._as_array(owner, trail)

    def _member(self, owner: str, word: str, trail: Trail, *, is_super: bool = False) -> str:
        """An index signature gives every member that is not declared."""
        found = super()._member(owner, word, trail, is_super=is_super)
        if found or word.startswith("<") or next(self._definers(owner, word, trail), None):
            return found
        return super()._member(owner, INDEX, trail) or (
            super()._member(owner, ITEM, trail) if word.isdigit() else ""
        )

    def _definers(
        self, owner: str, word: str, trail: Trail, *, is_super: bool = False
    ) -> Iterator[tuple[str, Declared]]:
        """An instance does not have the static methods of its class, nor a class those of `Object`."""
        for name, declared in super()._definers(owner, word, trail, is_super=is_super):
            is_static = declared.signatures and all(each.is_static for each in declared.signatures)
            if not is_static or not (owner.endswith("()") or name == OBJECT != owner):
                yield name, declared

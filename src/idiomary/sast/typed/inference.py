"""What a call returns, and what it expects of its arguments.

A function's type variables are bound in one pass: by explicit type arguments, then by ordinary arguments,
then by the type that the result must have, and last by what lambdas return, from left to right. The first
binding stands. A compiler would solve all the constraints together, but rarely finds other types.
"""

from collections.abc import Sequence

from idiomary.sast.references import EITHER, SUPER, arguments_of, class_of, options_of, split
from idiomary.sast.trail import Trail
from idiomary.sast.typed.evaluation import one_of
from idiomary.sast.typed.hierarchy import with_bounds
from idiomary.sast.typed.notation import (
    FUNCTION,
    RECORD,
    UNKNOWN,
    aimed,
    call,
    cut_last,
    member,
    read_call,
    read_signature,
    substitute,
    variable,
)
from idiomary.sast.typed.overloads import Candidate, Overloads

Bindings = dict[str, str]  # each of a function's variables, and "" while it is unbound


class Inference(Overloads):
    def _call(self, reference: str, trail: Trail) -> str:
        return self._apply(reference, None, trail)

    def _expected(self, reference: str, position: int, trail: Trail) -> str:
        return self._apply(reference, position, trail) if reference.endswith("}()") else ""

    def _given(self, function_type: str, position: int, trail: Trail) -> str:
        for candidate in self._callables(function_type, trail):
            unbound = with_bounds({}, candidate.signature.variables)
            return self._value(substitute(candidate.parameter(position), unbound), trail)
        return ""

    def _apply(self, reference: str, position: int | None, trail: Trail) -> str:
        """The type of a call's result, or of one of its parameters."""
        callee, arguments, target = read_call(reference)
        written, explicit = callee, []
        if callee.endswith("]"):
            callee, inside = cut_last(callee, "[", "]")
            explicit = split(inside, ",")
        path, _, word = callee.rpartition(".")
        is_member = bool(path) and not callee.endswith(")")
        if is_member and (owner := self._owner(path, word, trail)).startswith(EITHER):
            calls = (option + reference[len(path) :] for option in options_of(owner))
            return one_of(self._apply(each, position, trail) for each in calls)
        candidates = self._candidates(callee, trail)
        if not candidates:  # a conversion, if the callee is a type
            is_type = position is None and self._declared(self._target(callee, trail)).type
            return self._value(written + "()", trail) if is_type else ""
        types = {each.signature.result for each in candidates}
        if position is None and len(types) == 1 and "<" not in (result := types.pop()):
            return self._value(result, trail)
        found = set()
        for candidate in self._choose(candidates, arguments, trail):
            variables, result = candidate.signature[:2]
            type_ = candidate.applied(result) if position is None else candidate.parameter(position)
            bound = dict.fromkeys(variables, "") | dict(zip(variables, explicit, strict=False))
            if _has_unbound(type_, bound):
                self._infer(candidate, arguments, target, bound, trail)
            found.add(self._value(substitute(type_, with_bounds(bound, variables)), trail))
        if position is not None and len(found) > 1:  # only a lambda asks
            found = {each for each in found if self._callables(each, trail)}
            given = {self._given(each, 0, trail) for each in found}
            return min(found) if len(given) == 1 else ""
        return found.pop() if len(found) == 1 else _common_class(found)

    def _infer(
        self, candidate: Candidate, arguments: Sequence[str], target: str, bound: Bindings, trail: Trail
    ) -> None:
        values = [self._value(argument, trail) for argument in arguments]
        functions = []
        for type_, argument, value in zip(
            self._parameters(candidate, values), arguments, values, strict=True
        ):
            if not _has_unbound(type_, bound):
                continue
            if value.startswith(FUNCTION) or not value.endswith("()"):
                functions.append((type_, argument))
            elif argument.endswith("}()") and type_.endswith("]()") and value.endswith("]()"):
                # The argument's own variables may depend on this call's, as in `collect(toList())`.
                self._unify(type_, aimed(argument, _known(type_, bound)), bound, trail)
            else:
                self._unify(type_, value, bound, trail)
        if target:
            self._aim(candidate.applied(candidate.signature.result), self._value(target, trail), bound, trail)
        for type_, argument in functions:
            self._unify(type_, argument, bound, trail)

    def _aim(self, result: str, target: str, bound: Bindings, trail: Trail) -> None:
        """Bind variables so that a result is of the target's type, which may be one of its ancestors."""
        if result.endswith("]()") and target.endswith("]()"):
            seen = self._seen_as(self._value(result, trail), class_of(target), trail)
            self._unify(seen, target, bound, trail)

    def _unify(self, pattern: str, reference: str, bound: Bindings, trail: Trail) -> None:
        """Bind the variables in a type, so that a value has that type."""
        if not _has_unbound(pattern, bound) or not (value := self._value(reference, trail)):
            return
        if pattern.startswith("<$") and pattern[2:-1] in bound:
            if value.endswith("()") and value[:-2] != self._rules.root_class:
                bound[pattern[2:-1]] = self._rules.boxes.get(value[:-2], value[:-2]) + "()"
            return
        if pattern.startswith(EITHER):  # `T | Promise<T>`: a bare variable takes what is left
            for option in sorted(options_of(pattern), key=lambda option: option.startswith("<$")):
                self._unify(option, reference, bound, trail)
            return
        if (meaning := self._meaning(pattern, trail)) != pattern:
            self._unify(meaning, reference, bound, trail)
        elif pattern.startswith(RECORD):
            for name, _, held in (field.partition("=") for field in arguments_of(pattern)):
                self._unify(held, member(value, name), bound, trail)
        elif not pattern.startswith(FUNCTION) and (seen := self._seen_as(value, class_of(pattern), trail)):
            for inner, argument in zip(arguments_of(pattern), arguments_of(seen), strict=False):
                self._unify(inner, argument, bound, trail)
        elif not value.endswith("()") or value.startswith(FUNCTION) or pattern.startswith(FUNCTION):
            for wanted in self._callables(pattern, trail)[:1]:
                self._unify_function(wanted, reference, bound, trail)
        elif value.startswith(EITHER):
            for option in options_of(value):
                self._unify(pattern, option, bound, trail)

    def _meaning(self, pattern: str, trail: Trail) -> str:
        """A type under its declared name, with its variables still in it."""
        head, _ = cut_last(pattern[:-2], "[", "]") if pattern.endswith("]()") else ("", "")
        if not head or (head.startswith("<") and "." not in head):
            return pattern
        found = (name := self._target(head, trail)) and name + pattern[len(head) :]
        declared = self._declared(name).type
        return (
            substitute(declared.bases[0], self._arguments(found)) if declared and declared.is_alias else found
        )

    def _unify_function(self, wanted: Candidate, callee: str, bound: Bindings, trail: Trail) -> None:
        """Call a function that is passed with what it will be given, and see what comes back."""
        types = list(map(wanted.parameter, range(len(wanted.signature.parameters))))
        path, _, word = callee.rpartition(".")
        candidates = self._candidates(callee, trail)
        owner = "" if callee.endswith(")") or path.endswith(SUPER) else self._owner(path, word, trail)
        # `String::trim` takes its receiver first.
        is_unbound = (
            types
            and not owner.endswith("()")
            and any(
                each.home and not each.signature.is_static and each.takes(len(types) - 1)
                for each in candidates
            )
        )
        if is_unbound:
            self._unify(types[0], owner + "()", bound, trail)
        elif len(candidates) == 1:
            for position, type_ in enumerate(types):
                self._unify(type_, candidates[0].parameter(position), bound, trail)
        given = [self._value(_known(type_, bound), trail) for type_ in types]
        if is_unbound:
            receiver = given[0] if self._seen_as(given[0], owner, trail) else owner + "()"
            result = call(member(receiver, word), given[1:])
        elif callee.startswith(FUNCTION) and callee.endswith("]()"):
            result = self._closure_result(callee, given, trail)
        else:
            result = call(callee, given)
        self._unify(wanted.applied(wanted.signature.result), result, bound, trail)

    def _closure_result(self, closure: str, given: Sequence[str], trail: Trail) -> str:
        variables, result, parameters, _ = read_signature(closure)
        bound = dict.fromkeys(variables, "")
        for type_, value in zip(parameters, given, strict=False):
            self._unify(type_, value, bound, trail)
        return substitute(result, with_bounds(bound, variables))


def _has_unbound(type_: str, bound: Bindings) -> bool:
    return "<$" in type_ and any(not value and variable(name) in type_ for name, value in bound.items())


def _known(type_: str, bound: Bindings) -> str:
    """A type with what is bound so far."""
    return substitute(type_, bound) or UNKNOWN


def _common_class(types: set[str]) -> str:
    """What overloads that fit equally well agree on."""
    classes = {class_of(each) for each in types}
    return classes.pop() + "()" if len(classes) == 1 and all(each.endswith("()") for each in types) else ""

"""Find the signatures that a callee has, and choose the one that fits a call's arguments."""

from collections.abc import Sequence
from typing import NamedTuple

from idiomary.sast.references import SUPER, arguments_of, class_of, options_of
from idiomary.sast.trail import Trail
from idiomary.sast.typed.declarations import NOTHING
from idiomary.sast.typed.evaluation import Evaluator
from idiomary.sast.typed.notation import (
    CALL,
    FUNCTION,
    NEW,
    OPTIONAL,
    REST,
    SPREAD,
    STATIC,
    Signature,
    Variables,
    instance,
    read_signature,
    substitute,
    variable,
)

# What it costs to pass an argument. An ancestor costs its depth, and the lowest sum wins.
_UNSURE, _ANYTHING, _VARIADIC, _MISFIT = 20, 30, 100, 1000


class Candidate(NamedTuple):
    signature: Signature
    context: Variables  # what its class's variables stand for
    home: str  # the class that declares it, if any

    def applied(self, type_: str) -> str:
        """One of its types, in which only the function's own variables are left."""
        own = self.signature.variables
        outer = (
            {name: value for name, value in self.context.items() if name not in own} if own else self.context
        )
        return substitute(type_, outer)

    def takes(self, count: int) -> bool:
        parameters = self.signature.parameters
        if count < len(parameters):
            return parameters[count].startswith((OPTIONAL, REST))
        return count == len(parameters) or (bool(parameters) and parameters[-1].startswith(REST))

    def parameter(self, position: int) -> str:
        parameters = self.signature.parameters
        if position >= len(parameters) and not (parameters and parameters[-1].startswith(REST)):
            return ""
        type_ = parameters[min(position, len(parameters) - 1)]
        return self.applied("".join(arguments_of(type_)) if type_.startswith((OPTIONAL, REST)) else type_)


class Overloads(Evaluator):
    def _candidates(self, callee: str, trail: Trail) -> list[Candidate]:
        path, _, word = callee.rpartition(".")
        if path and not callee.endswith((")", "]")):
            owner = self._owner(path, word, trail)
            if word == NEW and not owner.endswith("()"):
                return self._constructors(owner, trail) if owner else []
            if self._has_members(owner) and (
                methods := self._methods(owner, word, trail, is_super=path.endswith(SUPER))
            ):
                return methods
        return self._callables(self._value(callee, trail), trail)

    def _callables(self, value: str, trail: Trail) -> list[Candidate]:
        """The ways in which a value can be called."""
        found = []
        for option in options_of(value):
            if not option.endswith("()"):
                signatures = (
                    self._declared(option).signatures or self._declared(f"{option}.{CALL}").signatures
                )
                found += [Candidate(each, {}, "") for each in signatures]
            elif own := option if option.startswith(STATIC) else self._seen_as(option, FUNCTION, trail):
                found.append(Candidate(read_signature(own), {}, ""))
            elif (
                not self._rules.declared_calls or self._declared(f"{class_of(option)}.{CALL}") is not NOTHING
            ):
                found += self._methods(option, CALL, trail)
        return found

    def _methods(self, owner: str, word: str, trail: Trail, *, is_super: bool = False) -> list[Candidate]:
        found = []
        for class_name, declared in self._definers(owner, word, trail, is_super=is_super):
            context = self._context(owner, class_name, trail)
            found += [Candidate(each, context, class_name) for each in declared.signatures]
        return found

    def _constructors(self, class_name: str, trail: Trail) -> list[Candidate]:
        """Each is a generic function of its class's variables. If none is declared, one takes anything."""
        declared = self._declared(class_name).type
        variables = declared.variables if declared else {}
        made = instance(class_name, *map(variable, variables))
        found: list[Candidate] = []
        for candidate in self._methods(made, NEW, trail):
            if found and candidate.home != found[0].home:
                break
            own, result, parameters, _ = candidate.signature
            if result and candidate.home == class_name:
                found.append(candidate)
            else:
                signature = Signature(
                    {**variables, **own}, made, list(map(candidate.applied, parameters)), True
                )
                found.append(Candidate(signature, {}, candidate.home))
        return found or [Candidate(Signature(variables, made, [instance(REST)], True), {}, class_name)]

    def _choose(self, candidates: list[Candidate], arguments: Sequence[str], trail: Trail) -> list[Candidate]:
        """The overloads that fit best. One that is overridden gives way."""
        if len(candidates) > 1 and SPREAD not in arguments:
            candidates = [each for each in candidates if each.takes(len(arguments))] or candidates
        if len(candidates) < 2:
            return candidates
        values = [self._value(argument, trail) for argument in arguments]
        costs = [self._cost_of_call(each, values, trail) for each in candidates]
        if self._rules.ordered_overloads:
            return [min(zip(costs, candidates, strict=True), key=lambda pair: pair[0] // _MISFIT)[1]]
        lowest = min(costs)
        best = [each for each, cost in zip(candidates, costs, strict=True) if cost == lowest]
        return [each for each in best if each.home == best[0].home]

    def _parameters(self, candidate: Candidate, values: Sequence[str]) -> list[str]:
        """The type that each argument must have. A last one may be the array of all the rest."""
        types = list(map(candidate.parameter, range(len(values))))
        declared, array = candidate.signature.parameters, self._rules.array_class
        is_variadic = bool(values) and len(values) == len(declared) and declared[-1].startswith(REST)
        if is_variadic and array and class_of(values[-1]) == array:
            types[-1] = instance(array, types[-1])
        return types

    def _cost_of_call(self, candidate: Candidate, values: Sequence[str], trail: Trail) -> int:
        pairs = zip(self._parameters(candidate, values), values, strict=True)
        cost, declared = (
            sum(self._cost(type_, value, trail) for type_, value in pairs),
            candidate.signature.parameters,
        )
        is_variadic = bool(declared) and declared[-1].startswith(REST)
        return cost + _VARIADIC + len(values) - len(declared) if is_variadic else cost

    def _cost(self, type_: str, value: str, trail: Trail) -> int:
        if not value.endswith("()"):
            return 0
        wanted = [each for each in options_of(self._value(type_, trail)) if each.endswith("()")]
        costs = (self._distance(each, option, trail) for each in wanted for option in options_of(value))
        return min(costs, default=_ANYTHING)

    def _distance(self, type_: str, value: str, trail: Trail) -> int:
        wanted, given = class_of(type_), class_of(value)
        if given == FUNCTION:
            count = len(read_signature(value).parameters)
            if callables := self._callables(type_, trail):
                # Where overloads are tried in turn, a function may leave out parameters.
                fits = self._rules.ordered_overloads or any(each.takes(count) for each in callables)
                return 0 if fits else _MISFIT
            return _UNSURE if self._unknown_ancestors(wanted, trail) else _MISFIT
        if wanted == given == self._rules.array_class:
            element = self._value("".join(arguments_of(value)), trail)
            return self._cost("".join(arguments_of(type_)), element, trail)
        if wanted in (conversions := self._rules.conversions.get(given, ())):
            return conversions.index(wanted) + 1
        if ancestor := self._lineage(given, trail).get(wanted):
            return ancestor.depth
        if box := self._rules.boxes.get(given):
            return _UNSURE + self._distance(type_, box + "()", trail)
        if self._rules.ordered_overloads and self._callables(type_, trail):
            return 0 if self._callables(value, trail) else _MISFIT
        is_unsure = given.startswith("<") and given != self._rules.array_class
        return _UNSURE if is_unsure or self._unknown_ancestors(given, trail) else _MISFIT

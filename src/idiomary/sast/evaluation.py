"""Evaluate references across modules: re-exports, return types, attributes and inheritance.

A value is the name under which something is defined, followed by `()` for an instance of it, or "" if
unknown. Only what a query touches is evaluated, and remembered, so a changed file costs the others nothing.
"""

from collections.abc import Callable, Set
from dataclasses import dataclass

from idiomary.sast.conventions import Conventions
from idiomary.sast.definitions import Definitions
from idiomary.sast.graph import Outline
from idiomary.sast.references import RECEIVER, root

MAX_DEPTH = 120


@dataclass(frozen=True)
class Rules:
    """The parts of a language's object model that resolution needs."""

    empty_bases: Set[str]  # classes that add no member worth knowing
    fallback_method: str  # a class that defines it may have any member
    getter_method: str  # an object that defines it hands out something else when it is read as a member
    getter_classes: Set[str]  # library classes that do so
    fluent_methods: Set[str]  # these return their receiver, unless they are known not to
    tuple_instance: str  # what several results are, taken together


class Cycle(Exception):
    """Definitions that lead back to themselves. Nothing on the way is remembered, so order cannot matter."""


class Evaluator(Definitions):
    def __init__(
        self,
        outline: Callable[[str], Outline | None],
        script: Callable[[str], str],
        conventions: Conventions,
        rules: Rules,
    ) -> None:
        super().__init__(outline, script, conventions)
        self._rules = rules
        self._libraries = set(map(root, self._library))
        self._values: dict[str, str] = {}
        self._ancestries: dict[str, list[str]] = {}
        self._public: dict[str, str] = {}

    def value(self, reference: str) -> str:
        try:
            return self._value(reference, 0)
        except Cycle:
            return "" if "()" in reference else reference

    def public(self, name: str) -> str:
        """The shortest name under which its own package exports something."""
        try:
            return self._shortest(name, 0)
        except Cycle:
            return name

    def _shortest(self, name: str, depth: int) -> str:
        if name not in self._public:
            module, _ = self._enclosing(name.rpartition(".")[0])
            head, dot, rest = name[len(module) + 1 :].partition(".")
            steps = module.split(".") if module else []
            shorter = (".".join([*steps[:length], head]) for length in range(1, len(steps)))
            found = next((each for each in shorter if self._value(each, depth) == f"{module}.{head}"), "")
            self._public[name] = found + dot + rest if found else name
        return self._public[name]

    def _listed(self, name: str, depth: int) -> str:
        """The name that the library would list something under. Public names are slow to find."""
        return self._shortest(name, depth) if root(name) in self._libraries else name

    def _value(self, reference: str, depth: int) -> str:
        if reference not in self._values:
            if depth > MAX_DEPTH:
                raise Cycle
            self._values[reference] = self._evaluate(reference, depth + 1)
        return self._values[reference]

    def _evaluate(self, reference: str, depth: int) -> str:
        if reference.endswith("()"):
            result = self._result(reference[:-2], depth)
            return self._rules.tuple_instance if "," in result else result
        path, _, word = reference.rpartition(".")
        if not path:
            return reference
        if word.isdigit():
            elements = self._result(path[:-2], depth).split(",")[:-1]
            return elements[int(word)] if int(word) < len(elements) else ""
        owner = self._owner(reference, depth)
        if owner.endswith("()") or (owner and self.is_class(owner)):
            return self._class_member(owner, word, depth)
        return (
            self._follow(self._member_of_module(owner, word), "", depth) if owner and "()" not in path else ""
        )

    def _owner(self, reference: str, depth: int) -> str:
        """What stands before the last dot. A submodule goes before a function that is named like it."""
        path = reference.rpartition(".")[0]
        return path if self._outline(path) and self.defines(reference) else self._value(path, depth)

    def _class_member(self, owner: str, word: str, depth: int) -> str:
        class_name = owner.removesuffix("()")
        member = name = f"{class_name}.{word}"
        for candidate in self._ancestry(class_name, depth):
            if known := self._library.get(f"{self._listed(candidate, depth)}.{word}"):
                return self._declared(known, class_name, depth)
            if self.defines(own := f"{candidate}.{word}") or own + "()" in self._library:
                member, name = self._follow(own, class_name, depth), own
                # An ancestor may know the class of a field that this one fills with something unknown.
                if member != own or own not in self._home(own).values:
                    break
        if member.endswith("()"):
            return self._unwrapped(member, depth) or self._opaque(name, owner)
        return self._opaque(name, owner) if member == name else member

    def _unwrapped(self, instance: str, depth: int) -> str:
        """What reading an attribute gives that holds this: a descriptor hands out something else."""
        classes = self._ancestry(instance.removesuffix("()"), depth)
        getter, known = self._rules.getter_method, self._rules.getter_classes
        if not any(name in known or self.defines(f"{name}.{getter}") for name in classes):
            return instance
        result = self._value(f"{instance}.{getter}()", depth)
        return "" if result == instance else result

    def _opaque(self, name: str, owner: str) -> str:
        """A member that stands for itself. On an instance, a capital does not make it a class: `df.T`."""
        is_guess = owner.endswith("()") and not self._is_declared_class(name) and self.is_class(name)
        return "" if is_guess else name

    def _follow(self, name: str, receiver: str, depth: int) -> str:
        """What a name is bound to, if all that is known of it agrees; otherwise the name itself."""
        home = self._home(name)
        if name in home.functions or name in home.classes:
            return name
        values = {self._declared(origin, receiver, depth) for origin in home.values.get(name, ())} - {""}
        return values.pop() if len(values) == 1 else name

    def _result(self, callee_reference: str, depth: int) -> str:
        """What a call returns; for a tuple, each element and a comma."""
        callee = self._value(callee_reference, depth)
        if not callee or callee.endswith("()"):
            return ""
        if self.is_class(callee):
            return callee + "()"
        path, _, word = callee_reference.rpartition(".")
        owner = self._value(path, depth).removesuffix("()")
        spellings = (callee_reference, f"{self._listed(owner, depth)}.{word}", self._listed(callee, depth))
        known = next(filter(None, (self._library.get(name + "()") for name in spellings)), "")
        usual = RECEIVER if word in self._rules.fluent_methods else ""
        declared = known or self._home(callee).functions.get(callee, usual)
        return ",".join(self._declared(part, owner, depth) for part in declared.split(","))

    def _declared(self, reference: str, receiver: str, depth: int) -> str:
        if reference == RECEIVER:
            return receiver and receiver + "()"
        return self._value(reference, depth)

    def _ancestry(self, name: str, depth: int) -> list[str]:
        """A class and its ancestors, each after all of its subclasses."""
        if name not in self._ancestries:
            if depth > MAX_DEPTH:
                raise Cycle
            order = [name]
            for reference in self._home(name).classes.get(name, ()):
                base = self._value(reference, depth + 1)
                if base != name and base not in self._rules.empty_bases and self.is_class(base):
                    order += self._ancestry(base, depth + 1)
            self._ancestries[name] = list(dict.fromkeys(reversed(order)))[::-1]
        return self._ancestries[name]

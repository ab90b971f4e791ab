"""Evaluate references across modules: re-exports, return types, attributes, containers and inheritance."""

from collections.abc import Callable, Iterable
from functools import cache

from idiomary.sast.conventions import Conventions
from idiomary.sast.graph import Outline
from idiomary.sast.inferred.rules import Rules
from idiomary.sast.references import (
    EITHER,
    ITEM,
    RECEIVER,
    SUPER,
    arguments_of,
    class_of,
    either,
    extend,
    options_of,
    root,
)
from idiomary.sast.resolution import Resolver
from idiomary.sast.trail import Trail


class Evaluator(Resolver):
    def __init__(
        self,
        outline: Callable[[str], Outline | None],
        script: Callable[[str], str],
        conventions: Conventions,
        rules: Rules,
    ) -> None:
        super().__init__(outline, script, conventions)
        self._rules = rules
        self._libraries = _libraries(conventions)
        self._ancestries: dict[str, list[str]] = {}

    def _listed(self, name: str, trail: Trail) -> str:
        """The name that the library would list something under. Public names are slow to find."""
        is_listed = root(name) in self._libraries
        return trail.recall(self._public, name, self._shortest, name) if is_listed else name

    def _evaluate(self, reference: str, trail: Trail) -> str:
        if reference.endswith("]()"):
            if reference.startswith(EITHER):
                return self._one_of(self._value(option, trail) for option in options_of(reference))
            head, bracket, rest = reference.partition("[")
            class_name = class_of(self._value(head + "()", trail))
            return class_name + bracket + rest if class_name and not class_name.startswith(EITHER) else ""
        if reference.endswith(">()"):
            places, usual = self._rules.suppliers(reference[:-2])
            supplied = (self._home(name).functions.get(name) for name in places)
            return self._value(next((each for each in supplied if each is not None), usual), trail)
        if reference.endswith("()"):
            return self._result(reference[:-2], trail)
        path, _, word = reference.rpartition(".")
        if not path:
            return reference
        owners = options_of(self._owner(reference, trail))
        return self._one_of(self._member(owner, path, word, trail) for owner in owners)

    def _one_of(self, values: Iterable[str]) -> str:
        """Among several values, one that is only its own name says nothing."""
        known = set(values) - {""}
        if len(known) > 1:
            known = set(filter(self._has_members, known))
        return either(*known)

    def _owner(self, reference: str, trail: Trail) -> str:
        """What stands before the last dot. A submodule goes before a function that is named like it."""
        path = reference.rpartition(".")[0]
        if "()" not in path and self.outline(path) and self.defines(reference):
            return path
        return self._value(path.removesuffix(SUPER), trail)

    def _member(self, owner: str, path: str, word: str, trail: Trail) -> str:
        if word in self._rules.common_members:
            return self._rules.common_members[word] if self._has_members(owner) else ""
        is_element = word.isdigit() or "." + word == ITEM
        if owner.endswith("()"):
            if is_element:
                return self._element(owner, word, trail)
            if word == self._rules.class_member:
                return class_of(owner)
        elif is_element:
            return ""
        elif not self.is_class(owner):
            return "" if "()" in path else self._follow(self._member_of_module(owner, word), "", trail)
        return self._class_member(owner, word, trail, is_super=path.endswith(SUPER))

    def _element(self, instance: str, position: str, trail: Trail) -> str:
        """What a loop takes out, or unpacking, or a subscript that is a number."""
        class_name, arguments = class_of(instance), arguments_of(instance)
        if class_name == self._rules.tuple_class and len(arguments) > 1:
            if position.isdigit():
                arguments = arguments[int(position) :][:1]
            return self._value(either(*arguments), trail) if all(arguments) else ""
        if position.isdigit() and (indexed := self._value(f"{instance}.{self._rules.index_method}()", trail)):
            return indexed
        if class_name in self._rules.containers:
            return self._contained(instance, ITEM[1:], trail)
        items = (self._value(extend(instance, steps), trail) for steps in self._rules.iteration)
        return next(filter(None, items), "")

    def _contained(self, instance: str, member: str, trail: Trail) -> str:
        """What a member of a built-in container gives."""
        class_name, arguments = class_of(instance), arguments_of(instance)
        template = self._rules.containers.get(class_name, {}).get(member, "")
        if class_name == self._rules.tuple_class:
            arguments = [either(*arguments) if all(arguments) else ""]
        return self._declared(template.format(*arguments, "", ""), instance, trail)

    def _class_member(self, owner: str, word: str, trail: Trail, *, is_super: bool) -> str:
        class_name = class_of(owner)
        receiver = owner if owner.endswith("()") else owner + "()"
        member = name = f"{class_name}.{word}"
        if is_super:
            member = name = ""
        for candidate in self._ancestry(class_name, trail)[is_super:]:
            listed = f"{self._listed(candidate, trail)}.{word}"
            if known := self._library.get(listed):
                return self._declared(known, receiver, trail)
            if self.defines(own := f"{candidate}.{word}") or own + "()" in self._library:
                member, name = self._follow(own, receiver, trail), own
                # An ancestor may know the class of a field that this one fills with something unknown.
                if member != own or own not in self._home(own).values:
                    break
        if member.endswith("()"):
            unwrapped = (self._unwrapped(option, trail) for option in options_of(member))
            return self._one_of(unwrapped) or self._opaque(name, owner)
        return self._opaque(name, owner) if member == name else member

    def _unwrapped(self, value: str, trail: Trail) -> str:
        """What reading an attribute gives that holds this: a descriptor hands out something else."""
        classes = self._ancestry(class_of(value), trail) if value.endswith("()") else []
        getter, known = self._rules.getter_method, self._rules.getter_classes
        if not any(name in known or self.defines(f"{name}.{getter}") for name in classes):
            return value
        result = self._value(f"{value}.{getter}()", trail)
        return "" if result == value else result

    def _opaque(self, name: str, owner: str) -> str:
        """A member that stands for itself. On an instance, a capital does not make it a class: `df.T`."""
        is_guess = owner.endswith("()") and not self._is_declared_class(name) and self.is_class(name)
        return "" if is_guess else name

    def _follow(self, name: str, receiver: str, trail: Trail) -> str:
        """What a name is bound to, as far as that is known; otherwise the name itself."""
        home = self._home(name)
        if name in home.functions or name in home.classes:
            return name
        values = {origin: self._declared(origin, receiver, trail) for origin in home.values.get(name, ())}
        # `choice = _instance.choice` makes a function of its own, not another name for a method.
        known = (value for origin, value in values.items() if "()" not in origin or self._has_members(value))
        return self._one_of(known) or name

    def _result(self, callee_reference: str, trail: Trail) -> str:
        """What a call returns."""
        path, _, word = callee_reference.rpartition(".")
        is_member = bool(path) and not callee_reference.endswith("()")
        owner = self._owner(callee_reference, trail) if is_member else ""
        if owner.startswith(EITHER):
            return self._one_of(self._value(f"{option}.{word}()", trail) for option in options_of(owner))
        if owner.endswith("()") and word + "()" in self._rules.containers.get(class_of(owner), ()):
            return self._contained(owner, word + "()", trail)
        if word == self._rules.index_method and owner and "()" not in owner and self.is_class(owner):
            return owner if self._is_declared_class(owner) else ""  # a generic class, given its arguments
        callee = self._value(callee_reference, trail)
        if callee.startswith(EITHER):
            return self._one_of(self._value(option + "()", trail) for option in options_of(callee))
        if not callee or callee.endswith("()"):
            return self._value(extend(callee, f".{self._rules.call_method}()"), trail)
        if self.is_class(callee):
            return callee + "()"
        spellings = (
            callee_reference,
            f"{self._listed(class_of(owner), trail)}.{word}",
            self._listed(callee, trail),
        )
        known = next(filter(None, (self._library.get(name + "()") for name in spellings)), "")
        usual = RECEIVER if word in self._rules.fluent_methods else ""
        receiver = owner if owner.endswith("()") else extend(owner, "()")
        return self._declared(known or self._home(callee).functions.get(callee, usual), receiver, trail)

    def _declared(self, reference: str, receiver: str, trail: Trail) -> str:
        if RECEIVER not in reference:
            return self._value(reference, trail)
        if reference == RECEIVER or not receiver:
            return receiver
        return self._value(reference.replace(RECEIVER, class_of(receiver) + "()"), trail)

    def _ancestry(self, name: str, trail: Trail) -> list[str]:
        """A class and its ancestors, each after all of its subclasses."""
        return trail.recall(self._ancestries, name, self._linearise, [name])

    def _linearise(self, name: str, trail: Trail) -> list[str]:
        order = []
        for reference in self._home(name).classes.get(name, ()):
            base = self._value(reference, trail)
            if (
                base != name
                and base not in self._rules.empty_bases
                and "()" not in base
                and self.is_class(base)
            ):
                order += self._ancestry(base, trail)
        return [name, *(each for each in list(dict.fromkeys(reversed(order)))[::-1] if each != name)]


@cache
def _libraries(conventions: Conventions) -> set[str]:
    return set(map(root, conventions.library_types()))

"""Resolve references across modules: re-exports, return types, attributes and inheritance.

A value is the name under which something is defined, followed by `()` for an instance of it, or "" if
unknown. Only what a query touches is resolved, and remembered, so a changed file costs the others nothing.
"""

from collections.abc import Callable, Set
from dataclasses import dataclass

from idiomary.sast.conventions import Conventions
from idiomary.sast.graph import Outline
from idiomary.sast.references import RECEIVER, SUPER, last_word, root

_MAX_DEPTH = 120
_EMPTY = Outline()


@dataclass(frozen=True)
class Rules:
    """The parts of a language's object model that resolution needs."""

    empty_bases: Set[str]  # classes that add no member worth knowing
    fallback_method: str  # a class that defines it may have any member
    getter_method: str  # an object that defines it hands out something else when it is read as a member
    getter_classes: Set[str]  # library classes that do so
    fluent_methods: Set[str]  # these return their receiver, unless they are known not to
    tuple_instance: str  # what several results are, taken together


class _Cycle(Exception):
    """Definitions that lead back to themselves. Nothing on the way is remembered, so order cannot matter."""


class Resolver:
    def __init__(
        self,
        outline: Callable[[str], Outline | None],
        script: Callable[[str], str],
        conventions: Conventions,
        rules: Rules,
    ) -> None:
        """`script` gives the full name of a module that its neighbours import by its bare name, or ""."""
        self._outline = outline
        self._script = script
        self._conventions, self._rules = conventions, rules
        self._library = conventions.library_types()
        self._libraries = set(map(root, self._library))
        self._values: dict[str, str] = {}
        self._ancestries: dict[str, list[str]] = {}
        self._apis: dict[str, tuple[str, ...]] = {}
        self._public: dict[str, str] = {}
        self._classes: dict[str, bool] = {}
        self._homes: dict[str, tuple[str, Outline]] = {}

    @property
    def remembered(self) -> int:
        return len(self._values) + len(self._apis) + len(self._classes) + len(self._homes)

    def apis(self, reference: str) -> tuple[str, ...]:
        """What calling this is a use of: a function, or a method of each class up to its definer."""
        if reference not in self._apis:
            try:
                self._apis[reference] = self._find_apis(reference)
            except _Cycle:
                self._apis[reference] = () if "()" in reference else (reference,)
        return self._apis[reference]

    def value(self, reference: str) -> str:
        try:
            return self._value(reference, 0)
        except _Cycle:
            return "" if "()" in reference else reference

    def is_class(self, name: str) -> bool:
        if name not in self._classes:
            self._classes[name] = self._is_declared_class(name) or self._looks_like_class(name)
        return self._classes[name]

    def _looks_like_class(self, name: str) -> bool:
        undefined = name not in self._home(name).functions and not self._outline(name)
        is_spelled_so = self._conventions.is_class_name(last_word(name).lstrip("_"))
        return undefined and "." in name and is_spelled_so and name + "()" not in self._library

    def public(self, name: str) -> str:
        """The shortest name under which its own package exports something."""
        try:
            return self._shortest(name, 0)
        except _Cycle:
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

    def _find_apis(self, reference: str) -> tuple[str, ...]:
        path, _, word = reference.rpartition(".")
        is_super = path.endswith(SUPER)
        owner = self.value(path.removesuffix(SUPER))
        if owner.endswith("()") or (owner and self.is_class(owner)):
            classes = self._ancestry(owner.removesuffix("()"), 0)[is_super:]
            for count, candidate in enumerate(classes, 1):
                if self.defines(f"{candidate}.{word}"):
                    classes = list(filter(self._is_indexed, classes[:count])) or [candidate]
                    break
            else:
                if not is_super and self._is_misinferred(path, classes, word):
                    return ()
            return tuple(f"{name}.{word}" for name in classes)
        if not owner or "()" in path:
            return ()
        callee = self.value(reference)
        return (f"{owner}.{word}" if callee.endswith("()") else callee,)

    def _is_misinferred(self, path: str, classes: list[str], word: str) -> bool:
        """Whether a class was only inferred, as from one of several overloads, and surely lacks a method."""
        if self.value(path.removesuffix("()")) == classes[0] or not all(map(self._is_indexed, classes)):
            return False
        if any(self.defines(f"{name}.{self._rules.fallback_method}") for name in classes):
            return False
        bases = {self.value(base) for name in classes for base in self._home(name).classes[name]}
        is_listed = f"{self._listed(classes[0], 0)}.{word}()" in self._library
        return bases <= {*classes, *self._rules.empty_bases} and not is_listed

    def _value(self, reference: str, depth: int) -> str:
        if reference not in self._values:
            if depth > _MAX_DEPTH:
                raise _Cycle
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
        # A submodule goes before a function of the same name that its package exports.
        owner = path if self._outline(path) and self.defines(reference) else self._value(path, depth)
        if owner.endswith("()") or (owner and self.is_class(owner)):
            return self._class_member(owner, word, depth)
        return self._module_member(owner, word, depth) if owner and "()" not in path else ""

    def _module_member(self, module: str, word: str, depth: int) -> str:
        name = f"{module}.{word}"
        if not self._outline(module):
            in_script = f"{(script := self._script(module))}.{word}"
            home = self._home(in_script) if script else _EMPTY
            return in_script if in_script in home.functions or in_script in home.classes else name
        if not self.defines(name) and not self._outline(name):
            name = self._starred(module, word)
        return self._follow(name, "", depth)

    def _starred(self, module: str, word: str) -> str:
        """Where a name comes from that a module does not define itself."""
        opaque = []
        for source, outline in self._star_sources(module, word):
            name = f"{source}.{word}"
            if _holds(outline, name) if outline else name + "()" in self._library:
                return name
            if not outline:
                opaque.append(name)
        own = f"{module}.{word}"
        return opaque[0] if len(opaque) == 1 and own + "()" not in self._library else own

    def _star_sources(self, module: str, word: str) -> list[tuple[str, Outline | None]]:
        """A module and all whose `*` may bring it the word, the last import first."""
        pending, seen, sources = [module], {module}, []
        while pending:
            source = pending.pop()
            if (outline := self._outline(source)) and source != module and not outline.offers(word):
                continue
            sources.append((source, outline))
            if outline:
                pending += [star for star in outline.stars if star not in seen]
                seen.update(outline.stars)
        return sources

    def _class_member(self, owner: str, word: str, depth: int) -> str:
        class_name = owner.removesuffix("()")
        for candidate in self._ancestry(class_name, depth):
            name = f"{candidate}.{word}"
            if known := self._library.get(f"{self._listed(candidate, depth)}.{word}"):
                return self._declared(known, class_name, depth)
            if self.defines(name) or name + "()" in self._library:
                member = self._follow(name, class_name, depth)
                break
        else:
            member = name = f"{class_name}.{word}"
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
            if depth > _MAX_DEPTH:
                raise _Cycle
            order = [name]
            for reference in self._home(name).classes.get(name, ()):
                base = self._value(reference, depth + 1)
                if base != name and base not in self._rules.empty_bases and self.is_class(base):
                    order += self._ancestry(base, depth + 1)
            self._ancestries[name] = list(dict.fromkeys(reversed(order)))[::-1]
        return self._ancestries[name]

    def _enclosing(self, path: str) -> tuple[str, Outline]:
        """The longest indexed module with which a dotted name begins."""
        if path not in self._homes:
            module = path
            while module and not self._outline(module):
                module = module.rpartition(".")[0]
            self._homes[path] = module, self._outline(module) or _EMPTY
        return self._homes[path]

    def _home(self, name: str) -> Outline:
        return self._enclosing(name.rpartition(".")[0])[1]

    def _is_indexed(self, class_name: str) -> bool:
        return class_name in self._home(class_name).classes

    def _is_declared_class(self, name: str) -> bool:
        return self._is_indexed(name) or self._library.get(name + "()") == name + "()"

    def defines(self, name: str) -> bool:
        return _holds(self._home(name), name)


def _holds(outline: Outline, name: str) -> bool:
    return name in outline.functions or name in outline.classes or name in outline.values

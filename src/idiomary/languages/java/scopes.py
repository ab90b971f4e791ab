"""Java's scoping rules. Types, methods and variables each have names of their own.

What a class inherits is known only when a query is answered. So a name that the file does not declare becomes
a reference to the first of its possible scopes that has it.
"""

from collections.abc import Set
from typing import Self

from idiomary.languages.braces.walker import BlockScope
from idiomary.languages.java.conventions import CONVENTIONS, is_class_name
from idiomary.languages.java.imports import Imports
from idiomary.languages.java.resolution import OBJECT, OBJECT_METHODS
from idiomary.sast.scopes import Binding
from idiomary.sast.typed.notation import first_of, substitute

_MAX_CLASSES = 8  # a reference may list them all


class Scope(BlockScope):
    conventions = CONVENTIONS

    def __init__(
        self,
        name: str,
        parent: Self | None,
        span: tuple[int, int],
        *,
        is_class: bool = False,
        imports: Imports | None = None,
    ) -> None:
        super().__init__(name, parent, span, is_class=is_class)
        self.imports: Imports = parent.imports if parent else imports  # type: ignore[assignment]
        self.instance = "this" if parent else ""
        self.is_private: bool = bool(parent and parent.is_private)
        outer_classes = parent.classes[:_MAX_CLASSES] if parent else []
        self.classes: list[Self] = [self, *outer_classes] if is_class else outer_classes  # innermost first
        self.types: dict[str, str] = {}  # the classes and the type variables that it declares
        self.variables: dict[str, str] = {}  # its own type variables, with their bounds
        self.bounds: dict[str, str] = parent.bounds if parent else {}  # of all those in reach
        # Of a class:
        self.bases: list[str] = []
        self.superclass = OBJECT
        self.methods: dict[str, bool] = {}  # whether all of that name are static
        self.is_interface = False
        self.annotations: Set[str] = frozenset()  # their last names
        self.abstract: list[str] = []  # the types of its methods that have no body
        self.anonymous_classes = 0

    def erased(self, type_: str) -> str:
        """A type as code in a body sees it: each variable stands for its bound."""
        return substitute(type_, self.bounds) if self.bounds else type_

    def declared(self, type_: str) -> str:
        """A type as the outline holds it: only the variables of this unit and its class are left."""
        if not self.bounds:
            return type_
        own = self.variables.keys() | (self.classes[0].variables if self.classes else ())
        return substitute(type_, {name: bound for name, bound in self.bounds.items() if name not in own})

    def full_name(self, variable: str) -> str:
        return super().full_name(variable) if self.is_class else ""

    def type_named(self, word: str) -> str:
        """The class or the type variable that a word means."""
        if found := self._known_type(word):
            return found
        if "." in word:  # `parsing` has made one word of a record's name
            head, _, rest = word.partition(".")
            return word if head.islower() else f"{self.type_named(head)}.{rest}"
        imports = self.imports
        packages, classes = imports.unlisted(imports.packages), imports.unlisted(imports.classes)
        if len(packages + classes) == 1:
            (owner,) = packages + classes
            imports.note(f"{owner}.{word}", f"static {owner}.*" if classes else f"{owner}.*")
        heirs = [each.name for each in self.classes if each.bases]
        return f"{first_of([*heirs, imports.package, *packages, *classes])}.{word}"

    def _known_type(self, word: str) -> str:
        scope: Scope | None = self
        while scope:
            if word in scope.types:
                return scope.types[word]
            scope = scope.parent
        return self.imports.find_type(word)

    def method_named(self, word: str) -> tuple[str, bool]:
        """The method that a bare call means, and whether it is surely static."""
        heirs: list[Scope] = []
        for each in self.classes:
            if word in each.methods or word in OBJECT_METHODS:
                if each.methods.get(word) and not heirs:
                    return f"{each.name}.{word}", True
                scopes = [heir.name + "()" for heir in heirs] + [each.name + "()"]
                return f"{first_of(scopes)}.{word}", False
            if each.bases and word not in each.bindings:  # a field of that name would be taken for it
                heirs.append(each)
        if word in self.module.methods:  # a compact source file has methods outside any class
            return f"{self.module.name}.{word}", True
        return self._imported_or_inherited(word, is_called=True)

    def declares(self, name: str) -> bool:
        """Whether a variable of this name is in scope, other than by inheritance."""
        scope: Scope | None = self
        while scope and name not in scope.bindings:
            scope = scope.parent
        return scope is not None

    def unbound(self, name: str) -> Binding:
        if name not in self.imports.members and (known := self._known_type(name)):
            return Binding(known, static=True)
        # `JSON` is a class only if nothing could supply a constant.
        may_be_constant = name.isupper() and (
            self.imports.classes or any(each.bases for each in self.classes)
        )
        if is_class_name(name) and not may_be_constant and name not in self.imports.members:
            return Binding(self.type_named(name), static=True)
        reference, is_static = self._imported_or_inherited(name, is_called=False)
        return Binding(reference, static=True) if is_static else Binding(reference, name=reference)

    def _imported_or_inherited(self, word: str, *, is_called: bool) -> tuple[str, bool]:
        if owners := self.imports.find_member(word, is_called=is_called):
            return f"{first_of(owners)}.{word}", True
        heirs = [each.name + "()" for each in self.classes if each.bases]
        imported = self.imports.unlisted(self.imports.classes)
        if len(imported) == 1 and not heirs:
            self.imports.note(f"{imported[0]}.{word}", f"static {imported[0]}.{word}")
        # With nowhere else to come from, it is the class's own, and an annotation processor makes it.
        scopes = heirs + imported or [each.name + "()" for each in self.classes[-1:]] or [self.module.name]
        return f"{first_of(scopes)}.{word}", bool(imported) and not heirs

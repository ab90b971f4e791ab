"""Types and values have separate names. A type's is bound under `type_key`."""

from typing import Self

from idiomary.languages.braces.walker import BlockScope
from idiomary.languages.typescript.builtins import GLOBALS
from idiomary.languages.typescript.conventions import CONVENTIONS
from idiomary.sast.references import BUILTINS, RECEIVER
from idiomary.sast.scopes import Binding
from idiomary.sast.typed.notation import UNKNOWN, Variables, substitute

THIS = "this"


def type_key(name: str) -> str:
    return "type " + name


class Scope(BlockScope):
    conventions = CONVENTIONS

    def __init__(self, name: str, parent: Self | None, span: tuple[int, int], *, is_class: bool = False):
        super().__init__(name, parent, span, is_class=is_class)
        self.variables: Variables = parent.variables if parent else {}  # type variables, with their bounds
        self.has_bases = False
        self.block_count = 0  # how many have begun

    def unbound(self, name: str) -> Binding:
        """A global that no table lists, such as `describe`, is a variable that goes by its bare name."""
        if name in (THIS, "arguments"):
            return Binding()
        name = name.removeprefix(type_key(""))
        if name in GLOBALS:
            return Binding(BUILTINS + name, static=True)
        return Binding("react", static=True) if name == "React" else Binding(name, name=name)

    def qualified(self, word: str) -> str:
        """The full name of what is defined here. Two blocks may each define a class of one name."""
        return f"{self.name}.${self.block_count}.{word}" if self.blocks else f"{self.name}.{word}"

    @property
    def is_shared(self) -> bool:
        """Whether other modules can reach what is declared here."""
        return not (self.is_local or self.blocks)

    def define(self, word: str, *, is_value: bool = True, is_type: bool = False) -> str:
        """Bind the name of a function or a type, and return its full name."""
        binding = Binding(self.qualified(word), static=True)
        if is_value:
            self.bind(word, binding)
        if is_type:
            self.bind(type_key(word), binding)
        return binding.origin

    def set_this(self, reference: str) -> None:
        self.instance = THIS if reference else ""
        self.bind(THIS, Binding(reference))

    def erased(self, type_: str) -> str:
        """A type as a body sees it, where a type variable stands for its bound."""
        if "<$" in type_:
            type_ = substitute(type_, self.variables)
        if RECEIVER in type_:
            type_ = type_.replace(RECEIVER, self.find(THIS).origin or UNKNOWN)
        return "" if type_ == UNKNOWN else type_

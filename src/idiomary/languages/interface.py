"""What a language supplies. Everything outside `languages` knows a language only through this."""

from collections.abc import Callable, Iterator, Mapping, Set
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from idiomary.sast.conventions import Conventions
from idiomary.sast.excerpts import Excerpt, Home
from idiomary.sast.graph import Analysis, Graph, Import, Outline, Use
from idiomary.sast.resolution import Resolver
from idiomary.sources import FileRules


class Comment(NamedTuple):
    text: str
    start: int  # of the code that it is about
    end: int


class Header(NamedTuple):
    """The line that opens a function or a class, after any decorators."""

    name: str
    is_class: bool
    start: int
    name_start: int
    owner: str = ""  # the class of a method that is defined outside it, as in Go


class Analyser(Protocol):
    def __call__(self, text: str, module: str, path: str = "", targets: Mapping[str, str] = ...) -> Analysis:
        """`targets` is what `Project.import_targets` gave for the file."""


class Documentation(Protocol):
    """What source code says about itself. Offsets are those of a `Definition`."""

    def docstring_of(self, source: bytes, start: int) -> str:
        """The documentation of the definition that starts here, inside it or before it."""

    def variable_docstring(self, source: bytes, start: int) -> str:
        """The same, for the statement that declares a variable or a field."""

    def module_docstring(self, source: bytes) -> str:
        """The same, for a whole file."""

    def header(self, source: bytes, start: int) -> Header:
        """Of the definition whose decorators, if it has any, start here."""

    def summary(self, text: str) -> str:
        """A docstring's first sentence, on one line and without markup."""

    def parameters(self, header: str) -> list[str]:
        """The names of a function's parameters."""

    def parameter_descriptions(self, text: str) -> dict[str, str]:
        """What a docstring says of each parameter, and under `return` of the result."""

    def signature(self, source: bytes, start: int) -> str:
        """The parameters and the result of the function that starts here, as a caller sees them."""

    def comments(self, source: bytes) -> Iterator[Comment]:
        """The comments that are prose."""


class Snippets(Protocol):
    """How a few pasted lines become a file."""

    def unbound_names(self, code: str) -> dict[str, list[Use]]:
        """The names that the code never binds, each with the calls that start from it."""

    def with_imports(self, code: str, meanings: dict[str, str]) -> str:
        """The code after one more line, which gives those names their meanings."""


@dataclass(eq=False)
class Language:
    name: str  # as the index stores it and users type it
    title: str  # as messages spell it
    version: int  # of its analysis; raising it makes every index analyse its files again
    files: FileRules  # which files are its own, how they are decoded, and what their modules are called
    conventions: Conventions
    # From the outline of each module, and the arguments of `Definitions` that follow it.
    resolver: Callable[[Callable[[str], Outline | None], Callable[[str], str], Conventions], Resolver]
    analyse: Analyser
    # From a file's graph, a complete set of statements and the nodes to mark.
    cut: Callable[[Graph, Set[int], Set[int], list[Import], Home | None], Excerpt | None]
    documentation: Documentation
    snippets: Snippets

"""The graph of one file, and what is known about its names.

A *unit* is a function or a class, with its header, or a module's own code. Units lie in source order, so each
is followed by those inside it, and each is a tree in preorder. A node has a kind, a label with `#` holes, and
the slot in which it hangs from its parent. Labels are normalised so that equal usage looks equal: names are
resolved, locals share one label, and long literals keep only their kind.

Data flow is a ring that passes through a variable's binding and each read of it. It leaves the unit where the
variable does: from a module into its functions, and through `self.x` into other methods. A ring of two joins
a unit's root to the statement that defines it.

Links are distances, not positions, so graphs can be cut and joined without renumbering.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from idiomary.sast import kinds, slots
from idiomary.sast.references import split

Array = NDArray[Any]


# One record, not a column for each field: matching reads all fields of a few nodes at scattered places.
NODE = np.dtype(
    [
        ("label", "<u4"),
        ("parent", "<i4"),  # how far back the parent lies; 0 at a unit's root
        ("sibling", "<i4"),  # how far ahead the next sibling lies; 0 at the last
        ("flow", "<i4"),  # where the same variable occurs next, wrapping round; 0 if nowhere
        ("kind", "u1"),
        ("slot", "u1"),
        # Without white space or a body, up to 255, so that examples can be judged without the source.
        ("length", "u1"),
    ]
)


class UseKind(IntEnum):
    CALL = 0
    DECORATOR = 1  # one with parentheses is a call
    SUBCLASS = 2
    OVERRIDE = 3
    REFERENCE = 4  # passed on, read, subscripted, caught or named in an annotation


class Use(NamedTuple):
    """A place where something that has a name is used. Imports and definitions are not uses."""

    node: int
    word: str  # the last component of that name
    reference: str  # how it was reached, as in `pandas.read_csv().groupby`; "" if unknown
    receiver: str  # the name of the variable that it is a member of, if any
    kind: int


class Import(NamedTuple):
    """A statement that makes `name` mean `target`, as it does between two offsets of the file."""

    name: str
    target: str
    statement: str
    start: int
    end: int


class Definition(NamedTuple):
    """A function or a class, and where its parts lie in the source."""

    name: str  # qualified
    is_class: bool
    is_local: bool  # inside a function, so nothing can import it
    start: int  # of `def` or `class`
    body: int  # where its first statement, which may be a docstring, starts
    end: int
    decorators: set[str]  # their last names
    is_private: bool = False  # a modifier hides it, and not its spelling


@dataclass
class Outline:
    """What a module offers to others. Keys are qualified names; values are references."""

    functions: dict[str, str] = field(default_factory=dict)  # what each returns
    classes: dict[str, Sequence[str]] = field(default_factory=dict)  # their bases
    values: dict[str, Sequence[str]] = field(default_factory=dict)  # what each may be bound to
    stars: list[str] = field(default_factory=list)  # modules imported with `*`
    exports: list[str] | None = None  # its `__all__`, if that is known
    # Only where types are declared, as `typed.notation` writes them. `functions` then holds signatures.
    types: dict[str, str] = field(default_factory=dict)  # the declarations of classes and aliases

    def offers(self, word: str) -> bool:
        """Whether `import *` brings a name that the module has."""
        return self.exports is None or word in self.exports

    @classmethod
    def joined(cls, outlines: list["Outline"]) -> "Outline":
        """One outline for modules of one name, in any order. Where they differ, nothing is known.

        Declared types are added up instead, since a package or an interface may be spread over many files.
        """
        if len(outlines) == 1:
            return outlines[0]
        whole = cls(stars=sorted({star for outline in outlines for star in outline.stars}))
        for outline in outlines:
            for name, result in outline.functions.items():
                if (known := whole.functions.setdefault(name, result)) != result:
                    whole.functions[name] = _all_of(known, result) if _is_declared(known, result) else ""
            for name, declared in outline.types.items():
                if (known := whole.types.setdefault(name, declared)) != declared:
                    whole.types[name] = _all_of(known, declared)
            for name, bases in outline.classes.items():
                whole.classes[name] = bases if whole.classes.get(name, bases) == bases else []
            for name, origins in outline.values.items():
                whole.values[name] = sorted({*whole.values.get(name, ()), *origins})
        return whole


def _is_declared(*results: str) -> bool:
    return all(result.startswith(("<fn>", "<static>")) for result in results)


def _all_of(*declarations: str) -> str:
    return "|".join(sorted({each for declared in declarations for each in split(declared, "|")}))


@dataclass
class Graph:
    """Nodes together with the text that they came from."""

    source: bytes  # UTF-8
    nodes: Array
    ranges: Array  # each node's start and end in `source`

    def __post_init__(self) -> None:
        # Views of single fields, which are ten times quicker to index than records are.
        self._kinds, self._slots = self.nodes["kind"], self.nodes["slot"]
        self._parents, self._siblings = self.nodes["parent"], self.nodes["sibling"]

    def kind(self, node: int) -> int:
        return int(self._kinds.item(node))

    def slot(self, node: int) -> int:
        return int(self._slots.item(node))

    def label(self, node: int) -> int:
        return int(self.nodes["label"].item(node))

    def parent(self, node: int) -> int:
        return node - int(self._parents.item(node))

    def twin(self, node: int) -> int:
        """From the statement that defines a function or class to the root of its unit, or back."""
        return node + int(self.nodes["flow"].item(node))

    def in_body(self, statement: int) -> int:
        """The node by which a statement hangs from its parent: for a unit, the one that defines it."""
        return self.twin(statement) if self.kind(statement) == kinds.UNIT else statement

    def next_sibling(self, node: int) -> int | None:
        return node + step if (step := self._siblings.item(node)) else None

    def first_child(self, node: int) -> int | None:
        return node + 1 if node + 1 < len(self.nodes) and self._parents.item(node + 1) == 1 else None

    def children(self, node: int, *, in_header: bool = False) -> list[int]:
        """The children in source order; `in_header` stops before a body."""
        found, child = [], self.first_child(node)
        while child is not None and not (in_header and self.slot(child) <= slots.CLAUSE):
            found.append(child)
            child = self.next_sibling(child)
        return sorted(found, key=self.span)

    def span(self, node: int) -> tuple[int, int]:
        return self.ranges.item(node, 0), self.ranges.item(node, 1)

    def text(self, node: int) -> str:
        start, end = self.span(node)
        return self.source[start:end].decode()


@dataclass(frozen=True)
class Analysis:
    """Everything that one parse of a file yields."""

    graph: Graph
    labels: dict[str, int]
    calls: list[Use]
    other_uses: list[Use]
    imports: list[Import]
    definitions: list[Definition]
    aliases: set[tuple[str, str]]  # each imported or aliased name, and what it stands for
    outline: Outline
    functions: int
    outdated: bool  # written in a version of the language that no one should copy
    error_line: int  # the first line that could not be parsed, or 0


def link_nodes(kinds: Array, slots: Array, labels: Array, parents: Array, variables: Array) -> Array:
    """Pack nodes given in preorder. `variables` is equal within one data-flow ring, and -1 outside any."""
    nodes = np.zeros(len(kinds), NODE)
    nodes["kind"], nodes["slot"], nodes["label"] = kinds, slots, labels
    nodes["parent"] = np.where(parents < 0, 0, np.arange(len(nodes)) - parents)
    nodes["sibling"] = np.maximum(_rings(parents), 0)
    nodes["flow"] = _rings(variables)
    return nodes


def _rings(groups: Array) -> Array:
    """The distance from each member of a group to the next, and from the last to the first."""
    distances = np.zeros(len(groups), np.int32)
    (members,) = (groups >= 0).nonzero()
    # This runs twice a file, so it does without NumPy's helpers that are written in Python.
    keys = groups[members] << 32 | members
    keys.sort()  # quicker than a stable argsort
    members, owners = keys & 0xFFFFFFFF, keys >> 32
    distances[members[:-1]] = members[1:] - members[:-1]
    is_edge = np.ones(len(members) + 1, bool)
    is_edge[1:-1] = owners[1:] != owners[:-1]
    firsts, lasts = members[is_edge[:-1]], members[is_edge[1:]]
    distances[lasts] = firsts - lasts
    return distances

"""Where in the code an answer points. `answers` offers these with the rest."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Place:
    repository: str
    path: str
    line: int  # from 1; in a notebook, within the cell
    cell: int = 0  # from 1, in a notebook
    url: str = ""  # pinned to the commit, where the repository has a web host
    language: str = field(default="", compare=False)  # which the path already decides


@dataclass(frozen=True, kw_only=True)
class Use(Place):
    """A place as `uses` lists it. Its message is `Place`, with the optional fields set."""

    kind: str  # "call", "decorator", "subclass", "override" or "reference"
    text: str  # the line on which the name stands, without its indentation
    function: str  # the function or class round it, as in `Class.method`; empty in a module's own code
    name_line: int  # in a chain that spans lines, this is later than `line`
    name_column: int  # from 1, in characters
    possible: bool  # the name fits, but the receiver's class is unknown

    def __eq__(self, other: object) -> bool:
        """It also equals its plain place, so that an idiom's sources are found among its uses."""
        if not isinstance(other, Place):
            return False
        return (vars(other) | {"language": self.language}).items() <= vars(self).items()

    __hash__ = Place.__hash__


@dataclass(frozen=True)
class FileProblem:
    path: str
    reason: str
    partly_read: bool

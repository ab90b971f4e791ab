"""How the command, the pages and the MCP tools write each language.

Importing `idiomary.languages` loads NumPy and the parsers, which would double the time that a client of a
server takes to start. So this repeats three of each language's values, and a test keeps them equal.
"""

from typing import NamedTuple


class Notation(NamedTuple):
    title: str
    comment: str
    lexer: str


NOTATIONS = {
    "python": Notation("Python", "#", "python"),
    "java": Notation("Java", "//", "java"),
    "typescript": Notation("TypeScript", "//", "typescript"),
    "go": Notation("Go", "//", "go"),
}


def notation_of(language: str) -> Notation:
    """A newer server may know more languages."""
    return NOTATIONS.get(language) or Notation(language, "#", "text")

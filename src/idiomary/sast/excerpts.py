"""An example, as it is cut from a file."""

from dataclasses import dataclass
from typing import NamedTuple

# While an example is printed, these stand round each word of its pattern. No UTF-8 source can hold them.
MARK, END_MARK = "\ud800", "\ud801"
MARKS = MARK + END_MARK


class TooLong(Exception):
    """What must be shown of a statement cannot be shortened, and is too long to read."""


class Home(NamedTuple):
    """The file that an example is cut from."""

    module: str
    path: str


@dataclass(frozen=True)
class Excerpt:
    code: str
    shared: list[tuple[int, int]]  # the character ranges of the pattern
    imports: list[str]
    shape: str  # equal for excerpts that differ only in their variables and strings


def unmarked(text: str) -> tuple[str, list[tuple[int, int]]]:
    """The text without its marks, and the ranges that they enclosed. Neighbouring words make one range."""
    for between in ("", " ", ", "):
        text = text.replace(END_MARK + between + MARK, between)
    code, *pieces = text.split(MARK)
    ranges = []
    for piece in pieces:
        words, _, rest = piece.partition(END_MARK)
        ranges.append((len(code), len(code) + len(words)))
        code += words + rest
    return code, ranges

"""An example, as it is cut from a file."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Excerpt:
    code: str
    shared: list[tuple[int, int]]  # the character ranges of the pattern
    imports: list[str]
    shape: str  # equal for excerpts that differ only in their variables and strings

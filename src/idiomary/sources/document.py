"""A decoded source file."""

from typing import NamedTuple


class Document(NamedTuple):
    text: str
    """Python source whose lines end in a line feed. It always encodes to UTF-8."""

    cells: tuple[tuple[int, int], ...] = ()
    """For each code cell kept: its number among all cells and its first line in `text`, both from 1."""

    note: str = ""
    """Why the file was only partly read, if it was."""

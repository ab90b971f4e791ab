"""A decoded source file."""

import re
from typing import NamedTuple

_NOT_TEXT = re.compile("[\0\ud800-\udfff]")


class Document(NamedTuple):
    text: str
    """Source code whose lines end in a line feed. It always encodes to UTF-8."""

    cells: tuple[tuple[int, int], ...] = ()
    """For each code cell kept: its number among all cells and its first line in `text`, both from 1."""

    note: str = ""
    """Why the file was only partly read, if it was."""


def as_text(code: str) -> str:
    """Make a string, such as a cell or a snippet, fit to be a document's text."""
    return _NOT_TEXT.sub("\ufffd", code).replace("\r\n", "\n").replace("\r", "\n")

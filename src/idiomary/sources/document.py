"""A decoded source file."""

import re
from typing import NamedTuple

from idiomary.errors import UnreadableFile

_NOT_TEXT = re.compile("[\0\ud800-\udfff]")
_REPLACEMENT = "\N{REPLACEMENT CHARACTER}"
# A string in source code may hold a null byte. Binary files and UTF-16 are full of them.
_MAX_NULL_SHARE = 0.01


class Document(NamedTuple):
    text: str
    """Source code whose lines end in a line feed. It always encodes to UTF-8."""

    cells: tuple[tuple[int, int], ...] = ()
    """For each code cell kept: its number among all cells and its first line in `text`, both from 1."""

    note: str = ""
    """Why the file was only partly read, if it was."""


def as_text(code: str) -> str:
    """Make a string, such as a cell or a snippet, fit to be a document's text."""
    return _NOT_TEXT.sub(_REPLACEMENT, code).replace("\r\n", "\n").replace("\r", "\n")


def decode_utf8(data: bytes) -> Document:
    """For a file that cannot declare its encoding.

    Other encodings' letters are nearly always in comments and strings, so such a file is still read.
    """
    if data.count(0) > 1 + _MAX_NULL_SHARE * len(data):
        raise UnreadableFile("holds null bytes: it is binary, or UTF-16; save it as UTF-8")
    text = data.decode("utf-8-sig", errors="replace")
    is_damaged = _REPLACEMENT in text and _REPLACEMENT.encode() not in data
    note = "some characters are not UTF-8, and were replaced; save it as UTF-8" if is_damaged else ""
    return Document(as_text(text) if "\0" in text or "\r" in text else text, note=note)

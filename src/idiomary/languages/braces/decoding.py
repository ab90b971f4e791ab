"""Turns a file's bytes into text, for languages whose files do not declare their encoding."""

from idiomary.errors import UnreadableFile
from idiomary.sources import Document, as_text

_REPLACEMENT = "\N{REPLACEMENT CHARACTER}"
# A string in source code may hold a null byte. Binary files and UTF-16 are full of them.
_MAX_NULL_SHARE = 0.01


def decode(data: bytes) -> Document:
    """Other encodings' letters are nearly always in comments and strings, so such a file is still read."""
    if data.count(0) > 1 + _MAX_NULL_SHARE * len(data):
        raise UnreadableFile("holds null bytes: it is binary, or UTF-16; save it as UTF-8")
    text = data.decode("utf-8-sig", errors="replace")
    is_damaged = _REPLACEMENT in text and _REPLACEMENT.encode() not in data
    note = "some characters are not UTF-8, and were replaced; save it as UTF-8" if is_damaged else ""
    return Document(as_text(text) if "\0" in text or "\r" in text else text, note=note)

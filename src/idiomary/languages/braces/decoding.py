"""Turns a file's bytes into text, for languages whose files do not declare their encoding."""

import codecs

from idiomary.errors import UnreadableFile
from idiomary.sources import Document, as_text

_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",  # It begins as the next one does.
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
# A string in source code may hold a null byte. Binary files and UTF-16 without a mark are full of them.
_MAX_NULL_SHARE = 0.01


def decode(data: bytes) -> Document:
    """Decode UTF-8, or what a byte order mark names, or else Windows-1252. Raise UnreadableFile if binary."""
    encoding = next((name for mark, name in _MARKS.items() if data.startswith(mark)), "utf-8-sig")
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        if encoding != "utf-8-sig":
            raise UnreadableFile(f"cannot be decoded ({error}); save it as UTF-8") from None
        text = data.removeprefix(codecs.BOM_UTF8).decode("cp1252", errors="replace")
    if "\0" in text and text.count("\0") > 1 + _MAX_NULL_SHARE * len(text):
        raise UnreadableFile("holds null bytes: it is binary, or UTF-16 with no byte order mark")
    return Document(as_text(text) if "\0" in text or "\r" in text else text)

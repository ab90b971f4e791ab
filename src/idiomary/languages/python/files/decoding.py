"""Turns a file's bytes into Python text."""

import codecs
from importlib.util import decode_source

from idiomary.errors import UnreadableFile
from idiomary.sources import Document

_WIDE_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
_BINARY = "holds null bytes: it is binary or UTF-16, not Python source"


def decode_module(data: bytes) -> Document:
    """Decode a file as the interpreter would, or raise UnreadableFile."""
    try:
        text = decode_source(data)
        text.encode()  # Codecs such as UTF-7 can yield lone surrogates.
    except (SyntaxError, ValueError, LookupError) as error:
        raise UnreadableFile(_explain(data, error)) from None
    if "\0" in text:
        raise UnreadableFile(_BINARY)
    return Document(text)


def _explain(data: bytes, error: Exception) -> str:
    if data.startswith(_WIDE_MARKS):
        return "is UTF-16 or UTF-32, which Python does not accept; save it as UTF-8"
    if b"\0" in data:
        return _BINARY
    return f"cannot be decoded ({error}); save it as UTF-8 or declare its encoding"

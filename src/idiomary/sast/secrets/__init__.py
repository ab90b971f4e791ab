"""Mask passwords, keys and tokens in source text, before anything is made from it.

One quick pass finds the places that are worth a look. `formats` knows a secret there by its own shape, and
`bindings` by the name that it is given. Only the text of strings and comments is replaced, and line breaks
are kept, so masked code parses as it did and keeps its line numbers.
"""

import re

from idiomary.sast.secrets import bindings, formats
from idiomary.sast.secrets.quoting import QUOTINGS, Source, Span
from idiomary.sast.secrets.scanning import Scanner
from idiomary.sast.secrets.values import MASK

_SCANNER = Scanner(bindings.STEMS, bindings.COMPARISON_STEMS, formats.STEMS)
_LINE_BREAK = re.compile(r"\\?\r?\n")


def mask(text: str, lexer: str = "python") -> str:
    """The text without its secrets. Masking it again changes nothing."""
    while (masked := _replace(text, find(text, lexer))) != text:
        text = masked
    return text


def find(text: str, lexer: str = "python") -> list[Span]:
    """Where the secrets are, in order. Spans may overlap."""
    source = Source(text, QUOTINGS[lexer])
    names, comparisons, shapes = _SCANNER.scan(text)
    return sorted(
        [
            *bindings.find(source, names),
            *bindings.find_compared(source, comparisons),
            *formats.find(source, shapes),
        ]
    )


def _replace(text: str, spans: list[Span]) -> str:
    pieces, done = [], 0
    for start, end in spans:
        if start >= done:
            pieces += [text[done:start], MASK]
        pieces += _LINE_BREAK.findall(text, max(start, done), end)
        done = max(done, end)
    return "".join([*pieces, text[done:]])

"""What the command, the pages and the MCP tools all say about examples. A client loads this without NumPy."""

import textwrap

from idiomary.engine.answers import Idiom

_MAX_MARKED = 160  # characters


def order_of(method: str) -> str:
    if method == "neural":
        return "The examples are in the order that the model's beam search ranks them."
    return "The first example is the commonest complete use. Each later one shows something new."


def marked_part(idiom: Idiom) -> str:
    """On one line, for plain text. An underscore stands for the code between two marks."""
    code, pieces = idiom.code, []
    for before, span in zip([None, *idiom.shared], idiom.shared, strict=False):
        gap = code[before.end : span.start] if before else ""
        pieces += [_gap(gap), code[span.start : span.end]]
    return textwrap.shorten("".join(pieces), _MAX_MARKED, placeholder=" ...", break_on_hyphens=False)


def _gap(text: str) -> str:
    if not text.strip():
        return text
    before, after = (" " if each.isspace() else "" for each in (text[0], text[-1]))
    return f"{before}_{after}"

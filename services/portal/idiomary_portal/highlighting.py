"""Source code as HTML. Every character of it is escaped here."""

from collections.abc import Iterator, Sequence
from functools import cache
from html import escape
from itertools import pairwise

from markupsafe import Markup
from pygments.lexers import get_lexer_by_name
from pygments.token import Comment, Keyword, Name, Number, Operator, String, Text

from idiomary.engine.answers import Span
from idiomary.engine.notation import notation_of
from idiomary.engine.wording import printable

# Pygments takes about a second for this much.
_MAX_COLOURED = 300_000
_CLASSES = {
    Comment: "c",
    Keyword: "k",
    Operator.Word: "k",
    String: "s",
    Number: "n",
    Name.Function: "f",
    Name.Class: "f",
    Name.Decorator: "f",
}
_lexer = cache(get_lexer_by_name)


def highlight(code: str, language: str, shared: Sequence[Span] = ()) -> Markup:
    """Colour the code, and put each shared span in a `mark`."""
    code = printable(code)
    bounds = [0, *(edge for span in shared for edge in (span.start, span.end)), len(code)]
    runs = list(_runs(code, language))
    pieces = [
        "".join(
            _coloured(code[max(a, start) : min(b, end)], name) for a, b, name in runs if a < end and b > start
        )
        for start, end in pairwise(bounds)
    ]
    return Markup("".join(f"<mark>{piece}</mark>" if n % 2 else piece for n, piece in enumerate(pieces)))


def highlight_lines(code: str, language: str) -> list[Markup]:
    """Each line is complete HTML, even inside a long string."""
    code = printable(code.replace("\f", " ")).removesuffix("\n")
    html = "".join(
        "\n".join(_coloured(line, name) for line in code[start:end].split("\n"))
        for start, end, name in _runs(code, language)
    )
    return list(map(Markup, html.split("\n")))


def _runs(code: str, language: str) -> Iterator[tuple[int, int, str]]:
    """Ranges that cover the code, each with its class."""
    lexer = _lexer(notation_of(language).lexer)
    tokens = lexer.get_tokens_unprocessed(code) if len(code) <= _MAX_COLOURED else [(0, Text, code)]
    start, current = 0, ""
    for offset, kind, _ in tokens:
        name = _CLASSES.get(kind) or _CLASSES.get(kind.parent or kind, "")
        if name != current:
            yield start, offset, current
            start, current = offset, name
    yield start, len(code), current


def _coloured(text: str, name: str) -> str:
    return f'<span class="{name}">{escape(text)}</span>' if name and text else escape(text)

"""Tell the text of strings and comments from code. Only this module knows how a language writes them."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property

Span = tuple[int, int]

_HOLE = r"\{(?:[^{}\n]|\{[^{}\n]{0,200}+\}){0,200}+\}"
_TEMPLATE_PREFIX = re.compile(r"(?<!\w)(?:r?[ft]|[ft]r)\Z", re.IGNORECASE)


def _body(quote: str, *, is_template: bool) -> re.Pattern[str]:
    mark = quote[0]
    line_break, lone_mark = (r"\n", "") if quote == mark else ("", f"|{mark}(?!{mark}{mark})")
    hole = rf"\{{\{{|{_HOLE}|" if is_template else ""
    return re.compile(rf"(?>[^{mark}\\{{{line_break}]++|{hole}\\\r\n|\\[^{{]|[\\{{]{lone_mark})*+")


_BODIES = {
    (quote, is_template): _body(quote, is_template=is_template)
    for quote in ('"', "'", '"""', "'''")
    for is_template in (False, True)
}
_REST_OF_LINE = re.compile(r"[^\r\n]*")
_COMMENTS = {"#": _REST_OF_LINE, "//": _REST_OF_LINE, "/*": re.compile(r"(?>[^*]++|\*(?!/))*+")}


class Quoting:
    """Python's way, from which the others differ."""

    quotes = "\"\"\"|'''|[\"']"
    comment = r"\#[^\n]{0,200}+"  # as it is passed over between tokens
    has_braces = False  # if so, an expression may go on over a line break that is in no brackets
    _openings = "#"
    _holes = re.compile(rf"\{{\{{|({_HOLE})")

    def string_at(self, text: str, start: int, quote: str, limit: int) -> tuple[int, bool]:
        """For a string whose opening quote is at `start`: where its text ends, and if it may have holes."""
        is_template = not self.has_braces and bool(_TEMPLATE_PREFIX.search(text, max(start - 2, 0), start))
        return _end(_BODIES[quote, is_template], text, start + len(quote), limit), is_template

    def split_template(self, text: str, start: int, end: int) -> Iterator[tuple[Span, bool]]:
        """The parts of a template, each with whether it is a hole."""
        for hole in self._holes.finditer(text, start, end):
            if hole[1]:
                yield (start, hole.start()), False
                yield hole.span(), True
                start = hole.end()
        yield (start, end), False

    @cached_property
    def _opening(self) -> re.Pattern[str]:
        return re.compile(f"(?P<quote>{self.quotes})|{self._openings}")

    def passages(self, text: str, position: int, limit: int) -> Iterator[Span]:
        while opening := self._opening.search(text, position, limit):
            position = opening.end()
            if opening[0] in _COMMENTS:
                end = _end(_COMMENTS[opening[0]], text, position, limit)
                yield position, end
                position = end + len("*/") * (opening[0] == "/*")
            elif opening["quote"]:
                end, is_template = self.string_at(text, opening.start(), opening[0], limit)
                yield from self._in_template(text, position, end) if is_template else [(position, end)]
                position = end + len(opening[0])

    def _in_template(self, text: str, start: int, end: int) -> Iterator[Span]:
        for part, is_hole in self.split_template(text, start, end):
            if not is_hole:
                yield part
            elif self.has_braces or text.find("#", *part) < 0:  # in a hole, this sign belongs to a format
                yield from self.passages(text, *part)


class _Java(Quoting):
    quotes = '"""|["\']'
    comment = r"//[^\n]{0,200}+|/\*[^*]{0,200}+\*/"
    has_braces = True
    _openings = r"//|/\*"


class _Go(_Java):
    quotes = "[\"'`]"
    _backquoted, _is_template = re.compile("[^`]*+"), False

    def string_at(self, text: str, start: int, quote: str, limit: int) -> tuple[int, bool]:
        if quote == "`":
            return _end(self._backquoted, text, start + 1, limit), self._is_template
        return super().string_at(text, start, quote, limit)


class _JavaScript(_Go):
    # A regular expression is passed over, since a quote in it opens nothing. It stands where a value may.
    _openings = (
        r"//|/\*|/(?:(?<=[(,=:\[!&|?]/)|(?<=[,=:&|?>]\s/)|(?<=\s\s/)|(?<=\t/)|(?<=return /))(?!>)"
        r"(?>[^\\/\[\n]|\\.|\[(?>[^\\\]\n]|\\.){0,400}+\]){1,400}+/(?=[a-z]{0,6}\s?[.,;)\]\n])"
    )
    _hole = r"\$\{(?>[^{}]|\{(?>[^{}]|\{[^{}]{0,400}+\}){0,400}+\}){0,2000}+\}"
    _holes = re.compile(rf"\\.|({_hole})")
    _backquoted, _is_template = re.compile(rf"(?>[^`\\$]++|\\[\s\S]|{_hole}|\$)*+"), True


# By the name of the language's lexer.
QUOTINGS = {"python": Quoting(), "java": _Java(), "go": _Go(), "typescript": _JavaScript()}


class Source:
    """A file's text. It is split as far as asked, since most files hold nothing that looks like a secret."""

    def __init__(self, text: str, quoting: Quoting) -> None:
        self.text, self.quoting = text, quoting
        self._passages: list[Span] = []
        self._later_passages = quoting.passages(text, 0, len(text))

    def passage(self, position: int) -> Span | None:
        """The comment, or the string's text between quotes and holes, in which a character stands."""
        while not self._passages or self._passages[-1][0] <= position:
            if not (passage := next(self._later_passages, None)):
                break
            self._passages.append(passage)
        index = bisect_right(self._passages, (position, len(self.text))) - 1
        return self._passages[index] if index >= 0 and position < self._passages[index][1] else None

    def is_text(self, start: int, end: int) -> bool:
        passage = self.passage(start)
        return passage is not None and end <= passage[1]


def _end(pattern: re.Pattern[str], text: str, start: int, limit: int) -> int:
    match = pattern.match(text, start, limit)
    return match.end() if match else start

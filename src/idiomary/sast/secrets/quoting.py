"""Tell the text of strings and comments from code. Only this module knows how a language writes them."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property

Span = tuple[int, int]

_HOLE = r"\{(?:[^{}\n]|\{[^{}\n]{0,200}+\}){0,200}+\}"
_HOLES = re.compile(rf"\{{\{{|({_HOLE})")
_OPENING = re.compile(r"#|\"\"\"|'''|\"|'")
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


class Source:
    """A file's text. It is split only when asked, since most files hold nothing that looks like a secret."""

    def __init__(self, text: str) -> None:
        self.text = text

    def passage(self, position: int) -> Span | None:
        """The comment, or the string's text between quotes and holes, in which a character stands."""
        index = bisect_right(self._passages, (position, len(self.text))) - 1
        return self._passages[index] if index >= 0 and position < self._passages[index][1] else None

    def is_text(self, start: int, end: int) -> bool:
        passage = self.passage(start)
        return passage is not None and end <= passage[1]

    @cached_property
    def _passages(self) -> list[Span]:
        return list(_passages(self.text, 0, len(self.text)))


def string_at(text: str, start: int, quote: str, limit: int) -> tuple[int, bool]:
    """For a string whose opening quote is at `start`: where its text ends, and whether it may have holes."""
    is_template = bool(_TEMPLATE_PREFIX.search(text, max(start - 2, 0), start))
    return _end(_BODIES[quote, is_template], text, start + len(quote), limit), is_template


def split_template(text: str, start: int, end: int) -> Iterator[tuple[Span, bool]]:
    """The parts of a template, each with whether it is a hole."""
    for hole in _HOLES.finditer(text, start, end):
        if hole[1]:
            yield (start, hole.start()), False
            yield hole.span(), True
            start = hole.end()
    yield (start, end), False


def _passages(text: str, position: int, limit: int) -> Iterator[Span]:
    while opening := _OPENING.search(text, position, limit):
        if opening[0] == "#":
            position = _end(_REST_OF_LINE, text, opening.end(), limit)
            yield opening.end(), position
            continue
        end, is_template = string_at(text, opening.start(), opening[0], limit)
        position = end + len(opening[0])
        if not is_template:
            yield opening.end(), end
            continue
        for part, is_hole in split_template(text, opening.end(), end):
            if not is_hole:
                yield part
            elif text.find("#", *part) < 0:  # in a hole, this sign belongs to a format
                yield from _passages(text, *part)


def _end(pattern: re.Pattern[str], text: str, start: int, limit: int) -> int:
    match = pattern.match(text, start, limit)
    return match.end() if match else start

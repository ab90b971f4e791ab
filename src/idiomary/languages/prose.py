"""Read the prose in source code, whatever its language: first sentences, and comments with their code."""

import re
from collections.abc import Iterator

from idiomary.languages.interface import Comment

_ABBREVIATIONS = "e.g i.e eg ie cf vs al w.r.t a.k.a incl resp Eq Fig St"
_NO_ABBREVIATION = "".join(rf"(?<!\b{re.escape(each)}\.)" for each in _ABBREVIATIONS.split())
_MAX_SUMMARY = 1000  # what runs on for longer is a table or a listing, not a sentence
_MAX_COMMENT = 400


def summary_end(section: str) -> re.Pattern[str]:
    """A summary ends with its sentence, or where the pattern `section` finds a new part."""
    return re.compile(rf"[.!?]{_NO_ABBREVIATION}(?=\s+[A-Z`])|。|{section}")


def first_sentence(text: str, ending: re.Pattern[str]) -> str:
    end = ending.search(text, 0, _MAX_SUMMARY)
    sentence = text[: end.start() + (end[0] in ".!?。")] if end else text
    return sentence if len(sentence) <= _MAX_SUMMARY else ""


class Comments:
    def __init__(self, mark: str, not_prose: str) -> None:
        """`not_prose` matches the beginning of a directive, or of code that is commented out."""
        self._comments = re.compile(rf"{mark} ([^\n]*(?>\n[ \t]*{mark}[^\n]*)*+)".encode())
        self._not_prose = re.compile(f"TODO|FIXME|Copyright|{not_prose}".encode())
        # The code that a comment is about ends at a blank line or another comment, and within three lines.
        self._following = re.compile(rf"(?:\n[ \t]*(?!{mark})\S[^\n]*){{0,3}}".encode())

    def of(self, source: bytes) -> Iterator[Comment]:
        """Comments in prose, each with the code beside it or below it."""
        for match in self._comments.finditer(source):
            start, end = match.span()
            if end - start > _MAX_COMMENT or self._not_prose.match(source, match.start(1), end + 1):
                continue
            line = source.rfind(b"\n", 0, start) + 1
            if source[line:start].strip():
                yield Comment(match[1].partition(b"\n")[0].decode(), line, start)
            elif following := self._following.match(source, end):
                yield Comment(match[1].decode(), *following.span())

"""Shorten string literals. A cut falls between words, and never inside an escape or a field."""

import re

from idiomary.sast.excerpts import END_MARK, MARK
from idiomary.sast.layout import Tokens, width

SHORTENED = 52  # the most that is kept of a long string
_OPENING = re.compile(r"([a-zA-Z]{0,2})(\"\"\"|'''|\"|')")
_PLAIN = r"\s+|\\N\{[^}]*\}|\\\w+|\\[^{}]|\w+|[^{}]"
_PIECE = re.compile(_PLAIN + "|.")
_PIECE_OR_FIELD = re.compile(_PLAIN + r"|\{\{|\}\}|\{(?:[^{}]|\{[^{}]*\})*\}")
_LINE_BREAK = re.compile(r"\s*(?:(?<!\\)\\)?\n\s*")
_WORDS_MEET = re.compile(r"\w\w|\\.|.\\")


def is_string(token: str) -> bool:
    return token[-1] in "'\"" and len(token) > 1


def opening_of(text: str) -> tuple[str, str]:
    """The prefix and the quotes with which a string begins, or nothing if it is no string."""
    return (match[1], match[2]) if (match := _OPENING.match(text)) else ("", "")


def merged(tokens: Tokens) -> Tokens:
    """Join adjacent strings that were split only to fit their lines."""
    found: Tokens = []
    for token in tokens:
        if is_string(token) and found[-1:] == [" "] and found[-2:-1] and is_string(last := found[-2]):
            prefix, quotes = opening = opening_of(token)
            rest = token[len(prefix) + 1 :]
            if opening == opening_of(last) and len(quotes) == 1 and not _WORDS_MEET.match(last[-2] + rest[0]):
                found[-2:] = [last[:-1] + rest]
                continue
        found.append(token)
    return found


def beginning(string: str, room: int, *, goes_on: bool = False) -> str:
    """The string on one line, cut to `room` apart from the fields that hold part of the pattern."""
    prefix, quotes = opening_of(string)
    body = string[len(prefix + quotes) : -len(quotes)]
    if not quotes or (width(body) <= room and "\n" not in body and not goes_on):
        return string
    body = _LINE_BREAK.sub(" ", body).strip()
    pieces = _PIECE_OR_FIELD if {"f", "t"} & set(prefix.lower()) else _PIECE
    shown, is_cut = "", False
    for match in pieces.finditer(body, 0, len(body) if MARK in body else 4 * room):
        piece = match[0]
        if END_MARK in piece:
            shown, is_cut = shown + (" ... " if is_cut else "") + piece, False
        elif is_cut or width(shown + piece) > room:
            is_cut = True
            if body.find(MARK, match.end()) < 0:
                break
        else:
            shown += piece
    shown = shown.rstrip().removesuffix("\\") if not shown.rstrip().endswith("\\\\") else shown.rstrip()
    if " " in shown[room // 2 :] and is_cut and MARK not in shown and "{" not in shown:
        shown = shown.rpartition(" ")[0]
    ellipsis = " ..." if shown and " " in body else "..."
    return f"{prefix}{quotes}{shown}{ellipsis}{quotes}"


def first_line(docstring: str, room: int) -> str:
    prefix, quotes = opening_of(docstring)
    first, _, rest = docstring[len(prefix + quotes) : -len(quotes)].lstrip("\\").strip().partition("\n")
    is_whole = not rest and not first.endswith(("\\", quotes[0]))
    return beginning(prefix + quotes + first + quotes, room, goes_on=not is_whole)

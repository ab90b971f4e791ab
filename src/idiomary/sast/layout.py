"""Lay a statement out in lines, whatever line breaks and comments the source had.

A statement is a list of tokens, in which each pair of brackets is one token that holds its items.
"""

from collections.abc import Iterator, Sequence, Set
from typing import Self

from idiomary.sast.excerpts import MARK, MARKS

WIDTH = 88
INDENT = "    "

Tokens = list[str]


class Brackets(str):
    """Reads as its text on one line."""

    opener: str
    items: list[Tokens]
    closer: str
    is_call: bool  # whether it holds arguments or parameters
    takes_comma: bool  # after its last item

    def __new__(cls, opener: str, items: list[Tokens], closer: str, is_call: bool, takes_comma: bool) -> Self:
        self = super().__new__(cls, opener + ", ".join(map("".join, items)) + closer)
        self.opener, self.items, self.closer = opener, items, closer
        self.is_call, self.takes_comma = is_call, takes_comma
        return self

    def holding(self, items: list[Tokens]) -> Self:
        return type(self)(self.opener, items, self.closer, self.is_call, self.takes_comma)


def width(tokens: Tokens | str) -> int:
    text = tokens if isinstance(tokens, str) else "".join(tokens)
    return len(text) - 2 * text.count(MARK)


def words(tokens: Tokens) -> Tokens:
    """The tokens without their marks."""
    return [token.strip(MARKS) for token in tokens]


def stripped(tokens: Tokens) -> Tokens:
    return tokens[tokens[:1] == [" "] : len(tokens) - (tokens[-1:] == [" "])]


def fits(tokens: Tokens | str, depth: int) -> bool:
    return depth * len(INDENT) + width(tokens) <= WIDTH


def wrap(tokens: Tokens, depth: int, operators: Sequence[Set[str]]) -> Iterator[str]:
    """Break a long line inside its widest brackets: at each comma, or before the loosest `operators`."""
    pairs = [token for token in tokens if isinstance(token, Brackets) and token.items]
    if fits(tokens, depth) or not pairs:
        yield INDENT * depth + "".join(tokens)
        return
    pair = max(reversed(pairs), key=len)
    at = next(index for index, token in enumerate(tokens) if token is pair)
    before, after = [*tokens[:at], pair.opener], [pair.closer, *tokens[at + 1 :]]
    while [len(item) for item in pair.items] == [1] and isinstance(inner := pair.items[0][0], Brackets):
        pair, before, after = inner, [*before, inner.opener], [inner.closer, *after]
    yield from wrap(before, depth, operators)
    inside = ", ".join(map("".join, pair.items))
    if fits(inside, depth + 1):
        yield INDENT * (depth + 1) + inside
    else:
        for item in pair.items:
            for piece in _pieces([*item, ","] if pair.takes_comma else item, depth + 1, operators):
                yield from wrap(piece, depth + 1, operators)
    yield from wrap(after, depth, operators)


def _pieces(item: Tokens, depth: int, operators: Sequence[Set[str]]) -> list[Tokens]:
    """Split a long item before its loosest operators or, if it has none, between the calls of a chain."""
    if fits(item, depth):
        return [item]
    plain = words(item)
    for level in operators:
        if starts := [at for at in range(1, len(item)) if plain[at] in level and plain[at - 1] == " "]:
            break
    else:
        starts = [at for at in range(1, len(item)) if plain[at] == "." and isinstance(item[at - 1], Brackets)]
        starts = starts if len(starts) > 1 else []
    pieces = [
        stripped(item[start:end]) for start, end in zip([0, *starts], [*starts, len(item)], strict=True)
    ]
    return [part for piece in pieces for part in _pieces(piece, depth, operators)] if starts else pieces

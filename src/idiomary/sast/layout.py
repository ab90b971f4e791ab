"""Lay tokens out as lines, whatever line breaks and comments the source had."""

from collections.abc import Iterator
from typing import NamedTuple

WIDTH = 88
INDENT = "    "
OPENERS, CLOSERS = ("(", "[", "{"), (")", "]", "}")


class Token(NamedTuple):
    text: str
    shared: bool = False
    inert: bool = False  # part of a string, where brackets and commas mean nothing

    def is_one_of(self, texts: tuple[str, ...]) -> bool:
        return self.text in texts and not self.inert


SPACE, BREAK, ELLIPSIS = Token(" "), Token("\n"), Token("...")


def one_line(line: list[Token]) -> list[Token]:
    """Drop line breaks, and the trailing commas that went with them."""
    joined: list[Token] = []
    for index, token in enumerate(line):
        if token.is_one_of((" ", "\n")):
            following = line[index + 1] if index + 1 < len(line) else Token(")")
            hugs = following.is_one_of(CLOSERS) or (token == BREAK and following.is_one_of((".", ",")))
            if joined and not hugs and not joined[-1].is_one_of((*OPENERS, " ")):
                joined.append(SPACE)
        else:
            joined.append(token)
    return joined


def width(line: list[Token]) -> int:
    return sum(len(token.text) for token in line)


def wrap(line: list[Token], depth: int) -> Iterator[tuple[int, list[Token]]]:
    """Break a long line inside its widest brackets, and there at each comma if that is still too long."""
    pairs = [(start, end) for start, end in _brackets(line) if end > start + 2]
    if _fits(line, depth) or not pairs:
        yield depth, line
        return
    start, end = max(pairs, key=lambda pair: width(line[pair[0] : pair[1]]))
    inside = line[start + 1 : end]
    yield from wrap(line[: start + 1], depth)
    for item in [inside] if _fits(inside, depth + 1) else _items(inside):
        yield from wrap(item, depth + 1)
    yield from wrap(line[end:], depth)


def levels(line: list[Token]) -> Iterator[int]:
    """How many brackets are open round each token. Brackets count as outside themselves."""
    level = 0
    for token in line:
        level -= token.is_one_of(CLOSERS) and level > 0
        yield level
        level += token.is_one_of(OPENERS)


def _fits(line: list[Token], depth: int) -> bool:
    return depth * len(INDENT) + width(line) <= WIDTH


def _brackets(line: list[Token]) -> Iterator[tuple[int, int]]:
    start = None
    for index, (token, level) in enumerate(zip(line, levels(line), strict=True)):
        if not level and token.is_one_of(OPENERS):
            start = index
        elif not level and token.is_one_of(CLOSERS) and start is not None:
            yield start, index


def _items(line: list[Token]) -> Iterator[list[Token]]:
    """Split after each outermost comma, and before each clause of a comprehension."""
    is_comprehension = any(
        t.is_one_of(("for",)) and not level for t, level in zip(line, levels(line), strict=True)
    )
    start = 0
    for index, (token, level) in enumerate(zip(line, levels(line), strict=True)):
        if not level and token.is_one_of(("for",) if is_comprehension else (",",)):
            end = index if is_comprehension else index + 1
            yield one_line(line[start:end])
            start = end
    if rest := one_line(line[start:]):
        yield rest

"""Read a statement's marked text as tokens, without its comments and line breaks."""

import keyword
import re

from idiomary.languages.python.parsing import STRING
from idiomary.sast.excerpts import END_MARK, MARK, MARKS
from idiomary.sast.layout import Brackets, Tokens, stripped, width, words

GAP = "\ud802"  # stands for items that are left out, until it is known what may be written there
CLOSERS = {"(": ")", "[": "]", "{": "}"}
TOKEN = re.compile(
    rf"{MARK}?(?:[a-zA-Z]{{0,2}}(?:{STRING})|\w+|\.\.\.|->|(?:\*\*|//|<<|>>)=?|[-+*/%&|^@<>!=:]=|[^\s#\\]){END_MARK}?"
    r"|(?:\s|\\\r?\n|#[^\n]*)+"
)
# Where a long expression is broken, from the loosest.
OPERATORS = ({"for", "if", "else"}, {"or"}, {"and"}, {"|"}, {"&"}, {"+", "-"})
_BEFORE_EXPRESSION = {"=", "+=", "-=", "|=", ":"}
_LEADING = {"return", "if", "elif", "while", "assert", "with", "raise"}
_SHORT = 60


def is_blank(token: str) -> bool:
    return token[0].isspace() or token[0] in "#\\"


def lines_of(text: str) -> list[Tokens]:
    """One list for the statement, after one for each of its decorators."""
    lines: list[Tokens] = []
    line: Tokens = []
    outer: list[tuple[Tokens, str]] = []
    for token in TOKEN.findall(text):
        word = token.strip(MARKS)
        if word in CLOSERS:
            outer.append((line, token))
            line = []
        elif word in ")]}" and outer:
            inside, (line, opener) = line, outer.pop()
            line.append(_brackets(opener, stripped(inside), token, line))
        elif word == ",":
            line[:] = [*stripped(line), ",", " "] if line[-1:] == [" "] else [*line, ",", " "]
        elif not is_blank(word):
            if word == "." and line[-1:] == [" "] and _is_operand(line[-2:-1]) and not line[-2].isdigit():
                line.pop()
            line.append(token)
        elif not outer and words(line[:1]) == ["@"] and "\n" in token.replace("\\\n", ""):
            lines.append(line)
            line = []
        elif line and line[-1] != " ":
            line.append(" ")
    return [*lines, stripped(line)]


def _is_operand(last: Tokens) -> bool:
    """Whether a token, if there is one, ends an expression."""
    word = "".join(words(last))
    return bool(word) and (word[-1].isalnum() or word[-1] in "_)]}'\"") and not keyword.iskeyword(word)


def _brackets(opener: str, inside: Tokens, closer: str, before: Tokens) -> Brackets:
    is_applied = _is_operand(stripped(before[-2:])[-1:])
    is_round, plain = "(" in opener, words(inside)
    if "for" in plain:
        return Brackets(opener, [inside], closer, is_applied and is_round, False)
    items, start, lambdas = [], 0, 0
    for at, word in enumerate(plain):
        lambdas += (word == "lambda") - (word == ":" and lambdas > 0)
        if word == "," and not lambdas:
            items.append(stripped(inside[start:at]))
            start = at + 1
    if inside[start:]:
        items.append(stripped(inside[start:]))
    elif len(items) == 1 and is_applied != is_round:  # `(x,)` and `a[x,]` need their comma
        items[0].append(",")
    for item in items:
        if words(item[1:4]) == [" ", "=", " "]:  # a keyword
            item[1:4] = item[2:3]
    return Brackets(opener, items, closer, is_applied and is_round, len(items) > 1 or is_applied == is_round)


def without_parentheses(tokens: Tokens, room: int = _SHORT) -> Tokens:
    """Drop the parentheses round a whole value, unless it is too long for `room` and must break in them."""
    end = len(tokens) - (tokens[-1:] == [":"])
    if words(tokens[:1]) == ["assert"] and "," in tokens:
        comma = tokens.index(",")
        return [
            *without_parentheses(tokens[:comma], room),
            ",",
            " ",
            *without_parentheses(tokens[comma + 2 :]),
        ]
    pair = tokens[end - 1] if end else ""
    if not isinstance(pair, Brackets) or "(" not in pair.opener or pair.is_call or len(pair.items) != 1:
        return tokens
    before, inside = words(stripped(tokens[: end - 1])), pair.items[0]
    is_whole = not before or before[-1] in _BEFORE_EXPRESSION or (len(before) == 1 and before[0] in _LEADING)
    if not is_whole or {",", "for", "yield", ":=", GAP}.intersection(words(inside)):
        return tokens
    is_simple = " " not in inside and sum(isinstance(token, Brackets) for token in inside) < 2
    if not is_simple and width(tokens) - 2 > room:
        return tokens
    space = [" "] if before and before[-1] in _LEADING and tokens[end - 2] != " " else []
    return [*tokens[: end - 1], *space, *inside, *tokens[end:]]

"""Shorten a long statement, sharing its room among its parts. What holds part of the pattern always stays.

Short parts are kept whole, and the long ones share what is left. A string keeps its beginning, a list its
first items, and a call or a dictionary as many of its keys as it can.
"""

from collections.abc import Iterable, Set

from idiomary.languages.python.examples import strings
from idiomary.languages.python.examples.tokens import GAP, without_parentheses
from idiomary.sast.excerpts import MARK
from idiomary.sast.layout import WIDTH, Brackets, Tokens, stripped, width, words

ROOM = 3 * WIDTH  # of a statement
MAX_STRING = 72
_LEAST = 32  # the room that any part gets
_MAX_ARGUMENTS, _MAX_ELEMENTS, _FEW = 8, 6, 3
_CONTINUING = {"+", "-", "|", "and", "or", ","}
_INDISPENSABLE = {"else", "for", "in", "as", "=", ":"}
_WITHOUT_VALUES = {"del", "case", "from", "import", "global", "nonlocal"}


def shortened(tokens: Tokens, room: int) -> Tokens:
    """Shorten a statement or a header. `...` cannot stand among the names that it binds."""
    plain = words(tokens)
    if plain[0] in _WITHOUT_VALUES and GAP not in "".join(tokens):
        return tokens
    is_loop = "for" in plain[:3] and "in" in plain
    start = plain.index("in") if is_loop else max(_positions(plain, "="), default=0)
    end = min(_positions(plain, "as"), default=len(plain) - (plain[-1] == ":"))
    end = len(plain) - 1 if "," in plain[end:] else end
    return [*tokens[:start], *_expression(tokens[start:end], room - width(tokens[:start])), *tokens[end:]]


def _positions(plain: Tokens, word: str) -> list[int]:
    return [at for at, each in enumerate(plain) if each == word]


def _share(widths: Iterable[int], room: int) -> int:
    """The greatest width to which the longest parts must be cut, for all to fit."""
    ordered = sorted(widths)
    for index, each in enumerate(ordered):
        if each * (len(ordered) - index) > room:
            return max(room // (len(ordered) - index), _LEAST)
        room -= each
    return ROOM


def _expression(tokens: Tokens, room: int) -> Tokens:
    text = "".join(tokens)
    if len(text) <= _LEAST and "\n" not in text and GAP not in text and '" ' not in text:
        return tokens
    tokens = strings.merged(tokens)
    parts = [width(token) for token in tokens if isinstance(token, Brackets) or strings.is_string(token)]
    share = _share(parts, room - width(tokens) + sum(parts))
    found: Tokens = []
    run = 0  # the width of the adjacent strings that end here
    for token in tokens:
        if isinstance(token, Brackets):
            found.append(_brackets(token, share))
        elif strings.is_string(token):
            if run and run + width(token) > MAX_STRING and MARK not in token:
                found = stripped(found) if found[0] != " " else [" ", *stripped(found)]
                if not found[-1].rstrip("'\"").endswith("..."):
                    found[-1] = strings.beginning(found[-1], strings.SHORTENED, goes_on=True)
                run = MAX_STRING
                continue
            is_whole = width(token) <= min(share + _LEAST // 2, MAX_STRING) and "\n" not in token
            found.append(token if is_whole else strings.beginning(token, min(share, strings.SHORTENED)))
            run += width(token)
            continue
        else:
            found.append("..." if token == GAP else token)
        if token != " ":
            run = 0
    return _first_operands(found, WIDTH) if width(found) > max(room, WIDTH) + WIDTH else found


def _first_operands(tokens: Tokens, room: int) -> Tokens:
    plain, used = words(tokens), 0
    for at, token in enumerate(tokens):
        used += width(token)
        if used > room // 2 and plain[at] in _CONTINUING and plain[at + 1 : at + 2] == [" "]:
            rest = tokens[at + 1 :]
            if MARK not in "".join(rest) and _INDISPENSABLE.isdisjoint(rest):
                return [*tokens[: at + 1], " ", "..."]
    return tokens


def _brackets(pair: Brackets, room: int) -> Brackets:
    items = pair.items
    is_mapping = "{" in pair.opener and any(":" in words(item) or "**" in words(item[:1]) for item in items)
    has_keys = pair.is_call or is_mapping
    if width(pair) > room or (not has_keys and width(pair) > WIDTH):
        most = _MAX_ARGUMENTS if has_keys else _MAX_ELEMENTS
        if not has_keys and len(items) > most:
            most, room = _FEW, min(room, 2 * WIDTH)
        items = _first_items(items, most, room, has_keys)
    share = _share(map(width, items), room - 2 * len(items))
    items = [item if item == [GAP] else without_parentheses(_expression(item, share)) for item in items]
    if [GAP] not in items:
        return pair.holding(items)
    gap = ["...", ":", " ", "..."] if is_mapping and any(item != [GAP] for item in items) else ["..."]
    keywords = [at for at, item in enumerate(items) if pair.is_call and {"=", "**"} & {*words(item[:3])}]
    if keywords and [GAP] in items[keywords[0] :]:  # `...` cannot follow a keyword
        items = [*items[: keywords[0]], [GAP], *(item for item in items[keywords[0] :] if item != [GAP])]
    items = [item for at, item in enumerate(items) if item != [GAP] or items[at - 1 : at] != [[GAP]]]
    return pair.holding([gap if item == [GAP] else item for item in items])


def _first_items(items: list[Tokens], most: int, room: int, has_keys: bool) -> list[Tokens]:
    """The items that hold the pattern, and as many of the first as have room in their shortest form."""
    least = _LEAST if has_keys else 2 * _LEAST
    is_marked = [MARK in "".join(item) for item in items]
    room -= sum(min(width(item), least) for item, marked in zip(items, is_marked, strict=True) if marked)
    found = []
    for at, item in enumerate(items):
        room -= 0 if is_marked[at] else min(width(item), least) + 2
        is_kept = is_marked[at] or not at or (at < most and room > -_LEAST // 2)
        found.append(item if is_kept else [GAP])
    dropped = [item for item, kept in zip(items, found, strict=True) if kept == [GAP]]
    return items if sum(width(item) + 2 for item in dropped) <= _LEAST // 2 else found


def signature(tokens: Tokens, room: int, read: Set[str]) -> Tokens:
    """Shorten a function's header: first its annotations, then defaults, then parameters not in `read`."""
    at = next((at for at, token in enumerate(tokens) if isinstance(token, Brackets) and token.is_call), 0)
    pair = tokens[at]
    if not isinstance(pair, Brackets):
        return tokens
    head, result = tokens[:at], _expression(tokens[at + 1 : -1], WIDTH)
    parameters = [_expression(item, WIDTH) for item in pair.items]

    def header() -> Tokens:
        return [*head, pair.holding(parameters), *result, ":"]

    if width(header()) > room:
        parameters = [_parameter(item, _LEAST) for item in parameters]
    if width(header()) > room and MARK not in "".join(result):
        result = []
    if width(header()) > room:
        parameters = [_parameter(item, len("False")) for item in parameters]
    if width(header()) <= room or width(pair.holding(parameters)) <= room:
        return header()
    count = len(parameters)
    parameters = [
        item
        for at, item in enumerate(parameters)
        if not at or item[0] in read or item[0] in ("*", "**", "/") or MARK in "".join(item)
    ]
    named = [item for item in parameters if item[0] != "**"]
    if named[-1:] == [["*"]]:
        parameters.remove(["*"])
    return [*header(), "  # ..."] if len(parameters) < count else header()


def _parameter(tokens: Tokens, room: int) -> Tokens:
    """A parameter without its annotation, and with `...` for a default that needs more than `room`."""
    equals = tokens.index("=") if "=" in tokens else len(tokens)
    declared, default = stripped(tokens[:equals]), stripped(tokens[equals + 1 :])
    if ":" in declared and MARK not in "".join(declared):
        declared = stripped(declared[: declared.index(":")])
    if width(default) > room and MARK not in "".join([*declared, *default]):
        default = ["..."]
    return [*declared, *([" ", "=", " "] if ":" in declared else ["="]), *default] if default else declared

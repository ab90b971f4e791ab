"""Find the secret literals of an expression, knowing only brackets, commas and quotes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from idiomary.sast.secrets.quoting import Span, split_template, string_at
from idiomary.sast.secrets.values import Hint, is_secret

_TOKEN = re.compile(
    r"""(?>[ \t\r]|\\\r?\n|\#[^\n]{0,200}+)*+
    (?:[A-Za-z]{0,2}(?P<quote>\\["']|\"\"\"|'''|["']) | (?P<word>[\w.]++)(?P<keyword>[ ]?=(?!=))?
     | (?P<sign>[=!]=|[\s\S]))""",
    re.VERBOSE,
)
_ESCAPED_BODY = re.compile(r"(?>[^\\\n\"']|\\[^\"'\n])*+")
_SCHEME = re.compile(r"(?:Bearer|Basic|Token|Bot|ApiKey)(?: +|$)", re.IGNORECASE)
# Calls that give back their first argument, and calls that may give back a later one.
_WRAPPER = re.compile(r"(?:Secret\w*|str|bytes|bytearray|b64\w+|fromhex|unhexlify|Field|dedent|String)$")
GETTER = re.compile(
    r"(?:get|getenv|getattr|pop|setdefault|putenv|setenv|env|env\.str|config|set|setattr|option)$"
)
_STATEMENT_WORDS = ("for", "and", "assert", "return")
_ENDS = (",", ";", ":", "\n", ")", "]", "}", "=", "`")
_OPERATORS = ("or", "else", "in")
_MAX_DEPTH = 4  # a name says nothing about what lies deeper in brackets than this


@dataclass
class _Bracket:
    first: Hint  # for the first item
    later: Hint  # for those after a comma
    outer: Hint  # for an item that is marked as the default
    hint: Hint = field(init=False)

    def __post_init__(self) -> None:
        self.hint = self.first


@dataclass(frozen=True)
class Reader:
    """Reads tokens that start before `horizon`, and nothing at all past `limit`."""

    text: str
    horizon: int
    limit: int

    def secrets(self, position: int, hint: Hint) -> Iterator[Span]:
        """The secrets in the expression that starts here."""
        brackets = [_Bracket(hint, hint, hint)]
        parts: list[Span] = []  # of the literals that are being joined
        callee, is_operand = "", False
        for token, literal in self._tokens(position):
            top, word, sign = brackets[-1], token["word"], token["sign"]
            if literal is not None:
                parts += literal
                callee, is_operand = "", True
                continue
            if sign == "+" or (sign == "\n" and len(brackets) > 1):
                is_operand = False
                continue
            is_key = sign == ":" and len(brackets) > 1
            if parts and not is_key and sign not in ("==", "!=") and word != "in":
                yield from self._judged(parts, top.hint)
            parts = []
            if len(brackets) == 1 and (token["keyword"] or word in _STATEMENT_WORDS or sign in _ENDS):
                return
            if token["keyword"]:
                top.hint = top.outer if word in ("default", "fallback") else Hint.NONE
            elif word in ("if", "else", "or"):
                top.hint = Hint.NONE if word == "if" else top.first
            elif sign in ("(", "[", "{"):
                hint = top.hint if len(brackets) < _MAX_DEPTH else Hint.NONE
                brackets.append(_opened(sign, callee if is_operand else None, hint))
            elif sign in (")", "]", "}"):
                brackets.pop()
            elif sign == ",":
                top.hint = top.later
            callee = word or ""
            is_operand = sign in (")", "]") or (
                bool(word) and not token["keyword"] and word not in _OPERATORS
            )
        yield from self._judged(parts, brackets[-1].hint)

    def items(self, position: int) -> Iterator[int]:
        """Where each item of a list separated by commas starts, from this one on."""
        yield self._after_breaks(position)
        depth = 0
        for token, _ in self._tokens(position):
            sign = token["sign"]
            depth += (sign in ("(", "[", "{")) - (sign in (")", "]", "}"))
            if depth < 0:
                return
            if sign == "," and not depth:
                yield self._after_breaks(token.end())

    def _after_breaks(self, position: int) -> int:
        return next((token.start() for token, _ in self._tokens(position) if token["sign"] != "\n"), position)

    def _tokens(self, position: int) -> Iterator[tuple[re.Match[str], list[Span] | None]]:
        """Each token, and with a string the parts of its text."""
        text = self.text
        while position < self.horizon and (token := _TOKEN.match(text, position, self.limit)):
            position = token.end()
            if not (quote := token["quote"]):
                yield token, None
                continue
            if quote.startswith("\\"):  # a string within a string
                body = _ESCAPED_BODY.match(text, position, self.limit)
                end, is_template = body.end() if body else position, False
            else:
                end, is_template = string_at(text, token.start("quote"), quote, self.limit)
            if not text.startswith(quote, end, self.limit):
                return
            parts = split_template(text, position, end) if is_template else [((position, end), False)]
            yield token, [part for part, is_hole in parts if not is_hole]
            position = end + len(quote)

    def _judged(self, parts: list[Span], hint: Hint) -> list[Span]:
        if parts and (scheme := _SCHEME.match(self.text, *parts[0])):
            parts = [(scheme.end(), parts[0][1]), *parts[1:]]
        parts = [(start, end) for start, end in parts if start < end]
        return parts if parts and is_secret("".join(self.text[slice(*part)] for part in parts), hint) else []


def _opened(sign: str, callee: str | None, hint: Hint) -> _Bracket:
    """What a bracket passes on to its items. `callee` is None unless it opens a call or a subscript."""
    if callee is None:
        likely = min(hint, Hint.LIKELY)
        return _Bracket(likely, likely, likely) if sign == "{" else _Bracket(hint, hint, hint)
    if sign == "(" and _WRAPPER.search(callee[-32:]) and not callee.endswith("env.str"):
        return _Bracket(hint, Hint.NONE, hint)
    if sign == "(" and GETTER.search(callee[-32:]):
        # A `get` with two names, as for a section and an option, is as common as one with a default.
        return _Bracket(Hint.NONE, hint if "env" in callee else min(hint, Hint.LIKELY), hint)
    weak = min(hint, Hint.WEAK) if sign == "(" else Hint.NONE
    return _Bracket(weak, weak, hint)

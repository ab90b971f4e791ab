"""Find the secret literals of an expression, knowing only brackets, commas and quotes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache

from idiomary.sast.secrets.quoting import Quoting, Span
from idiomary.sast.secrets.values import Hint, is_secret

_ESCAPED_BODY = re.compile(r"(?>[^\\\n\"']|\\[^\"'\n])*+")
_SCHEME = re.compile(r"(?:Bearer|Basic|Token|Bot|ApiKey)(?: +|$)", re.IGNORECASE)
# Calls that give back their first argument, and calls that may give back a later one.
_WRAPPER = re.compile(
    r"(?:Secret\w*|str|bytes?|bytearray|b64\w+|fromhex|unhexlify|Field|dedent|String|Buffer\.from|atob|\.of)$"
)
GETTER = re.compile(
    r"(?:get|getenv|getattr|pop|setdefault|putenv|setenv|env|env\.str|config|set|setattr|option"
    r"|put|[gs]etProperty|getOrDefault|orElse|[GS]etenv|[gG]etEnv|Set|SetDefault|setHeader|flag\.String)$"
)
_STATEMENT_WORDS = ("for", "and", "assert", "return", "case")
_ENDS = (",", ";", ":", "\n", ")", "]", "}", "=", "`")
_COMPARISONS = ("==", "!=", "===", "!==")
_OPERATORS = ("or", "else", "in")
# Where a line break in no brackets does not end an expression, in languages with braces.
_GOES_ON = re.compile(r"(?:(?<=[=+?:|]\n)|(?<=[=+?:|]\r\n)|\s{0,200}+[+?:|.])")
_MAX_DEPTH = 4  # a name says nothing about what lies deeper in brackets than this


@cache
def _token(quoting: Quoting) -> re.Pattern[str]:
    return re.compile(
        rf"""(?>[ \t\r]|\\\r?\n|{quoting.comment})*+
        (?:[A-Za-z]{{0,2}}(?P<quote>\\["']|{quoting.quotes}) | (?P<word>[\w.]++)(?P<keyword>[ ]?=(?!=))?
         | (?P<sign>[=!]==?|\?[?.]|[\s\S]))""",
        re.VERBOSE,
    )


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
    quoting: Quoting
    horizon: int
    limit: int

    def secrets(self, position: int, hint: Hint) -> Iterator[Span]:
        """The secrets in the expression that starts here."""
        brackets = [_Bracket(hint, hint, hint)]
        parts: list[Span] = []  # of the literals that are being joined
        callee, is_operand, is_compared = "", False, False
        choices = 0  # each `?` whose `:` is still to come
        for token, literal in self._tokens(position):
            top, word, sign = brackets[-1], token["word"], token["sign"]
            if literal is not None:
                parts += [] if is_compared else literal
                callee, is_operand = "", True
                continue
            is_compared = sign in _COMPARISONS and self.quoting.has_braces
            if sign == "+" or (sign == "\n" and (len(brackets) > 1 or self._goes_on(token.end()))):
                is_operand = False
                continue
            is_choice = sign == ":" and choices > 0
            is_key = sign == ":" and len(brackets) > 1 and not is_choice
            choices += (sign == "?" and self.quoting.has_braces) - is_choice
            if parts and not is_key and sign not in _COMPARISONS and word != "in":
                yield from self._judged(parts, top.hint)
            parts = []
            is_end = token["keyword"] or word in _STATEMENT_WORDS or (sign in _ENDS and not is_choice)
            if len(brackets) == 1 and is_end:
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

    def _goes_on(self, position: int) -> bool:
        return self.quoting.has_braces and bool(_GOES_ON.match(self.text, position))

    def _after_breaks(self, position: int) -> int:
        return next((token.start() for token, _ in self._tokens(position) if token["sign"] != "\n"), position)

    def _tokens(self, position: int) -> Iterator[tuple[re.Match[str], list[Span] | None]]:
        """Each token, and with a string the parts of its text."""
        text, quoting, pattern = self.text, self.quoting, _token(self.quoting)
        while position < self.horizon and (token := pattern.match(text, position, self.limit)):
            position = token.end()
            if not (quote := token["quote"]):
                yield token, None
                continue
            if quote.startswith("\\"):  # a string within a string
                body = _ESCAPED_BODY.match(text, position, self.limit)
                end, is_template = body.end() if body else position, False
            else:
                end, is_template = quoting.string_at(text, token.start("quote"), quote, self.limit)
            if not text.startswith(quote, end, self.limit):
                return
            if quoting.has_braces and quote == '"""':  # a Java text block must begin with a line break
                position = text.find("\n", position, end) + 1 or position
            parts = quoting.split_template(text, position, end) if is_template else [((position, end), False)]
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

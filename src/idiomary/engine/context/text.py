"""The Markdown of a context, and what it costs in tokens."""

import re
from collections.abc import Sequence

from idiomary.engine.answers import ContextEntry, Idiom, Match, Place, Skeleton
from idiomary.engine.names.parsing import check_range
from idiomary.engine.notation import notation_of
from idiomary.engine.wording import cite, clipped

MAX_BUDGET = 100_000

# A tokeniser seldom splits these runs, so each counts as one token. So does any other byte.
_TOKEN = re.compile(rb" ?[A-Z]?[a-z]{1,5}| ?[A-Z]{1,2}| {1,4}|.", re.DOTALL)


class Budget:
    def __init__(self, tokens: int) -> None:
        check_range("budget", tokens, MAX_BUDGET)
        self.left = tokens

    def spend(self, text: str) -> bool:
        """Pay for a text if it fits. Texts that end in a line feed cost the same together as apart."""
        cost = count_tokens(text)
        if cost > self.left:
            return False
        self.left -= cost
        return True


def count_tokens(text: str) -> int:
    """An estimate that errs on the high side, since the reader's tokeniser is unknown."""
    return len(_TOKEN.findall(text.encode(errors="replace")))


def describe_api(match: Match | ContextEntry) -> str:
    lines = f"## {match.api}", clipped(match.signature), match.summary
    return "".join(f"{line}\n" for line in lines if line)


def describe_example(idiom: Idiom, remark: str = "") -> str:
    return _quoted(idiom.sources[0], [*idiom.imports, idiom.code], remark)


def describe_entry(entry: ContextEntry) -> str:
    return describe_api(entry) + "".join(map(describe_example, entry.examples))


def describe_skeleton(skeleton: Skeleton) -> str:
    family = f"One of {skeleton.family_size:,} made with {skeleton.family}. " if skeleton.family else ""
    code = _quoted(skeleton.source, [*skeleton.imports, skeleton.code])
    return f"## Code to adapt: {skeleton.api}\n{family}`...` marks what is left out.\n{code}"


def describe_related(apis: Sequence[str]) -> str:
    return "".join(f"{line}\n" for line in ("## Similar code also uses", *apis)) if apis else ""


def _quoted(place: Place, lines: Sequence[str], remark: str = "") -> str:
    notation = notation_of(place.language)
    return fenced("\n".join([f"{notation.comment} {cite(place)}{remark}", *lines]), notation.lexer)


def fenced(text: str, lexer: str) -> str:
    """A block of Markdown that nothing in the text can close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{lexer}\n{text}\n{fence}\n"

"""Retrieval-augmented generation (CodeScholar, section 4.4): from a task to APIs to their examples.

The paper has a language model name one API, and shows ten examples of it. Here `ask` names the APIs, and is
less sure. So the budget buys one example of each likely API first, and then more for the likeliest.
"""

import re

from idiomary.engine.answers import ContextEntry, ContextResponse, Idiom, Match, Place
from idiomary.engine.ask import MAX_MATCHES, ask
from idiomary.engine.names.parsing import check_range
from idiomary.engine.queries.search import search
from idiomary.languages import DEFAULT
from idiomary.store.corpus import Corpus

MAX_BUDGET = 100_000
_TOKENS_PER_API = 200
_MAX_EXAMPLES = 10
_MAX_SIGNATURE = 160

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


def context(corpus: Corpus, task: str, budget: int) -> ContextResponse:
    tokens = Budget(budget)
    answer = ask(corpus, task, min(budget // _TOKENS_PER_API + 2, MAX_MATCHES))
    shown: list[tuple[Match, list[Idiom]]] = []
    for match in answer.matches:
        if match.idiom and tokens.spend(describe_api(match) + describe_example(match.idiom)):
            shown.append((match, [match.idiom]))
        elif tokens.spend(describe_api(match)):
            shown.append((match, []))
    for rank, (match, examples) in enumerate(shown, 1):
        if examples and tokens.left >= _TOKENS_PER_API // 4:
            further = search(corpus, [match.api], max(_MAX_EXAMPLES // (rank + 1), 2), "exact").idioms[1:]
            examples += [idiom for idiom in further if tokens.spend(describe_example(idiom))]
    text = "".join(
        describe_api(match) + "".join(map(describe_example, examples)) for match, examples in shown
    )
    note = "Nothing fits in this budget; raise it." if answer.matches and not shown else answer.note
    entries = [ContextEntry(match.api, examples) for match, examples in shown]
    return ContextResponse(text, budget - tokens.left, entries, note)


def count_tokens(text: str) -> int:
    """An estimate that errs on the high side, since the reader's tokeniser is unknown."""
    return len(_TOKEN.findall(text.encode(errors="replace")))


def describe_api(match: Match) -> str:
    signature = match.signature
    if len(signature) > _MAX_SIGNATURE:
        signature = signature[:_MAX_SIGNATURE] + "..."
    return "".join(f"{line}\n" for line in (f"## {match.api}", signature, match.summary) if line)


def describe_example(idiom: Idiom, remark: str = "") -> str:
    heading = f"{DEFAULT.conventions.comment} {cite(idiom.sources[0])}{remark}"
    return fenced("\n".join([heading, *idiom.imports, idiom.code]))


def fenced(text: str, lexer: str = DEFAULT.conventions.lexer) -> str:
    """A block of Markdown that nothing in the text can close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{lexer}\n{text}\n{fence}\n"


def cite(place: Place) -> str:
    cell = f"cell {place.cell}:" if place.cell else ""
    return f"{place.repository}/{place.path}:{cell}{place.line}".replace("\n", "\\n")

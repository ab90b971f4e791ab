"""Answer `context`: CodeScholar's retrieval-augmented generation (its section 4.4), and more for frameworks.

The paper has a language model name one API, and shows ten examples of it. That suits a task which a library's
function does, though here `ask` names the APIs and is less sure. A task in a project's own framework gets
existing code to adapt, and then the project's APIs that such code uses.
"""

from dataclasses import replace

from idiomary.engine.answers import ContextEntry, ContextResponse
from idiomary.engine.ask import MAX_MATCHES, ExampleSource, Inquiry
from idiomary.engine.context.collection import Collection
from idiomary.engine.context.entries import entry_for, fitted
from idiomary.engine.context.phrasing import DEFINING, REQUEST
from idiomary.engine.context.ranking import Ranking
from idiomary.engine.context.recipes import recipe
from idiomary.engine.context.task import read
from idiomary.engine.context.text import Budget, describe_entry, describe_example
from idiomary.store.corpus import Corpus

_TOKENS_PER_API = 200
_MAX_EXAMPLES = 10
_CLOSE = 0.4  # the similarity of a precedent
_ASKED = 3  # of the APIs that `ask` gives, those that are weighed against existing code


def context(corpus: Corpus, task: str, budget: int) -> ContextResponse:
    tokens, inquiry = Budget(budget), Inquiry(corpus, task)
    asked = [answer.api for answer in inquiry.answers(_ASKED)]
    if corpus.segments and not _is_plain(task, inquiry):
        ranking = Ranking(corpus, read(task, inquiry.question.projects, corpus.derived(Collection)), asked)
        if adapted := recipe(corpus, ranking, inquiry.note() if asked else "", budget):
            return adapted
    answers = inquiry.answers(min(budget // _TOKENS_PER_API + 2, MAX_MATCHES))
    entries = _with_examples(corpus, [answer.api for answer in answers], tokens)
    note = "Nothing fits in this budget; raise it." if answers and not entries else inquiry.note()
    return ContextResponse("".join(map(describe_entry, entries)), budget - tokens.left, entries, note)


def _is_plain(task: str, inquiry: Inquiry) -> bool:
    """Whether a well-known library surely does it, however much some project speaks of the same words."""
    if inquiry.question.projects or (REQUEST.match(task) and DEFINING.search(task)):
        return False
    return any(each.is_known and each.precedent >= _CLOSE for each in inquiry.candidates[:1])


def _with_examples(corpus: Corpus, apis: list[str], tokens: Budget) -> list[ContextEntry]:
    """One example of each likely API first, and then more for the likeliest."""
    entries, further = [], []
    for api in apis:
        examples = ExampleSource(corpus, api)
        if entry := fitted(replace(entry_for(corpus, api), examples=examples.take(1)), tokens):
            entries.append(entry)
            further.append(examples)
    for rank, (entry, examples) in enumerate(zip(entries, further, strict=True), 1):
        for _ in range(1, max(_MAX_EXAMPLES // (rank + 1), 2)):
            if entry.examples and tokens.left >= _TOKENS_PER_API // 4:
                entry.examples.extend(
                    each for each in examples.take(1) if tokens.spend(describe_example(each))
                )
    return entries

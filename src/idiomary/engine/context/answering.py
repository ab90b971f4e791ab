"""Answer `context`: CodeScholar's retrieval-augmented generation (its section 4.4), and more for frameworks.

The paper has a language model name one API, and shows ten examples of it. That suits a task which a library's
function does, though here `ask` names the APIs and is less sure. A task in a project's own framework gets
existing code to adapt, and then the project's APIs that such code uses.
"""

from idiomary.engine.answers import ContextEntry, ContextResponse, Match
from idiomary.engine.ask import MAX_MATCHES, ask
from idiomary.engine.context.collection import Collection
from idiomary.engine.context.entries import bought, entry_of
from idiomary.engine.context.ranking import Ranking
from idiomary.engine.context.recipes import recipe
from idiomary.engine.context.task import read
from idiomary.engine.context.text import Budget, describe_entry, describe_example
from idiomary.engine.queries.search import search
from idiomary.store.corpus import Corpus

_TOKENS_PER_API = 200
_MAX_EXAMPLES = 10
_ASKED = 3  # of the APIs that `ask` gives, those that are weighed against existing code


def context(corpus: Corpus, task: str, budget: int) -> ContextResponse:
    tokens, answer = Budget(budget), ask(corpus, task, _ASKED)
    if corpus.segments:
        ranking = Ranking(
            corpus, read(task, corpus.derived(Collection)), [each.api for each in answer.matches]
        )
        if adapted := recipe(corpus, ranking, answer, budget):
            return adapted
    answer = ask(corpus, task, min(budget // _TOKENS_PER_API + 2, MAX_MATCHES))
    entries = _with_examples(corpus, answer.matches, tokens)
    note = "Nothing fits in this budget; raise it." if answer.matches and not entries else answer.note
    return ContextResponse("".join(map(describe_entry, entries)), budget - tokens.left, entries, note)


def _with_examples(corpus: Corpus, matches: list[Match], tokens: Budget) -> list[ContextEntry]:
    """One example of each likely API first, and then more for the likeliest."""
    entries = [entry for match in matches if (entry := bought(entry_of(match), tokens))]
    for rank, entry in enumerate(entries, 1):
        if entry.examples and tokens.left >= _TOKENS_PER_API // 4:
            further = search(corpus, [entry.api], max(_MAX_EXAMPLES // (rank + 1), 2), "exact").idioms[1:]
            entry.examples.extend(idiom for idiom in further if tokens.spend(describe_example(idiom)))
    return entries

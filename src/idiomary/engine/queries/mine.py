"""The top idioms of a corpus, with no query: the best idiom of each widely called API, best first."""

import re
from functools import partial
from itertools import islice

from idiomary import deadlines
from idiomary.engine.answers import MinedIdiom, MineResponse
from idiomary.engine.executors.local import Executor
from idiomary.engine.names.finding import find_named
from idiomary.engine.names.parsing import check_range
from idiomary.engine.queries.search import MAX_IDIOMS, idioms_of
from idiomary.idioms.search.search import Search
from idiomary.sast.references import BUILTINS
from idiomary.store.corpus import Corpus

_APIS_PER_IDIOM = 5
_EXAMPLES_PER_API = 5
_MIN_SUPPORT = 2


def mine(corpus: Corpus, k: int, executor: Executor) -> MineResponse:
    check_range("k", k, MAX_IDIOMS)
    # Builtins are the language itself. They come up where they are part of another API's idiom.
    apis = [name for name in corpus.most_called(_APIS_PER_IDIOM * k + 100) if not name.startswith(BUILTINS)]
    found = []
    for best in executor.map(partial(_best_idiom, corpus), apis[: _APIS_PER_IDIOM * k + 20]):
        deadlines.check()  # a worker in another process knows of no deadline
        found += [best] if best else []
    idioms, shown = [], set[frozenset[str]]()
    for _, mined in sorted(found, key=lambda each: (-each[0], each[1].api)):
        # One idiom is found once from each API in it.
        words = frozenset(_shared_words(mined))
        if not any(words <= earlier for earlier in shown):
            shown.add(words)
            idioms.append(mined)
    return MineResponse(idioms[:k])


def _best_idiom(corpus: Corpus, name: str) -> tuple[float, MinedIdiom] | None:
    uses = find_named(corpus, name)
    examples = list(islice(Search(uses).examples(), _EXAMPLES_PER_API)) if uses.parts else []
    scored = [
        (example.value**2 * (idiom.support * idiom.repository_count) ** 0.5, idiom)
        for example, idiom in zip(examples, idioms_of(uses, examples), strict=True)
        if idiom.support >= _MIN_SUPPORT and example.value
    ]
    if not scored:
        return None
    score, idiom = max(scored, key=lambda each: each[0])
    return score, MinedIdiom(uses.apis[0].name, uses.distinct_units, idiom)


def _shared_words(mined: MinedIdiom) -> list[str]:
    code = mined.idiom.code
    return re.findall(r"\w+(?=[(=])", " ".join(code[span.start : span.end] for span in mined.idiom.shared))

"""Complete a partly typed API name."""

from itertools import islice

from idiomary.engine.answers import CompleteResponse
from idiomary.engine.names.continuations import continuations
from idiomary.engine.names.parsing import EXACTLY, MAX_LENGTH, check_range, is_name
from idiomary.engine.names.readings import Names
from idiomary.store.corpus import Corpus

MAX_COMPLETIONS = 100
_SPELLINGS_PER_NAME = 3


def complete(corpus: Corpus, prefix: str, k: int) -> CompleteResponse:
    """Names are chosen by how often they are written. Only those that are shown are resolved and counted."""
    check_range("k", k, MAX_COMPLETIONS)
    conventions = corpus.language.conventions
    prefix = prefix.strip().removeprefix(conventions.decorator_mark).removeprefix(EXACTLY)
    if len(prefix) > MAX_LENGTH or not prefix or "(" in prefix or not is_name(prefix + "_", conventions):
        return CompleteResponse([])
    names = Names(corpus)
    found = islice(names.offered(continuations(corpus, names.reader, prefix, _SPELLINGS_PER_NAME * k)), k)
    return CompleteResponse(sorted(found, key=lambda each: (-each.uses, each.name)))

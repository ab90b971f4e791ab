"""Complete a partly typed API name."""

from collections.abc import Iterable, Sequence
from itertools import islice

from idiomary.engine.answers import ApiCount, CompleteResponse
from idiomary.engine.names.continuations import continuations
from idiomary.engine.names.parsing import EXACTLY, MAX_LENGTH, check_range, is_name, unadorned
from idiomary.engine.names.readings import Names
from idiomary.store.corpus import Corpus

MAX_COMPLETIONS = 100
_SPELLINGS_PER_NAME = 3


def complete(corpora: Sequence[Corpus], prefix: str, k: int) -> CompleteResponse:
    """A name that several languages have is given once, with the count of the one that uses it most."""
    check_range("k", k, MAX_COMPLETIONS)
    found = [each for corpus in corpora for each in _completions(corpus, prefix, k)]
    distinct: dict[str, ApiCount] = {}
    for each in sorted(found, key=lambda each: (-each.uses, each.name)):
        distinct.setdefault(each.name, each)
    return CompleteResponse(list(distinct.values())[:k])


def _completions(corpus: Corpus, prefix: str, k: int) -> Iterable[ApiCount]:
    """Names are chosen by how often they are written. Only those that are shown are resolved and counted."""
    conventions = corpus.language.conventions
    prefix = unadorned(prefix.strip(), conventions).removeprefix(EXACTLY)
    if len(prefix) > MAX_LENGTH or not prefix or "(" in prefix or not is_name(prefix + "_", conventions):
        return []
    names = Names(corpus)
    return islice(names.offered(continuations(corpus, names.reader, prefix, _SPELLINGS_PER_NAME * k)), k)

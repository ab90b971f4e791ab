"""Complete a partly typed API name."""

from collections import Counter
from collections.abc import Iterable

from idiomary import deadlines
from idiomary.engine.answers import ApiCount, CompleteResponse
from idiomary.engine.names.parsing import MAX_LENGTH, check_range
from idiomary.engine.names.readings import SURELY_VARIABLE
from idiomary.engine.names.spellings import Spellings, Tally
from idiomary.sast.references import BUILTINS, root
from idiomary.store.corpus import Corpus

MAX_COMPLETIONS = 100
_MAX_MEANINGS = 4
_SPELLINGS_PER_NAME = 3


def complete(corpus: Corpus, prefix: str, k: int) -> CompleteResponse:
    check_range("k", k, MAX_COMPLETIONS)
    prefix = prefix.strip().removeprefix("@")
    if len(prefix) > MAX_LENGTH or not prefix or not is_searchable(prefix + "_"):
        return CompleteResponse([])
    owner, dot, start = prefix.rpartition(".")
    spellings, limit = corpus.derived(Spellings), _SPELLINGS_PER_NAME * k
    if owner:
        found = _members(corpus, owner, start, limit)
    elif dot:
        found = spellings.methods(start, limit)
    else:
        package = _package(corpus, start)
        found = spellings.functions(start, limit) + spellings.methods(start, limit)
        found += _members(corpus, package, "", limit) if package else []
    merged = _merge_spellings(corpus, _ranked(set(found))[:limit])
    return CompleteResponse([ApiCount(*each) for each in _ranked(merged.items())[:k]])


def is_searchable(name: str) -> bool:
    return all(part.isidentifier() for part in name.removeprefix(".").split("."))


def _merge_spellings(corpus: Corpus, tally: Tally) -> Counter[str]:
    """Count each API under the first of its names, as a query would write it."""
    names: dict[str, str] = {}
    merged: Counter[str] = Counter()
    for name, count in tally:
        deadlines.check()
        if is_searchable(name):
            target = next(iter(corpus.resolver.apis(name)), name)
            merged[names.setdefault(target, name.removeprefix(BUILTINS))] += count
    return merged


def _members(corpus: Corpus, owner: str, start: str, limit: int) -> Tally:
    """What a module or a class offers, and what is called on variables of this name."""
    head, spellings = root(owner), corpus.derived(Spellings)
    meanings = [name for name, _ in _ranked(corpus.aliases(head, "=").items())[:_MAX_MEANINGS]]
    usual = corpus.language.conventions.usual_aliases
    if head in usual:
        meanings = [usual[head]]
    found: Tally = []
    for target in [meaning + owner[len(head) :] for meaning in meanings] or [owner]:
        offered = spellings.in_class if corpus.resolver.is_class(target) else spellings.in_module
        found += offered(target, start, limit)
    if owner != head or (found and head in usual):
        return found
    called = spellings.on_variable(owner, start, limit)
    return found + [(name, calls) for name, calls in called if not found or calls > SURELY_VARIABLE]


def _package(corpus: Corpus, start: str) -> str:
    """The most imported module whose name begins so."""
    conventions = corpus.language.conventions
    known = {start, *conventions.standard_libraries, *conventions.popular_libraries, *corpus.modules.packages}
    imports = [
        (name, corpus.aliases(name, "=")[conventions.usual_aliases.get(name, name)])
        for name in known
        if name.startswith(start)
    ]
    return next((name for name, files in _ranked(imports) if files), "")


def _ranked(counts: Iterable[tuple[str, int]]) -> Tally:
    return sorted(counts, key=lambda each: (-each[1], each[0]))

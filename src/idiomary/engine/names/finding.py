"""From a query to its uses. This needs no kernel, and so starts without Numba."""

from collections.abc import Sequence

from idiomary.engine.answers import Interpretation
from idiomary.engine.names.parsing import names_in
from idiomary.engine.names.readings import Names
from idiomary.idioms.uses import Uses, find_uses
from idiomary.store.corpus import Corpus


def find(corpus: Corpus, query: str | Sequence[str]) -> tuple[list[Interpretation], Uses]:
    found, interpretations = zip(
        *map(Names(corpus).interpret, names_in(query, corpus.language.conventions)), strict=True
    )
    # The rarest API leads, and the order in which they were typed makes no difference.
    apis = sorted({api.name: api for api in found if api}.values(), key=lambda api: (api.count, api.name))
    return list(interpretations), find_uses(corpus, apis if all(found) else [])


def find_named(corpus: Corpus, name: str) -> Uses:
    """For a name that no one typed: it needs no parsing, and no slow look for similar names."""
    return find_uses(corpus, Names(corpus).readings(name)[:1])

"""From a query to its uses. This needs no kernel, and so starts without Numba."""

from collections.abc import Sequence

from idiomary.engine.answers import Interpretation
from idiomary.engine.names.parsing import parse
from idiomary.engine.names.readings import Names, Reading
from idiomary.idioms.uses import Api, Uses, find_uses
from idiomary.store.corpus import Corpus


def find(corpus: Corpus, query: str | Sequence[str]) -> tuple[list[Interpretation], Uses]:
    names = Names(corpus)
    distinct: dict[str, Reading] = {}
    interpretations = []
    for name, keywords in parse(query, corpus.language.conventions):
        api, interpretation = names.interpret(name, keywords)
        interpretations.append(interpretation)
        if api and (same := distinct.get(api.key)):  # two spellings of one API
            api, _ = names.interpret(min(api.name, same.name), same.keywords + keywords)
        if api:
            distinct[api.key] = api
    # The rarest API leads, and the order in which they were typed makes no difference.
    apis: list[Api] = sorted(distinct.values(), key=lambda api: (api.count, api.name))
    return interpretations, find_uses(corpus, apis if all(each.api for each in interpretations) else [])


def find_named(corpus: Corpus, name: str) -> Uses:
    """For a full name that no one typed, and that so has no other reading."""
    return find_uses(corpus, [Names(corpus).in_full(name)])

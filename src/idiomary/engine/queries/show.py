"""Answer `show`: find where a name is defined, and describe what stands there."""

from itertools import islice

from idiomary.engine.answers import Definition, ShowResponse
from idiomary.engine.names.definitions import defined_names
from idiomary.engine.names.finding import find
from idiomary.engine.names.parsing import names_in
from idiomary.engine.queries.definitions import defined, describe
from idiomary.errors import InvalidRequest
from idiomary.sast.references import root
from idiomary.store.corpus import Corpus

_MAX_DEFINITIONS = 10


def show(corpus: Corpus, query: str) -> ShowResponse:
    names = names_in(query, corpus.language.conventions)
    if len(names) > 1:
        raise InvalidRequest(f"name one API, not {len(names)}")
    name, whole = names[0], corpus.unfiltered
    (reading,), _ = find(corpus, name)
    # A full name means itself. One that nothing uses has no reading, but may still be defined.
    meanings = [name, reading.api] if reading.api else [name, *defined_names(whole, name)]
    if reading.api.startswith("."):
        meanings += defined_names(whole, name)
    targets = dict.fromkeys(target for each in meanings for target in _targets(whole, each))
    wanted = [target for target in targets if next(defined(whole, target), None)]
    # A filter chooses among several definitions. It does not hide the library that its repositories use.
    for part in (corpus, whole):
        for target in wanted:
            if found := list(islice(defined(part, target), _MAX_DEFINITIONS)):
                definitions = [describe(whole, target, *each) for each in found]
                return ShowResponse(reading, definitions, _others(whole, wanted, definitions[0]), "")
    return ShowResponse(reading, [], [], _why_not(whole, reading.api or name, is_used=bool(reading.api)))


def _targets(corpus: Corpus, name: str) -> list[str]:
    """The names under which an API may be defined. An override comes before what it overrides."""
    if name.startswith("."):
        return []
    return [*corpus.resolver.apis(name), name]


def _others(corpus: Corpus, targets: list[str], shown: Definition) -> list[str]:
    return [name for name in map(corpus.resolver.public, targets) if name != shown.api]


def _why_not(corpus: Corpus, name: str, *, is_used: bool) -> str:
    if name.startswith("."):
        return f"No indexed class defines {name[1:]}."
    if not is_used:
        return f"Nothing named {name} is defined or used here."
    if root(name) in corpus.modules.packages:
        return (
            f"{name} is used here, but no indexed file defines it. It may be compiled, or made at run time."
        )
    return f"{name} is used here, but its source is not indexed. Index its library to see its definition."

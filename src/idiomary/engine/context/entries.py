"""One API in a context: its signature, its summary, and an example if there is room."""

from dataclasses import replace
from itertools import islice

from idiomary.engine.answers import ContextEntry, Idiom, Match
from idiomary.engine.context.text import Budget, describe_entry
from idiomary.engine.names.finding import find_named
from idiomary.engine.queries.definitions import defined, describe
from idiomary.engine.queries.search import idioms_of
from idiomary.idioms.search.search import EXACT, Search
from idiomary.store.corpus import Corpus


def entry_of(match: Match) -> ContextEntry:
    examples = [match.idiom] if match.idiom else []
    return ContextEntry(match.api, examples, match.signature, match.summary, match.source)


def entry_for(corpus: Corpus, api: str) -> ContextEntry:
    """Its definition, as far as that is indexed. A filter does not hide it."""
    whole = corpus.unfiltered
    for target in whole.resolver.apis(api)[:1]:
        for file, node in defined(whole, target := whole.resolver.definer(target)):
            definition = describe(whole, target, file, node)
            summary = corpus.language.documentation.summary(definition.documentation)
            return ContextEntry(api, [], " ".join(definition.signature.split()), summary, definition.place)
    return ContextEntry(api, [])


def example_of(corpus: Corpus, api: str) -> list[Idiom]:
    uses = find_named(corpus, api)
    return idioms_of(uses, list(islice(Search(uses, EXACT).examples(), 1))) if uses.parts else []


def bought(entry: ContextEntry, tokens: Budget) -> ContextEntry | None:
    """The entry if it fits, with its examples or else without."""
    return next(
        (each for each in (entry, replace(entry, examples=[])) if tokens.spend(describe_entry(each))), None
    )

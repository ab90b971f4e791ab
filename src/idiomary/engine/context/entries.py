"""One API in a context: its signature, its summary, and an example if there is room."""

from dataclasses import replace

from idiomary.engine import ask
from idiomary.engine.answers import ContextEntry
from idiomary.engine.context.text import Budget, describe_entry
from idiomary.engine.queries.definitions import defined, describe
from idiomary.sast.references import BUILTINS
from idiomary.store.corpus import Corpus


def entry_for(corpus: Corpus, api: str) -> ContextEntry:
    """Its definition, as far as that is indexed. A filter does not hide it."""
    whole, name = corpus.unfiltered, api.removeprefix(BUILTINS)
    for target in map(whole.resolver.definer, whole.resolver.apis(api)[:1]):
        if component := ask.describe(whole, target):
            return ContextEntry(name, [], *component)
        for file, node in defined(whole, target):
            definition = describe(whole, target, file, node)
            summary = corpus.language.documentation.summary(definition.documentation)
            return ContextEntry(name, [], " ".join(definition.signature.split()), summary, definition.place)
    return ContextEntry(name, [])


def with_example(corpus: Corpus, entry: ContextEntry) -> ContextEntry:
    return replace(entry, examples=ask.ExampleSource(corpus, entry.api).take(1))


def fitted(entry: ContextEntry, tokens: Budget) -> ContextEntry | None:
    """The entry if it fits, with its examples or else without. Its tokens are spent."""
    return next(
        (each for each in (entry, replace(entry, examples=[])) if tokens.spend(describe_entry(each))), None
    )

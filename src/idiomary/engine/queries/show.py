"""Answer `show`: find where a name is defined, and describe what stands there."""

from dataclasses import replace
from itertools import groupby, islice

from idiomary.engine.answers import Definition, ShowResponse
from idiomary.engine.names.definitions import defined_names
from idiomary.engine.names.finding import find
from idiomary.engine.names.meanings import most
from idiomary.engine.names.parsing import names_in
from idiomary.engine.queries.definitions import defined, describe
from idiomary.errors import InvalidRequest
from idiomary.sast.references import root
from idiomary.store.corpus import Corpus

_MAX_DEFINITIONS = 10
_MAX_PACKAGE_FILES = 500


def show(corpus: Corpus, query: str) -> ShowResponse:
    names = names_in(query, corpus.language.conventions)
    if len(names) > 1:
        raise InvalidRequest(f"name one API, not {len(names)}")
    name, whole = names[0], corpus.unfiltered
    (reading,), _ = find(corpus, name)
    # A full name means itself. One that nothing uses has no reading, but may still be defined.
    meanings = (
        [name, reading.api] if reading.api else [name, *_imported(whole, name), *defined_names(whole, name)]
    )
    if reading.api.startswith("."):
        meanings += defined_names(whole, name)
    targets = dict.fromkeys(target for each in meanings for target in _targets(whole, each))
    wanted = [target for target in targets if next(defined(whole, target), None)]
    # A filter chooses among several definitions. It does not hide the library that its repositories use.
    for part in (corpus, whole):
        for target in wanted:
            if definitions := _described(part, whole, target):
                return ShowResponse(reading, definitions, _others(whole, wanted, definitions[0]), "")
    return ShowResponse(reading, [], [], _why_not(whole, reading.api or name, is_used=bool(reading.api)))


def _described(corpus: Corpus, whole: Corpus, target: str) -> list[Definition]:
    """A package that is spread over files, as in Go, is one definition in each repository."""
    found = list(islice(defined(corpus, target), _MAX_PACKAGE_FILES))
    if len(found) < 2 or any(node for _, node in found) or corpus.language.files.has_import_roots:
        return [describe(whole, target, *each) for each in found[:_MAX_DEFINITIONS]]
    files = [describe(whole, target, *each) for each in found]
    files = [each for each in files if not corpus.language.conventions.tests.search(each.place.path)] or files
    return [_joined(list(group)) for _, group in groupby(files, lambda each: each.place.repository)]


def _joined(files: list[Definition]) -> Definition:
    return replace(
        max(files, key=lambda each: len(each.documentation)),
        members=[member for each in files for member in each.members],
        fields=[field for each in files for field in each.fields],
    )


def _imported(corpus: Corpus, name: str) -> list[str]:
    """What a name means where its first word is imported, as `gin` stands for a Go package's path."""
    head = root(name)
    return [target + name[len(head) :] for target in most(corpus.aliases(head, "="))]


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
    if corpus.language.conventions.library_of(name) in corpus.modules.packages:
        return (
            f"{name} is used here, but no indexed file defines it. It may be compiled, or made at run time."
        )
    return f"{name} is used here, but its source is not indexed. Index its library to see its definition."

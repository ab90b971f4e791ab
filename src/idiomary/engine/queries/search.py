"""Answer `search`."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import islice

from idiomary.engine.answers import Idiom, SearchResponse, Span, Stage
from idiomary.engine.names.finding import find
from idiomary.engine.names.parsing import check_range
from idiomary.engine.queries.support import occurrences
from idiomary.engine.queries.uses import Rows, place
from idiomary.errors import InvalidRequest, NotFound
from idiomary.idioms.examples.rendering import Example
from idiomary.idioms.guided.guide import Guide
from idiomary.idioms.patterns import matching
from idiomary.idioms.search.search import EXACT, METHODS, NEURAL, Search
from idiomary.idioms.threads import on_owners
from idiomary.idioms.uses import Uses, find_uses
from idiomary.store.corpus import Corpus

MAX_IDIOMS = 100
NO_EMBEDDINGS = "the index has no embeddings; `idiomary embed` adds them"


def search(
    corpus: Corpus,
    query: str | Sequence[str],
    k: int,
    method: str | None,
    guide: Guide | None = None,
    *,
    explain: bool = False,
) -> SearchResponse:
    check_range("k", k, MAX_IDIOMS)
    method, notice = method if method and method != "hybrid" else EXACT, ""
    if method not in METHODS:
        raise InvalidRequest(f"there is no method {method[:40]!r}; choose from {', '.join(METHODS)}")
    if method != EXACT and not corpus.snapshot.manifest.model:
        method, notice = EXACT, f"Searched with the exact method, since {NO_EMBEDDINGS}."
    apis, uses = find(corpus, query)
    answer = SearchResponse(apis, uses.total, uses.distinct_units, [], method, notice, [])
    if not uses.parts:
        return answer
    idiom_search = Search(uses, method, guide)
    if idiom_search.method != method:
        notice = f"Searched with the {idiom_search.method} method, since the {method} one needs calls."
        answer = replace(answer, method=idiom_search.method, notice=notice)
    idioms = idioms_of(uses, list(islice(idiom_search.examples(), k)))
    return replace(
        answer, idioms=idioms, stages=[Stage(*stage) for stage in idiom_search.stages()] if explain else []
    )


def idioms_of(uses: Uses, examples: list[Example]) -> list[Idiom]:
    """Count each example's pattern at every use."""
    if not examples:
        return []
    exact = occurrences([example.pattern for example in examples], uses)
    return [
        Idiom(
            id=example.pattern.id,
            code=example.excerpt.code,
            shared=[Span(*span) for span in example.excerpt.shared],
            imports=example.excerpt.imports,
            support=matching.count_distinct(uses.originals, found),
            repository_count=matching.count_distinct(uses.repositories, found),
            sources=[place(uses.corpus, location) for location in example.sources],
        )
        for example, found in zip(examples, exact, strict=True)
    ]


def uses_behind(
    idiom: str, query: str | Sequence[str], searched: list[Corpus], guide: Guide, uses: Uses
) -> tuple[Idiom, Rows]:
    """An idiom that a search of one of these corpora gave, and those of `uses` that have its pattern."""
    found, example = _found_again(idiom, query, searched, guide)
    # A pattern numbers the APIs as its search ordered them, which another filter may change.
    by_name = {api.name: api for api in uses.apis}
    uses = find_uses(uses.corpus, [by_name[api.name] for api in found.apis])
    matched = on_owners(partial(matching.matched_rows, example.pattern), uses.parts)
    rows = {part.position: each for part, each in zip(uses.parts, matched, strict=True)}
    if uses.parts:
        return idioms_of(uses, [example])[0], rows
    return replace(idioms_of(found, [example])[0], support=0, repository_count=0), rows


def _found_again(
    idiom: str, query: str | Sequence[str], searched: list[Corpus], guide: Guide
) -> tuple[Uses, Example]:
    """Searches are repeatable, so an idiom is found again by its id and nothing needs to be kept."""
    tried = [find(corpus, query)[1] for corpus in dict.fromkeys(searched)]
    for method in [EXACT, NEURAL] if searched[0].snapshot.manifest.model else [EXACT]:
        for uses in (each for each in tried if each.parts):
            for example in islice(Search(uses, method, guide).examples(), MAX_IDIOMS):
                if example.pattern.id == idiom:
                    return uses, example
    raise NotFound(
        f"this query has no idiom {idiom[:40]!r}; use the same APIs and filters as in the search, "
        "and search again if the index has changed"
    )

"""Answer `search` and `uses`."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from idiomary.engine.answers import Idiom, Interpretation, Place, SearchResponse, Span, Stage, UsesResponse
from idiomary.engine.names import Names
from idiomary.engine.query import check_range, names_in
from idiomary.errors import InvalidRequest, NotFound
from idiomary.idioms import matching
from idiomary.idioms.guide import Guide
from idiomary.idioms.mining import EXACT, HYBRID, METHODS, Search
from idiomary.idioms.rendering import Example
from idiomary.idioms.uses import Uses, find_uses
from idiomary.sast.graph import Array
from idiomary.sources import permalink
from idiomary.store.corpus import Corpus, Location

MAX_IDIOMS = 100
MAX_PAGE = 1_000_000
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
    method, notice = method or HYBRID, ""
    if method not in METHODS:
        raise InvalidRequest(f"there is no method {method[:40]!r}; choose from {', '.join(METHODS)}")
    if method != EXACT and not corpus.snapshot.manifest.model:
        method, notice = EXACT, f"Searched with the exact method, since {NO_EMBEDDINGS}."
    apis, uses = find(corpus, query)
    answer = SearchResponse(apis, uses.total, uses.distinct_units, [], method, notice, [])
    if not uses.parts:
        return answer
    mining = Search(uses, method, guide)
    idioms = idioms_of(uses, list(islice(mining.examples(), k)), None if method == EXACT else guide)
    return replace(
        answer, idioms=idioms, stages=[Stage(*stage) for stage in mining.stages()] if explain else []
    )


def idioms_of(uses: Uses, examples: list[Example], guide: Guide | None = None) -> list[Idiom]:
    """Count each example's pattern at every use: exactly, and with a guide also nearly."""
    if not examples:
        return []
    patterns = [example.pattern for example in examples]
    exact = matching.occurrences(patterns, uses)
    near = guide.occurrences(patterns, uses, near=True) if guide else exact
    return [
        Idiom(
            id=example.pattern.id,
            code=example.excerpt.code,
            shared=[Span(*span) for span in example.excerpt.shared],
            imports=example.excerpt.imports,
            support=(support := uses.count_units(found)),
            repository_count=uses.count_repositories(found),
            sources=[place(uses.corpus, location) for location in example.sources],
            near_matches=uses.count_units(found | nearly) - support if guide else 0,
        )
        for example, found, nearly in zip(examples, exact, near, strict=True)
    ]


def list_uses(
    corpus: Corpus, query: str | Sequence[str], limit: int, idiom: str | None, page_token: str, guide: Guide
) -> UsesResponse:
    check_range("limit", limit, MAX_PAGE)
    if page_token and not (page_token.isascii() and page_token.isdigit() and len(page_token) < 12):
        raise InvalidRequest("the page token is not one that `uses` gave")
    apis, uses = find(corpus, query)
    rows = (
        _behind(idiom, uses, guide) if idiom and uses.parts else [np.unique(part.rows) for part in uses.parts]
    )
    ordered = corpus.in_order([(part.position, each) for part, each in zip(uses.parts, rows, strict=True)])
    start = int(page_token or 0)
    page = [place(corpus, corpus.locate(*site)) for site in ordered[start : start + limit].tolist()]
    return UsesResponse(apis, len(ordered), page, str(start + limit) if start + limit < len(ordered) else "")


def find(corpus: Corpus, query: str | Sequence[str]) -> tuple[list[Interpretation], Uses]:
    found, interpretations = zip(*map(Names(corpus).interpret, names_in(query)), strict=True)
    # The rarest API leads, and the order in which they were typed makes no difference.
    apis = sorted({api.name: api for api in found if api}.values(), key=lambda api: (api.count, api.name))
    return list(interpretations), find_uses(corpus, apis if all(found) else [])


def _behind(idiom: str, uses: Uses, guide: Guide) -> list[Array]:
    """Searches are repeatable, so an idiom is found again by its id and nothing needs to be kept."""
    for method in METHODS if uses.corpus.snapshot.manifest.model else [EXACT]:
        for example in islice(Search(uses, method, guide).examples(), MAX_IDIOMS):
            if example.pattern.id == idiom:
                return [matching.matched_rows(example.pattern, part) for part in uses.parts]
    raise NotFound(
        f"this query has no idiom {idiom[:40]!r}; use the same APIs and repositories as in the search, "
        "and search again if the index has changed"
    )


def place(corpus: Corpus, location: Location) -> Place:
    repository = corpus.snapshot.manifest.repositories[location.repository]
    linked = repository.link and location.path not in repository.modified
    return Place(*location, url=permalink(repository.link, location.path, location.line) if linked else "")

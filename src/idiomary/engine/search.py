"""Answer `search` and `uses`."""

from collections.abc import Sequence
from itertools import islice

import numpy as np

from idiomary.engine.answers import Idiom, Interpretation, Place, SearchResponse, Span, UsesResponse
from idiomary.engine.names import Names
from idiomary.engine.query import check_range, names_in
from idiomary.errors import InvalidRequest, NotFound
from idiomary.idioms import matching
from idiomary.idioms.mining import examples
from idiomary.idioms.rendering import Example
from idiomary.idioms.uses import Uses, find_uses
from idiomary.sast.graph import Array
from idiomary.sources import permalink
from idiomary.store.corpus import Corpus, Location

METHODS = ("exact",)
MAX_IDIOMS = 100
MAX_PAGE = 1_000_000


def search(corpus: Corpus, query: str | Sequence[str], k: int, method: str | None) -> SearchResponse:
    check_range("k", k, MAX_IDIOMS)
    if method not in (None, *METHODS):
        raise InvalidRequest(f"there is no method {method!r}; choose from {', '.join(METHODS)}")
    apis, uses = _find(corpus, query)
    idioms = idioms_of(uses, list(islice(examples(uses), k)))
    return SearchResponse(apis, uses.total, uses.distinct_units, idioms)


def idioms_of(uses: Uses, found: list[Example]) -> list[Idiom]:
    supports = matching.count([example.pattern for example in found], uses) if found else []
    return [
        Idiom(
            id=example.pattern.id,
            code=example.excerpt.code,
            shared=[Span(*span) for span in example.excerpt.shared],
            imports=example.excerpt.imports,
            support=support.units,
            repository_count=support.repositories,
            sources=[place(uses.corpus, location) for location in example.sources],
        )
        for example, support in zip(found, supports, strict=True)
    ]


def list_uses(
    corpus: Corpus, query: str | Sequence[str], limit: int, idiom: str | None, page_token: str
) -> UsesResponse:
    check_range("limit", limit, MAX_PAGE)
    if page_token and not (page_token.isascii() and page_token.isdigit() and len(page_token) < 12):
        raise InvalidRequest("the page token is not one that `uses` gave")
    apis, uses = _find(corpus, query)
    rows = _behind(idiom, uses) if idiom and uses.parts else [np.unique(part.rows) for part in uses.parts]
    ordered = corpus.in_order([(part.position, each) for part, each in zip(uses.parts, rows, strict=True)])
    start = int(page_token or 0)
    page = [place(corpus, corpus.locate(*site)) for site in ordered[start : start + limit].tolist()]
    return UsesResponse(apis, len(ordered), page, str(start + limit) if start + limit < len(ordered) else "")


def _find(corpus: Corpus, query: str | Sequence[str]) -> tuple[list[Interpretation], Uses]:
    found, interpretations = zip(*map(Names(corpus).interpret, names_in(query)), strict=True)
    # The rarest API leads, and the order in which they were typed makes no difference.
    apis = sorted({api.name: api for api in found if api}.values(), key=lambda api: (api.count, api.name))
    return list(interpretations), find_uses(corpus, apis if all(found) else [])


def _behind(idiom: str, uses: Uses) -> list[Array]:
    """Searches are repeatable, so an idiom is found again by its id and nothing needs to be kept."""
    patterns = (example.pattern for example in islice(examples(uses), MAX_IDIOMS))
    pattern = next((pattern for pattern in patterns if pattern.id == idiom), None)
    if pattern is None:
        raise NotFound(
            f"this query has no idiom {idiom[:40]!r}; use the same APIs and repositories as in the search, "
            "and search again if the index has changed"
        )
    return [matching.matched_rows(pattern, part) for part in uses.parts]


def place(corpus: Corpus, location: Location) -> Place:
    repository = corpus.snapshot.manifest.repositories[location.repository]
    linked = repository.link and location.path not in repository.modified
    return Place(*location, url=permalink(repository.link, location.path, location.line) if linked else "")

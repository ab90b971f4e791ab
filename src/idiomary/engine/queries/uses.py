"""Answer `uses`. This needs no kernel, and so starts without Numba."""

from collections.abc import Callable, Sequence

import numpy as np

from idiomary import deadlines
from idiomary.engine.answers import Place, Use, UsesResponse
from idiomary.engine.names.finding import find
from idiomary.engine.names.parsing import check_range
from idiomary.engine.queries.paging import Pages
from idiomary.idioms.uses import Uses
from idiomary.sast.graph import Array, UseKind
from idiomary.sources import permalink
from idiomary.store.corpus import Corpus, Location

MAX_PAGE = 1_000_000


def list_uses(
    corpus: Corpus,
    query: str | Sequence[str],
    limit: int,
    page_token: str,
    narrow: Callable[[Uses], list[Array]] | None,
) -> UsesResponse:
    """`narrow` chooses among each segment's rows."""
    check_range("limit", limit, MAX_PAGE)
    apis, uses = find(corpus, query)
    rows = narrow(uses) if narrow and uses.parts else [np.unique(part.rows) for part in uses.parts]
    ordered = corpus.in_order([(part.position, each) for part, each in zip(uses.parts, rows, strict=True)])
    pages = Pages(corpus, ordered)
    start = pages.start(page_token)
    page = []
    for site in ordered[start : start + limit].tolist():
        deadlines.check()
        kind = UseKind(corpus.segments[site[0]].kinds_at(site[1])).name.lower()
        page.append(Use(**vars(place(corpus, corpus.locate(*site))), kind=kind))
    return UsesResponse(apis, len(ordered), page, pages.token(start + limit))


def place(corpus: Corpus, location: Location) -> Place:
    repository = corpus.snapshot.manifest.repositories[location.repository]
    linked = repository.link and location.path not in repository.modified
    return Place(
        *location,
        url=permalink(repository.link, location.path, location.line, location.cell) if linked else "",
    )

"""Find a query's uses, and answer `uses`. This needs no kernel, and so starts without Numba."""

from collections.abc import Callable, Sequence

import numpy as np

from idiomary import deadlines
from idiomary.engine.answers import Interpretation, Place, UsesResponse
from idiomary.engine.names.parsing import check_range, names_in
from idiomary.engine.names.readings import Names
from idiomary.engine.queries.paging import Pages
from idiomary.idioms.uses import Uses, find_uses
from idiomary.sast.graph import Array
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
        page.append(place(corpus, corpus.locate(*site)))
    return UsesResponse(apis, len(ordered), page, pages.token(start + limit))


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


def place(corpus: Corpus, location: Location) -> Place:
    repository = corpus.snapshot.manifest.repositories[location.repository]
    linked = repository.link and location.path not in repository.modified
    return Place(
        *location,
        url=permalink(repository.link, location.path, location.line, location.cell) if linked else "",
    )

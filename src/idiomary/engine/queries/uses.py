"""Answer `uses`. This needs no kernel, and so starts without Numba."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

import numpy as np

from idiomary import deadlines
from idiomary.engine.answers import Idiom, Place, Use, UsesResponse
from idiomary.engine.names.finding import find
from idiomary.engine.names.parsing import check_range
from idiomary.engine.names.readings import Names
from idiomary.engine.queries.files import StoredFile
from idiomary.engine.queries.paging import Pages
from idiomary.idioms.uses import Api, Uses, find_uses
from idiomary.sast.graph import Array, UseKind
from idiomary.sources import permalink
from idiomary.store.arrays import distinct
from idiomary.store.corpus import Corpus, Location

MAX_PAGE = 1_000_000

Rows = dict[int, Array]  # by the position of a segment, rows of its site table
_NO_ROWS = np.empty(0, int)


def list_uses(
    corpus: Corpus,
    query: str | Sequence[str],
    limit: int,
    page_token: str,
    behind: Callable[[Uses], tuple[Idiom, Rows]] | None,
    *,
    with_possible: bool,
) -> UsesResponse:
    """`behind` finds an idiom, and chooses the uses that have it."""
    check_range("limit", limit, MAX_PAGE)
    apis, uses = find(corpus, query)
    idiom, certain = behind(uses) if behind and uses.apis else (None, _rows(uses))
    possible = {} if behind else _possible(uses, certain)
    marked = possible if with_possible else {}
    ordered = corpus.in_order(list(_joined(certain, marked).items()))
    pages = Pages(corpus, ordered)
    start = min(pages.start(page_token), len(ordered))
    return UsesResponse(
        apis=apis,
        total=_count(certain),
        uses=list(_described(corpus, ordered[start : start + limit], marked)),
        next_page_token=pages.token(start + limit),
        possible_total=_count(possible),
        total_units=uses.distinct_units,
        offset=start,
        idiom=idiom,
    )


def _rows(uses: Uses) -> Rows:
    return {part.position: distinct(part.rows) for part in uses.parts}


def _count(rows: Rows) -> int:
    return sum(map(len, rows.values()))


def _joined(first: Rows, second: Rows) -> Rows:
    return first | {
        position: distinct(np.append(first.get(position, _NO_ROWS), rows))
        for position, rows in second.items()
    }


def _possible(uses: Uses, certain: Rows) -> Rows:
    """What the query would also find, if each receiver of unknown class were of the right one."""
    corpus = uses.corpus
    names = Names(corpus)
    unknown = [names.possible(api) for api in uses.apis]
    if not any(len(rows) for sites in unknown for rows in sites):
        return {}
    wider = [
        Api(api.name, corpus.union([api.sites, more])) for api, more in zip(uses.apis, unknown, strict=True)
    ]
    found = _rows(find_uses(corpus, wider))
    return {
        position: np.setdiff1d(rows, certain.get(position, _NO_ROWS), True)
        for position, rows in found.items()
    }


def _described(corpus: Corpus, sites: Array, possible: Rows) -> Iterator[Use]:
    """`sites` has pairs of a segment and a row. Those of one file stand together, so it is read once."""
    unsure = {(position, row) for position, rows in possible.items() for row in rows.tolist()}
    by_file = groupby(
        sites.tolist(), lambda site: (site[0], int(corpus.segments[site[0]].site_files[site[1]]))
    )
    for (position, number), group in by_file:
        file, segment = StoredFile(corpus, position, number), corpus.segments[position]
        for _, row in group:
            deadlines.check()
            node = file.node_at(row)
            name = file.name_in(node, segment.word_at(row))
            yield Use(
                **vars(place(corpus, corpus.locate(position, row))),
                kind=UseKind(int(segment.kinds_at(row))).name.lower(),
                text=file.line(name),
                function=file.name_of(file.unit_of(node)),
                name_line=file.locate(name).line,
                name_column=file.column(name),
                possible=(position, row) in unsure,
            )


def place(corpus: Corpus, location: Location) -> Place:
    repository = corpus.snapshot.manifest.repositories[location.repository]
    linked = repository.link and location.path not in repository.modified
    return Place(
        *location,
        url=permalink(repository.link, location.path, location.line, location.cell) if linked else "",
        language=corpus.language.name,
    )

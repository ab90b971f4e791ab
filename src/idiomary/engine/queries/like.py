"""Find the places that contain a snippet, or nearly do, and what they usually add to it.

Each call of the snippet is embedded with its surroundings, and the matcher looks for it among the calls that
have its label: in a large corpus, other calls of the same shape would crowd those out. A place is a unit, and
its energy is the sum, over the snippet's calls, of the least energy among the unit's calls.
"""

from itertools import islice

import numpy as np

from idiomary import deadlines
from idiomary.engine.answers import Idiom, LikeResponse, SimilarPlace
from idiomary.engine.names.parsing import check_range
from idiomary.engine.queries.search import MAX_IDIOMS, NO_EMBEDDINGS, idioms_of
from idiomary.engine.queries.snippets import segment_of
from idiomary.engine.queries.uses import place
from idiomary.errors import InvalidRequest
from idiomary.idioms.examples.cutting import FileCutter
from idiomary.idioms.examples.statements import completed
from idiomary.idioms.guided.guide import Guide, sites_among
from idiomary.idioms.guided.matcher import Nearest, vectors_of
from idiomary.idioms.guided.unfolding import unfold_sites
from idiomary.idioms.patterns import matching
from idiomary.idioms.search.search import Search
from idiomary.idioms.uses import Api, find_uses, segment_uses
from idiomary.neural.model import energies
from idiomary.sast.graph import Array
from idiomary.store.corpus import Corpus
from idiomary.store.segment import Segment
from idiomary.store.words import Sites

_MAX_CALLS = 32
_SITES_PER_CALL = 128
_UNITS_COMPARED = 96
_CALLS_PER_BLOCK = 512  # comparing takes up to 8 KB for each
_SLACK = 2
_RARE_PROMISE = 5000  # for having a call that few units have; about the energy of one missing part
_SUBJECTS, _ADDITIONS = 3, 5


def like(corpus: Corpus, code: str, k: int, guide: Guide) -> LikeResponse:
    check_range("k", k, MAX_IDIOMS)
    model = corpus.snapshot.manifest.model
    if not model:
        raise InvalidRequest(f"`like` needs the matcher, but {NO_EMBEDDINGS}")
    snippet = segment_of(code, corpus)
    calls = np.argsort(snippet.sites["node"][: snippet.call_count])[:_MAX_CALLS]
    queries, labels = guide.embedder.embed(model, unfold_sites(snippet, calls)[0]), snippet.label_at(calls)
    nearest = {
        label: guide.matcher.nearest(corpus, queries[labels == label], _SITES_PER_CALL, _SLACK, sites)
        for label, sites in _candidates(corpus, snippet, calls).items()
        if any(map(len, sites))
    }
    return LikeResponse(
        _places(corpus, queries, labels, nearest, k), _additions(corpus, snippet, calls, labels, nearest)
    )


def _candidates(corpus: Corpus, snippet: Segment, calls: Array) -> dict[int, Sites]:
    """The calls of each of the snippet's labels, in the units that have the most and the rarest of them."""
    found = {}
    weights = [np.zeros(len(segment.units), np.int32) for segment in corpus.segments]
    for label, call in dict(zip(snippet.label_at(calls).tolist(), calls.tolist(), strict=True)).items():
        deadlines.check()
        written = zip(corpus.segments, corpus.word(snippet.word_at(call)).sites, strict=True)
        sites = found[label] = [
            rows[(segment.label_at(rows) == label) & (rows < segment.call_count)] for segment, rows in written
        ]
        rarity = 1 + (corpus.call_count // (1 + sum(map(len, sites)))).bit_length()
        for segment, rows, weight in zip(corpus.segments, sites, weights, strict=True):
            weight[segment.sites["unit"][rows]] += rarity
    ranked = np.sort(np.concatenate([[0], *(weight[weight > 0] for weight in weights)]))
    least = ranked[-_SITES_PER_CALL:][0]
    return {
        label: [
            rows[weight[segment.sites["unit"][rows]] >= least]
            for segment, rows, weight in zip(corpus.segments, sites, weights, strict=True)
        ]
        for label, sites in found.items()
    }


def _places(
    corpus: Corpus, queries: Array, labels: Array, nearest: dict[int, Nearest], k: int
) -> list[SimilarPlace]:
    # A unit is promising as far as its calls do better than the last that the scan kept.
    promise: dict[tuple[int, int], dict[int, int]] = {}
    scans = (scan for each in nearest.values() for scan in zip(*each, strict=True))
    for query, (scores, positions, rows) in enumerate(scans):
        floor = int(scores[-1]) + _RARE_PROMISE * (len(scores) < _SITES_PER_CALL)
        for score, position, row in zip(scores.tolist(), positions.tolist(), rows.tolist(), strict=True):
            unit = corpus.segments[position].sites["unit"].item(row)
            promise.setdefault((position, unit), {}).setdefault(query, floor - score)
    compared, near = [], corpus.snapshot.manifest.near
    promising = sorted(promise, key=lambda unit: -sum(promise[unit].values()))[: _UNITS_COMPARED + k]
    for (position, _), rows in zip(promising, _calls_in(corpus, promising), strict=True):
        segment = corpus.segments[position]
        blocks = np.split(rows, range(_CALLS_PER_BLOCK, len(rows), _CALLS_PER_BLOCK))
        scores, best, energy = map(
            np.array, zip(*(_closest(segment, block, queries, labels, near) for block in blocks), strict=True)
        )
        best = best[scores.argmin(axis=0), np.arange(len(queries))]
        compared.append((int(scores.min(axis=0).sum()), position, best, energy.min(axis=0)))
    places: list[SimilarPlace] = []
    for _, position, rows, energy in sorted(compared, key=lambda each: each[0]):
        if len(places) < k and (energy <= near).any():
            places.append(_similar(corpus, position, rows[energy <= near], int(energy.sum())))
    return places


def _closest(segment: Segment, rows: Array, queries: Array, labels: Array, near: int) -> tuple[Array, ...]:
    """For each query, its lowest score among some calls, the call that has it, and its lowest energy."""
    deadlines.check()
    targets = vectors_of(segment)[rows]
    is_other = labels[:, None] != segment.label_at(rows)
    energy = energies(queries, targets) + is_other * (near + 1)
    scores = energy + _SLACK * targets.sum(axis=1, dtype=np.int64)
    return scores.min(axis=1), rows[scores.argmin(axis=1)], energy.min(axis=1)


def _calls_in(corpus: Corpus, units: list[tuple[int, int]]) -> list[Array]:
    """Each segment is read once, for all of its units."""
    found = {
        position: iter(corpus.segments[position].calls_in([unit for at, unit in units if at == position]))
        for position in {position for position, _ in units}
    }
    return [next(found[position]) for position, _ in units]


def _similar(corpus: Corpus, position: int, rows: Array, energy: int) -> SimilarPlace:
    segment = corpus.segments[position]
    file = int(segment.site_files[rows[0]])
    calls = segment.sites["node"][rows].astype(np.int64)
    excerpt = FileCutter(segment, file).cut(completed(segment.nodes, calls).tolist(), calls.tolist())
    first = rows[segment.sites["line"][rows].argmin()]
    return SimilarPlace(
        place(corpus, corpus.locate(position, first)), energy, excerpt.code if excerpt else ""
    )


def _additions(
    corpus: Corpus, snippet: Segment, calls: Array, labels: Array, nearest: dict[int, Nearest]
) -> list[Idiom]:
    """Idioms of the nearest calls of the same APIs that the snippet does not contain yet."""
    names = {label: str(snippet.label(label)) for label in nearest}
    found = []
    # Functions say more about what a snippet is for than methods and builtins do.
    for label in sorted(names, key=lambda label: names[label].startswith(("#", "builtins.")))[:_SUBJECTS]:
        uses = find_uses(corpus, [Api(names[label].removesuffix("(#)"), sites_among(corpus, nearest[label]))])
        own = segment_uses(0, snippet, [calls[labels == label]])
        examples = islice(Search(uses).examples(), 2 * _ADDITIONS)
        found += idioms_of(uses, [each for each in examples if not matching.occurs(each.pattern, own)])
    common = {idiom.code: idiom for idiom in found if idiom.support > 1}
    return sorted(common.values(), key=lambda idiom: -idiom.support)[:_ADDITIONS]

"""Choose the places that are worth comparing with a snippet part by part.

A place gains for each of the snippet's uses that it has, the more the rarer that is. Among those that gain
most, the matcher finds the ones whose calls have the most similar surroundings.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from idiomary import deadlines
from idiomary.engine.like.parts import Part
from idiomary.engine.review.similar import SCANNED, Ranker, Search
from idiomary.idioms.guided.matcher import Nearest
from idiomary.idioms.guided.unfolding import unfold_sites
from idiomary.sast.graph import Array, UseKind
from idiomary.store.corpus import Corpus
from idiomary.store.segment import Segment
from idiomary.store.words import Sites

_MAX_EMBEDDED = 32  # APIs of a snippet, the rarest; and as many calls of each
_RARE_PROMISE = 5000  # for having a call that few places have; about the energy of one missing part


class Reach(Enum):
    """How much code a place is: as much as the snippet is spread over."""

    UNIT = auto()
    OUTERMOST = auto()  # a top-level class or function, with all inside it
    FILE = auto()

    def of(self, segment: Segment, units: Array) -> Array:
        """The first unit of the place that each unit lies in."""
        if self is Reach.FILE:
            return np.asarray(
                segment.unit_bounds.searchsorted(segment.first_nodes[segment.units["file"][units]])
            )
        return np.asarray(units - segment.units["outermost"][units] if self is Reach.OUTERMOST else units)

    def nodes(self, segment: Segment, unit: int) -> tuple[int, int]:
        file = segment.units["file"].item(unit)
        if self is Reach.FILE:
            return segment.first_nodes.item(file), segment.first_nodes.item(file + 1)
        end = unit + 1
        while self is Reach.OUTERMOST and end < len(segment.units) and segment.units["outermost"][end]:
            end += 1
        return segment.unit_bounds.item(unit), segment.unit_bounds.item(end)


class Candidate(NamedTuple):
    position: int
    unit: int  # its first


@dataclass
class Anchor:
    """The snippet's uses of one API, and those of the index."""

    name: str
    kind: int
    rows: list[int]  # in the snippet's segment; none if it cannot tell what it uses
    sites: Sites
    nearest: Nearest | None = None

    @property
    def count(self) -> int:
        return sum(map(len, self.sites))


def anchors_of(corpus: Corpus, snippet: Segment, parts: list[Part]) -> list[Anchor]:
    row_at = {node: row for row, node in enumerate(snippet.sites["node"][: snippet.call_count].tolist())}
    found: dict[tuple[str, int], Anchor] = {}
    for part in (each for each in parts if each.word):
        deadlines.check()
        label = snippet.nodes["label"].item(part.node)
        if (part.word, label) not in found:
            uses = corpus.word(part.word)
            sites = uses.select(np.flatnonzero(uses.kinds == part.kind))
            pairs = zip(corpus.segments, sites, strict=True)
            alike = [rows[each.label_at(rows) == label] if len(rows) else rows for each, rows in pairs]
            is_foreign = not (snippet.label(label) or "").startswith(("#", "snippet."))
            is_exact = part.kind == UseKind.CALL and is_foreign and any(map(len, alike))
            found[part.word, label] = Anchor(part.text, part.kind, [], alike if is_exact else sites)
        if part.node in row_at:
            found[part.word, label].rows.append(row_at[part.node])
    return [anchor for anchor in found.values() if anchor.count]


def candidates(
    corpus: Corpus, snippet: Segment, anchors: list[Anchor], reach: Reach, rank: Ranker
) -> Iterator[Candidate]:
    """The most promising first, and one of each set of copies. Each anchor is left with its sites in them."""
    gains = _narrow(corpus, anchors, reach)
    embedded = sorted((each for each in anchors if each.rows and each.count), key=lambda each: each.count)
    searches = [
        Search(unfold_sites(snippet, np.array(each.rows[:_MAX_EMBEDDED]))[0], each.sites)
        for each in embedded[:_MAX_EMBEDDED]
    ]
    promise: Counter[Candidate] = Counter()
    for anchor, nearest in zip(embedded, rank(corpus, searches), strict=False):
        anchor.nearest = nearest
        for scores, positions, rows in zip(*nearest, strict=True):
            floor, best = int(scores[-1]) + _RARE_PROMISE * (len(scores) < SCANNED), {}
            for position in np.unique(positions).tolist():
                segment, here = corpus.segments[position], positions == position
                units = reach.of(segment, segment.sites["unit"][rows[here]])
                for unit, score in zip(units[::-1].tolist(), scores[here][::-1].tolist(), strict=True):
                    best[Candidate(position, unit)] = floor - score + 1
            promise.update(best)
    copies = defaultdict(list)
    for each in {*promise, *_best(corpus, gains)}:
        copies[corpus.segments[each.position].units["fingerprint"].item(each.unit)].append(each)

    def order(fingerprint: int) -> tuple[int, ...]:
        position, unit = copies[fingerprint][0]
        return -gains[position].item(unit), -max(map(promise.__getitem__, copies[fingerprint])), fingerprint

    for fingerprint in sorted(copies, key=order):
        yield min(copies[fingerprint], key=lambda each: _address(corpus, each))


def _narrow(corpus: Corpus, anchors: list[Anchor], reach: Reach) -> list[Array]:
    """For each segment, what each place gains, or 0 if it is not among those that gain most."""
    gains = [np.zeros(len(segment.units), np.int32) for segment in corpus.segments]
    places = []
    for anchor in anchors:
        deadlines.check()
        pairs = zip(corpus.segments, anchor.sites, strict=True)
        places.append(
            [reach.of(each, each.sites["unit"][rows]) if len(rows) else rows for each, rows in pairs]
        )
        rarity = 1 + (corpus.call_count // (1 + anchor.count)).bit_length()
        for gain, units in zip(gains, places[-1], strict=True):
            gain[units] += rarity
    least = np.sort(np.concatenate([[0], *(gain[gain > 0] for gain in gains)]))[-4 * SCANNED :][0]
    for gain in gains:
        gain[gain < least] = 0
    for anchor, of_site in zip(anchors, places, strict=True):
        anchor.sites = [
            rows[gain[units] > 0] for rows, gain, units in zip(anchor.sites, gains, of_site, strict=True)
        ]
    return gains


def _best(corpus: Corpus, gains: list[Array]) -> list[Candidate]:
    """Those that gain most. Fingerprints break ties, so the choice does not depend on storage."""
    units = list(map(np.flatnonzero, gains))
    positions = np.repeat(np.arange(len(units)), list(map(len, units)))
    prints = np.concatenate(
        [each.units["fingerprint"][at] for each, at in zip(corpus.segments, units, strict=True)]
    )
    gained = np.concatenate([gain[at] for gain, at in zip(gains, units, strict=True)])
    keys = (gained.max() - gained).astype(np.uint64) << np.uint64(40) | prints >> np.uint64(24)
    chosen = keys <= np.unique(keys)[:SCANNED][-1]
    return list(map(Candidate, positions[chosen].tolist(), np.concatenate(units)[chosen].tolist()))


def _address(corpus: Corpus, candidate: Candidate) -> tuple[float, int, str, int]:
    """Of copies, the one that sets the best example is shown, and then the first."""
    segment = corpus.segments[candidate.position]
    file = segment.units["file"].item(candidate.unit)
    owner = corpus.owners[candidate.position].item(file)
    return -segment.files["quality"].item(file), owner, segment.text("path", file), candidate.unit

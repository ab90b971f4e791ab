"""The uses of a query: those of its APIs, in the units that use them all.

Where no one unit of a top-level class or function does, its units count together, so that APIs may meet in a
class as well as in a function. The first API's uses are the *leads*, from which every match starts.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from idiomary import deadlines
from idiomary.sast.graph import Array
from idiomary.store.corpus import Corpus
from idiomary.store.segment import Segment
from idiomary.store.words import Sites


@dataclass(frozen=True)
class Api:
    name: str
    sites: Sites

    @cached_property
    def count(self) -> int:
        return sum(map(len, self.sites))


class Anchors(NamedTuple):
    """One segment's uses of the queried APIs, as kernels take them."""

    nodes: Array  # API after API, each in node order
    kinds: Array  # of each use
    starts: Array  # where each API's uses begin, and where the last one's end
    bounds: Array  # for each lead, the range of nodes in which the APIs meet
    file_starts: Array  # where each file's nodes begin, and where the last one's end
    files: Array  # of each lead


@dataclass(frozen=True)
class SegmentUses:
    position: int
    segment: Segment
    rows: Array  # in the segment's site table, in the order of `anchors.nodes`
    anchors: Anchors
    leads: Array  # their site records
    units: Array  # and the unit record of each
    scopes: Array | None  # and, with several APIs, the range of units in which each meets the others

    def __reduce__(self) -> tuple[Callable[..., "SegmentUses"], tuple[object, ...]]:
        """Only the rows travel to the segment's owner, which looks up the rest."""
        rows = [self.rows_of(api) for api in range(len(self.anchors.starts) - 1)]
        return segment_uses, (self.position, self.segment, rows, self.scopes)

    def rows_of(self, api: int) -> Array:
        return self.rows[self.anchors.starts[api] : self.anchors.starts[api + 1]]


@dataclass(frozen=True)
class Uses:
    corpus: Corpus
    parts: list[SegmentUses]
    apis: list[Api]

    @property
    def total(self) -> int:
        return sum(len(part.rows) for part in self.parts)

    @cached_property
    def originals(self) -> Array:
        """For each use of the first API, a number for its unit that copies of the unit share."""
        prints = [part.units["fingerprint"] for part in self.parts]
        return np.unique(np.concatenate([np.empty(0, np.uint64), *prints]), return_inverse=True)[1].astype(
            np.int32
        )

    @cached_property
    def repositories(self) -> Array:
        """For each use of the first API, its repository's number."""
        return np.concatenate([self.corpus.owners[part.position][part.units["file"]] for part in self.parts])

    def sites_of(self, api: int) -> Sites:
        rows = {part.position: part.rows_of(api) for part in self.parts}
        return [rows.get(position, np.empty(0, int)) for position in range(len(self.corpus.segments))]

    def scopes_of(self, api: int) -> Array:
        """For each use of an API, an ascending number for the unit or class in which it meets the others."""
        numbers = []
        for part in self.parts:
            nodes, firsts = part.segment.sites["node"][part.rows_of(api)], part.anchors.bounds[:, 0]
            numbers.append(firsts[firsts.searchsorted(nodes, "right") - 1] + np.int64(part.position << 32))
        return np.concatenate(numbers)

    def files_of(self, api: int) -> Array:
        """For each use of an API, an ascending number for its file."""
        return np.concatenate(
            [
                part.segment.site_files[part.rows_of(api)] + np.int64(part.position << 32)
                for part in self.parts
            ]
        )

    @cached_property
    def kinds(self) -> Array:
        """Of each lead."""
        return np.concatenate([part.anchors.kinds[: len(part.leads)] for part in self.parts])

    @property
    def distinct_units(self) -> int:
        return int(self.originals.max(initial=-1)) + 1


def find_uses(corpus: Corpus, apis: list[Api]) -> Uses:
    parts = []
    for position, segment in enumerate(corpus.segments if apis else []):
        deadlines.check()
        rows = [api.sites[position] for api in apis]
        if not all(map(len, rows)):
            continue
        scopes = None
        if len(rows) > 1:
            rows, scopes = _where_they_meet(segment, rows)
        if len(rows[0]):
            parts.append(segment_uses(position, segment, rows, scopes))
    return Uses(corpus, parts, apis)


def _where_they_meet(segment: Segment, rows: list[Array]) -> tuple[list[Array], Array]:
    """Each API's uses that meet the others, and for each of the first API's, a range of units."""
    units = [segment.sites["unit"][each] for each in rows]
    outermost = np.arange(len(segment.units)) - segment.units["outermost"]
    in_unit, in_outermost = np.zeros((2, len(segment.units)), np.uint8)  # how many of the APIs each uses
    for unit in units:
        in_unit[unit] += 1
        in_outermost[outermost[unit]] += 1
    is_alone, is_together = in_unit == len(rows), in_outermost == len(rows)
    is_together[outermost[is_alone]] = False
    kept = [is_alone[unit] | is_together[outermost[unit]] for unit in units]
    leads = units[0][kept[0]]
    together = np.column_stack([outermost[leads], outermost.searchsorted(outermost[leads], "right")])
    scopes = np.where(is_alone[leads, None], leads[:, None] + [0, 1], together)
    return [each[mask] for each, mask in zip(rows, kept, strict=True)], scopes


def segment_uses(
    position: int, segment: Segment, rows: list[Array], scopes: Array | None = None
) -> SegmentUses:
    all_rows, leads = np.concatenate(rows), segment.sites.take(rows[0])
    units = segment.units.take(leads["unit"])
    anchors = Anchors(
        segment.sites["node"][all_rows],
        segment.kinds_at(all_rows),
        np.cumsum([0, *map(len, rows)]),
        segment.unit_bounds.take(leads["unit"][:, None] + [0, 1] if scopes is None else scopes),
        segment.first_nodes,
        units["file"].copy(),
    )
    return SegmentUses(position, segment, all_rows, anchors, leads, units, scopes)

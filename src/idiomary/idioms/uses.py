"""The uses of a query: the calls of its APIs, in the units that call them all."""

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
    """One segment's calls of the queried APIs, as kernels take them."""

    nodes: Array  # API after API, each in node order
    starts: Array  # where each API's calls begin, and where the last one's end
    bounds: Array  # for each call of the first API, its unit's first node and the next unit's


@dataclass(frozen=True)
class SegmentUses:
    position: int
    segment: Segment
    rows: Array  # in the segment's site table, in the order of `anchors.nodes`
    anchors: Anchors
    leads: Array  # the site records of the first API, from which every match starts
    units: Array  # and the unit record of each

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
        """For each call of the first API, a number for its unit that copies of the unit share."""
        prints = [part.units["fingerprint"] for part in self.parts]
        return np.unique(np.concatenate([np.empty(0, np.uint64), *prints]), return_inverse=True)[1].astype(
            np.int32
        )

    @cached_property
    def repositories(self) -> Array:
        """For each call of the first API, its repository's number."""
        return np.concatenate([self.corpus.owners[part.position][part.units["file"]] for part in self.parts])

    def sites_of(self, api: int) -> Sites:
        rows = {part.position: part.rows_of(api) for part in self.parts}
        return [rows.get(position, np.empty(0, int)) for position in range(len(self.corpus.segments))]

    def units_of(self, api: int) -> Array:
        """For each call of an API, a number for its unit. The numbers ascend."""
        return np.concatenate(
            [
                part.segment.sites["unit"][part.rows_of(api)] + np.int64(part.position << 32)
                for part in self.parts
            ]
        )

    def apart(self) -> list["Uses"]:
        """For a query of several APIs, the uses of each on its own."""
        return [find_uses(self.corpus, [api]) for api in self.apis] if len(self.apis) > 1 else []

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
        if len(rows) > 1:
            units = [segment.sites["unit"][each] for each in rows]
            called = np.zeros(len(segment.units), np.uint8)  # how many of the APIs each unit calls
            for unit in units:
                called[unit] += 1
            rows = [each[called[unit] == len(apis)] for each, unit in zip(rows, units, strict=True)]
        if len(rows[0]):
            parts.append(segment_uses(position, segment, rows))
    return Uses(corpus, parts, apis)


def segment_uses(position: int, segment: Segment, rows: list[Array]) -> SegmentUses:
    all_rows, leads = np.concatenate(rows), segment.sites.take(rows[0])
    bounds = np.column_stack([segment.unit_bounds[leads["unit"] + end] for end in (0, 1)])
    anchors = Anchors(segment.sites["node"][all_rows], np.cumsum([0, *map(len, rows)]), bounds)
    return SegmentUses(position, segment, all_rows, anchors, leads, segment.units.take(leads["unit"]))

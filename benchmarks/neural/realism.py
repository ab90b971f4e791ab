"""Real uses of a query as text, divided into a reference sample and a pool of random examples."""

import random
from collections.abc import Collection
from dataclasses import dataclass
from itertools import islice

import numpy as np

from idiomary.idioms.examples.cutting import FileCutter
from idiomary.idioms.examples.statements import completed
from idiomary.idioms.uses import SegmentUses, Uses
from idiomary.sast import slots
from idiomary.sast.resolution import Resolver
from idiomary.store.corpus import Location

POOL = 50


@dataclass(frozen=True)
class Sample:
    reference: list[str]
    pool: list[str]


def draw_sample(uses: Uses, sources: Collection[Location], *, size: int, context: int, seed: int) -> Sample:
    """One use from each distinct unit. The reference has no unit of the pool, nor any that holds a source."""
    units, taken = {}, set()
    for part in uses.parts:
        prints = part.units["fingerprint"]
        units |= {
            key: (part, unit) for key, unit in zip(prints.tolist(), part.leads["unit"].tolist(), strict=True)
        }
        taken |= {
            key
            for key, row in zip(prints.tolist(), part.rows_of(0), strict=True)
            if uses.corpus.locate(part.position, row) in sources
        }
    order = random.Random(seed).sample(sorted(units), len(units))
    split = min(POOL, len(order) // 3)

    def texts(keys: list[int], count: int) -> list[str]:
        found = (_text(*units[key], context, uses.corpus.resolver) for key in keys)
        return list(islice(filter(None, found), count))

    return Sample(
        texts([key for key in order[split:] if key not in taken], size), texts(order[:split], split)
    )


def _text(part: SegmentUses, unit: int, context: int, resolver: Resolver) -> str | None:
    """A random use of the first API, the nearest of each other, and statements within `context` lines."""
    segment, file = part.segment, int(part.segment.units["file"][unit])
    leads = np.flatnonzero(part.leads["unit"] == unit)
    lead = leads[segment.random_keys[part.rows[leads]].argmin()]
    (start, end), node = part.anchors.bounds[lead], part.leads["node"][lead]
    by_api = np.split(segment.sites[part.rows], part.anchors.starts[1:-1])
    meeting = [sites[(start <= sites["node"]) & (sites["node"] < end)] for sites in by_api]
    chosen = np.array([sites[abs(sites["node"] - node).argmin()] for sites in meeting])
    graph, first = segment.graph(file), segment.first_nodes[file]
    anchors, near = set((chosen["node"] - first).tolist()), []
    if context:
        nodes = np.arange(segment.unit_bounds[unit] + 1, segment.unit_bounds[unit + 1]) - first
        statements = nodes[graph.nodes["slot"][nodes] <= slots.CLAUSE]
        breaks = np.flatnonzero(np.frombuffer(graph.source, np.uint8) == ord("\n"))
        lines = breaks.searchsorted(graph.ranges[statements, 0]) + 1
        near = statements[abs(lines[:, None] - chosen["line"]).min(axis=1) <= context].tolist()
    statements = completed(segment.nodes, first + np.array([*anchors, *near]))
    excerpt = FileCutter(segment, file, resolver).cut(statements.tolist(), chosen["node"].tolist())
    return excerpt and excerpt.code

"""Where patterns occur. What a long count finds in a segment is kept, since an update leaves most alone."""

from collections.abc import Hashable
from dataclasses import replace

import numpy as np
from xxhash import xxh3_128

from idiomary.idioms.patterns import matching
from idiomary.idioms.patterns.pattern import Pattern
from idiomary.idioms.uses import SegmentUses, Uses
from idiomary.sast.graph import Array

_KEPT_FROM = 5000  # uses; fewer are counted in a few milliseconds
_PART_BYTES = 200

Found = dict[Hashable, Array]  # by a part's stamp, a bit for each of its leads


def occurrences(patterns: list[Pattern], uses: Uses) -> Array:
    """As `matching.occurrences`."""
    if uses.total < _KEPT_FROM:
        return matching.occurrences(patterns, uses)
    kept, entries = uses.corpus.memory.tables, uses.corpus.snapshot.manifest.segments
    parts: dict[Hashable, SegmentUses] = {
        (entries[each.position].name, _digest(each)): each for each in uses.parts
    }
    keys = {pattern: (pattern.nodes, *(api.name for api in uses.apis)) for pattern in patterns}
    found: dict[Pattern, Found] = {}
    lacking: dict[tuple[Hashable, ...], list[Pattern]] = {}  # by the parts that they must be matched in
    for pattern, key in keys.items():
        earlier = kept.get(key) or {}
        found[pattern] = {stamp: earlier[stamp] for stamp in parts if stamp in earlier}
        if stamps := tuple(stamp for stamp in parts if stamp not in earlier):
            lacking.setdefault(stamps, []).append(pattern)
    for stamps, group in lacking.items():
        chosen = [parts[stamp] for stamp in stamps]
        ends = np.cumsum([len(part.leads) for part in chosen])
        for pattern, row in zip(group, matching.occurrences(group, replace(uses, parts=chosen)), strict=True):
            found[pattern].update(zip(stamps, map(np.packbits, np.split(row, ends[:-1])), strict=True))
            kept.put(keys[pattern], found[pattern], _PART_BYTES * len(parts) + uses.total // 8)
    rows = [
        np.concatenate(
            [np.unpackbits(found[pattern][stamp], count=len(part.leads)) for stamp, part in parts.items()]
        )
        for pattern in patterns
    ]
    return np.array(rows, bool)


def _digest(part: SegmentUses) -> int:
    """Of all that a match depends on, besides the segment."""
    digest = xxh3_128()
    for column in (part.anchors.starts, part.anchors.nodes, part.anchors.kinds, part.anchors.bounds):
        digest.update(column.tobytes())
    return digest.intdigest()

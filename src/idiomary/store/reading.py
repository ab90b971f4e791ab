"""Read a word's uses from the stored links, and link again those that do not hold in a narrower scope."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
from xxhash import xxh3_64_intdigest

from idiomary.sast.graph import Array
from idiomary.store.arrays import spans
from idiomary.store.linking import link, stale_runs
from idiomary.store.links import Links, word_key
from idiomary.store.memory import Cache
from idiomary.store.modules import Imports
from idiomary.store.snapshot import Snapshot
from idiomary.store.words import Piece, WordUses

_LINKS_BYTES = 2000  # besides its columns


class ScopedLinks:
    """The links as they are for a caller who may see only the files of `imports`."""

    def __init__(self, snapshot: Snapshot, imports: Imports, kept: Cache, *, is_whole: bool) -> None:
        """If it `is_whole`, nothing is hidden, and so every stored link holds."""
        self._snapshot, self._imports, self._kept, self._is_whole = snapshot, imports, kept, is_whole
        self.language = imports.language.name
        self._stale: dict[int, Array | None] = {}

    def pieces(self, position: int, key: np.uint64) -> Iterator[Piece]:
        """Their counts still include the sites of hidden files."""
        links = self._snapshot.links[position]
        if not (found := links.find(key)):
            return
        runs, stale = links.runs[found[0]], self._stale_in(position)
        if stale is None or not (is_stale := stale[found[0]]).any():
            yield Piece(position, links, *found, runs["count"])
            return
        yield Piece(position, links, *found, runs["count"] * ~is_stale)
        rows, _ = spans(runs["row"][is_stale], runs["count"][is_stale])
        rows = rows[self._imports.owners[position][self._snapshot.segments[position].site_files[rows]] >= 0]
        if len(rows):
            links = self._linked(position, rows)
            yield Piece(position, links, slice(None), slice(None), links.runs["count"])

    def _stale_in(self, position: int) -> Array | None:
        if not self._is_whole and position not in self._stale:
            segment, links = self._snapshot.segments[position], self._snapshot.links[position]
            self._stale[position] = stale_runs(links, segment, position, self._imports)
        return self._stale.get(position)

    def _linked(self, position: int, rows: Array) -> Links:
        """What an earlier corpus linked is taken if it all still holds."""
        segment, imports = self._snapshot.segments[position], self._imports
        key = self._snapshot.manifest.segments[position].name, xxh3_64_intdigest(rows.tobytes())
        links: Links | None = self._kept.get(key)
        if not links or stale_runs(links, segment, position, imports) is not None:
            links = Links.of([link(segment, rows, imports)], imports.stamps.routes(position))
            self._kept.put(key, links, _LINKS_BYTES + links.size)
        return links


class WordReader:
    """`owners` is negative for each segment's files whose uses are left out."""

    def __init__(self, snapshot: Snapshot, owners: Sequence[Array], links: ScopedLinks) -> None:
        self._snapshot, self._owners, self._links = snapshot, owners, links

    def __call__(self, word: str) -> WordUses:
        key, pieces = np.uint64(word_key(self._links.language, word)), []
        holders = self._snapshot.holding(word, self._segments)
        for name, (position, hides) in self._segments.items():
            for piece in self._links.pieces(position, key) if name in holders else ():
                pieces.append(self._visible(piece) if hides else piece)
        return WordUses(word, pieces, self._snapshot.segments, self._owners)

    @cached_property
    def _segments(self) -> dict[str, tuple[int, bool]]:
        """By name, those that have visible files: the position of each, and whether it has others too."""
        snapshot, found = self._snapshot, {}
        for position, (segment, owner) in enumerate(zip(snapshot.segments, self._owners, strict=True)):
            if visible := np.count_nonzero(owner >= 0):
                hides = visible < np.count_nonzero(segment.in_language(self._links.language))
                found[snapshot.manifest.segments[position].name] = position, bool(hides)
        return found

    def _visible(self, piece: Piece) -> Piece:
        runs, segment = piece.links.runs[piece.runs], self._snapshot.segments[piece.position]
        rows, run_of_row = spans(runs["row"], piece.counts)
        is_visible = self._owners[piece.position][segment.site_files[rows]] >= 0
        return piece._replace(counts=np.bincount(run_of_row[is_visible], minlength=len(runs)))

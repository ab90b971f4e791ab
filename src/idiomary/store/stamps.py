"""Digests of what a corpus's tables are made from, by which `memory` tells whether one still holds.

Where an import leads depends only on the files of its own repository, and on which of that repository's
top-level names are contested. A repository's stamp covers both.
"""

from collections.abc import Hashable, Sequence
from functools import cached_property

import numpy as np
from xxhash import xxh3_128_intdigest

from idiomary.sast.graph import Array
from idiomary.store.arrays import concatenate, take
from idiomary.store.roots import Roots
from idiomary.store.segment import FILE, name_hash
from idiomary.store.snapshot import Snapshot

_MIXER = np.uint64(0x9E3779B97F4A7C15)


class Stamps:
    def __init__(self, snapshot: Snapshot, owners: Sequence[Array], roots: Roots) -> None:
        self._names = [entry.name for entry in snapshot.manifest.segments]
        self._segments, self._owners, self._roots = snapshot.segments, owners, roots

    @cached_property
    def of_files(self) -> list[Hashable]:
        """For each segment, a stamp of its visible files."""
        masks = (xxh3_128_intdigest((owner >= 0).tobytes()) for owner in self._owners)
        return list(zip(self._names, masks, strict=True))

    @cached_property
    def of_uses(self) -> list[Hashable]:
        """For each segment, a stamp of its visible files and of where their imports lead."""
        if not self._roots.exist:
            return self.of_files
        routes = (int(self.of_repositories[owner[owner >= 0]].sum()) for owner in self._owners)
        return list(zip(self.of_files, routes, strict=True))

    def group_of(self, module: str) -> int:
        """If the language has import roots, modules with one first word share a stamp."""
        return name_hash(module.partition(".")[0].partition("@")[0] if self._roots.exist else module)

    @cached_property
    def of_groups(self) -> dict[int, int]:
        """A stamp of the outlines in each group that has any."""
        files, owners = self._files
        if not self._roots.exist:
            return _sums(files["module"], _digests(files))
        stamps = _sums(files["top"], self.of_repositories[owners])
        owner_of_root = dict(zip(*_firsts(files["root"], owners), strict=True))
        for word, modules in self._roots.long_names.items():
            group = name_hash(word)
            held = sum(int(self.of_repositories[owner_of_root[module.root]]) for _, module in modules)
            stamps[group] = stamps.get(group, 0) + held
        return stamps

    @cached_property
    def of_repositories(self) -> Array:
        """By their numbers, up to the last that has visible files. It is 0 for one that has none."""
        files, owners = self._files
        is_contested = np.isin(files["top"], np.fromiter(self._roots.contested, np.uint64))
        stamps = np.zeros(owners.max(initial=0) + 1, np.uint64)
        np.add.at(stamps, owners, _digests(files, is_contested))
        return stamps

    @cached_property
    def _files(self) -> tuple[Array, Array]:
        """The visible files' records, and their repositories."""
        parts = zip(self._segments, self._owners, strict=True)
        files = concatenate(
            [np.empty(0, FILE), *(take(each.files, np.flatnonzero(owner >= 0)) for each, owner in parts)]
        )
        owners = np.concatenate([np.empty(0, np.int32), *self._owners])
        return files, owners[owners >= 0]


def _digests(files: Array, *more: Array) -> Array:
    digests = np.zeros(len(files), np.uint64)
    for column in (
        *(files[name] for name in ("digest", "place", "root", "role", "nodes", "analyser")),
        *more,
    ):
        digests = (digests ^ column.astype(np.uint64)) * _MIXER
        digests ^= digests >> np.uint64(32)
    return digests


def _sums(keys: Array, values: Array) -> dict[int, int]:
    """A sum does not depend on the order of storage."""
    distinct, numbers = np.unique(keys, return_inverse=True)
    sums = np.zeros(len(distinct), np.uint64)
    np.add.at(sums, numbers, values)
    return dict(zip(distinct.tolist(), sums.tolist(), strict=True))


def _firsts(keys: Array, values: Array) -> tuple[list[int], list[int]]:
    distinct, firsts = np.unique(keys, return_index=True)
    return distinct.tolist(), values[firsts].tolist()

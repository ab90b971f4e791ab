"""Digests of what links and tables are made from, by which a corpus tells whether one still holds.

A module's stamp covers its outline and where its imports lead, but not its bodies, so most edits change none.
Where an import leads depends only on the files of its own repository, and on which of that repository's
top-level names are contested. Stamps are sums, so that they do not depend on the order of storage.
"""

from bisect import bisect_left
from collections.abc import Hashable, Sequence
from functools import cached_property

import numpy as np
from xxhash import xxh3_128_intdigest

from idiomary.sast.graph import Array
from idiomary.sources import Role
from idiomary.store.arrays import positions, run_starts
from idiomary.store.roots import Roots, plain
from idiomary.store.segment import name_hash
from idiomary.store.snapshot import Snapshot

_MIXER = np.uint64(0x9E3779B97F4A7C15)
_SCRIPT = 0x5C21_97AB_3E60_D4F1  # keeps a script's key apart from that of a module with its bare name


def module_keys(name: str) -> list[int]:
    """What a module's outline depends on. In one root, that includes what its parents define."""
    if "@" not in name:
        return [name_hash(name)]
    words = plain(name).split(".")
    return [name_hash(".".join(words[:count])) for count in range(1, len(words) + 1)]


def script_key(stem: str) -> int:
    return name_hash(plain(stem)) ^ _SCRIPT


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
    def of_repositories(self) -> Array:
        """By their numbers, up to the last that has visible files. It is 0 for one that has none."""
        stamps = np.zeros(max((owner.max(initial=0) for owner in self._owners), default=0) + 1, np.uint64)
        for segment, owner in zip(self._segments, self._owners, strict=True):
            if len(visible := np.flatnonzero(owner >= 0)):
                columns = (segment.files[name] for name in ("digest", "place", "role", "nodes", "analyser"))
                np.add.at(stamps, owner[visible], _mixed(*columns)[visible])
        return stamps

    def of_module(self, name: str) -> int:
        """0 if there is none."""
        (keys, stamps), total = self._table, 0
        for key in module_keys(name):
            place = bisect_left(keys.data, key)
            total += stamps.item(place) if place < len(keys) and keys.item(place) == key else 0
        return total

    def digests(self, consulted: Array, consulters: Array, count: int) -> Array:
        """For each of some batches, the sum of the stamps under the keys that it consulted."""
        keys, stamps = self._table
        found, sums = positions(keys, consulted), np.zeros(count, np.uint64)
        np.add.at(sums, consulters[found >= 0], stamps[found[found >= 0]])
        return sums

    def routes(self, position: int) -> Array:
        """For each file of a segment, a stamp of where its imports lead, or 0 if that cannot vary."""
        stamps = np.zeros(len(self._owners[position]), np.uint64)
        if self._roots.exist:
            rows = np.flatnonzero(self._roots.table.positions == position)
            stamps[self._roots.table.numbers[rows]] = self._routes[rows]
        return stamps

    @cached_property
    def _routes(self) -> Array:
        """A file in a package sees its repository's top-level and loose modules. A loose one sees more."""
        files, owners, is_loose = self._roots.table.files, self._roots.table.owners, self._roots.is_loose
        is_contested = np.isin(files["top"], np.fromiter(self._roots.contested, np.uint64))
        names = _mixed(files["module"], files["root"], files["role"], is_contested)
        holders, firsts = np.unique(
            _mixed(files["top"], files["root"], files["role"] == Role.SCRIPT), return_index=True
        )
        packaged, loose = np.zeros((2, owners.max(initial=0) + 1), np.uint64)
        np.add.at(packaged, owners[firsts], holders)
        np.add.at(packaged, owners, names * (is_loose | (files["module"] == files["top"])))
        np.add.at(loose, owners, _mixed(names, files["outline"] * is_loose))
        return np.asarray(np.where(is_loose, loose[owners], packaged[owners]))

    @cached_property
    def _table(self) -> tuple[Array, Array]:
        """Sorted keys, and their stamps."""
        roots, files = self._roots, self._roots.table.files
        keys, stamps = (
            files["module"],
            _mixed(*(files[name] for name in ("outline", "place", "root", "role"))),
        )
        if roots.exist:
            stamps = _mixed(stamps, self._routes)
            loose = np.flatnonzero(roots.is_loose)
            scripts = loose[positions(keys, files["parent"][loose]) < 0]
            long_names = [name for names in roots.long_names.values() for name, _ in names]
            folders = np.array([name_hash(name.rpartition(".")[0]) for name in long_names], np.uint64)
            keys = np.concatenate([keys, files["stem"][scripts] ^ np.uint64(_SCRIPT), folders])
            of_folders = np.array(list(map(name_hash, long_names)), np.uint64)
            stamps = np.concatenate([stamps, stamps[scripts], of_folders])
        order = np.argsort(keys, kind="stable")
        starts = run_starts(keys[order])
        sums = np.add.reduceat(_mixed(keys, stamps)[order], starts)
        return keys[order[starts]], sums


def _mixed(*columns: Array) -> Array:
    digests = np.ones(len(columns[0]), np.uint64)
    for column in columns:
        digests = (digests ^ column.astype(np.uint64)) * _MIXER
        digests ^= digests >> np.uint64(32)
    return digests

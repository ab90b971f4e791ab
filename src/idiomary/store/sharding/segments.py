"""A searcher's view of a sharded index. It holds each segment's tables, and leaves the bulk to the owners.

The bulk is the nodes, the embeddings, the labels' texts and each file's source and outline: two thirds of the
index. The tables and the links are what uses are found and counted with.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any, Protocol
from weakref import WeakValueDictionary

import numpy as np
import pyarrow as pa

from idiomary.errors import StorageError
from idiomary.sast.graph import NODE, Array
from idiomary.store.index import StoredIndex
from idiomary.store.links import Links
from idiomary.store.manifest import Manifest, SegmentEntry
from idiomary.store.segment import TEXT, Segment
from idiomary.store.sharding.steps import Owners, Reference
from idiomary.store.snapshot import Snapshot

_BULKY_ARRAYS = ("nodes", "vectors", "labels")
_BULKY_TEXTS = ("source", "ranges", "context", "outline")
_LABELS_KEPT = 4096  # for each segment


class Cluster(Owners, Protocol):
    def place(self, entries: Sequence[SegmentEntry]) -> None:
        """Have these segments held from now on."""

    def whole(self, reference: Reference) -> Segment:
        """The segment, read by this process itself."""


class ShardedIndex(StoredIndex):
    def __init__(self, index: StoredIndex, cluster: Cluster) -> None:
        super().__init__(index.storage, index.catalog, grace=index.grace, detached=index.detached)
        self._cluster = cluster
        self._remote: WeakValueDictionary[str, RemoteSegment] = WeakValueDictionary()

    def open(self, manifest: Manifest, *, verify: bool = False) -> Snapshot:
        empty = super().open(replace(manifest, segments=[]))
        self._cluster.place(manifest.segments)
        references = [Reference(entry.name, entry.stamp) for entry in manifest.segments]
        if verify:
            self._cluster.run(bool, [[each._replace(verify=True)] for each in references])
        links = [self.open_links(entry, verify=verify) for entry in manifest.segments]
        return replace(empty, manifest=manifest, segments=list(map(self._segment, references)), links=links)

    def write_file(self, content: Segment | Links) -> tuple[str, str]:
        """An upgrade may write, since it starts from the stored texts. A merge would lose the source."""
        if isinstance(content, Segment) and content.texts.type != TEXT:
            raise StorageError(f"the index at {self.location} cannot be changed through its owners")
        return super().write_file(content)

    def _segment(self, reference: Reference) -> Segment:
        if (segment := self._remote.get(reference.name)) is None:
            # Mapped from a file that has lost its name, so that the pages that no query reads take no memory.
            with NamedTemporaryFile(prefix="idiomary-tables-") as file:
                Path(file.name).write_bytes(self._cluster.run(_tables, [[reference]])[0])
                tables = Segment.read(Path(file.name), reference.stamp)
            segment = self._remote[reference.name] = RemoteSegment(tables, reference, self._cluster)
        return segment


def _read_whole(name: str) -> Any:
    """Code that reads the bulk outside a step still gets the right answer, but from a copy of its own."""
    return property(lambda segment: getattr(segment.owners.whole(segment.reference), name))


class RemoteSegment(Segment):
    reference: Reference
    owners: Cluster
    _label_text: Callable[[int], str]
    nodes, vectors, labels = map(_read_whole, _BULKY_ARRAYS)

    def __init__(self, tables: Segment, reference: Reference, cluster: Cluster) -> None:
        label_text = lru_cache(_LABELS_KEPT)(partial(_ask, cluster, reference, Segment.label_text))
        vars(self).update(vars(tables), owners=cluster, reference=reference, _label_text=label_text)

    def field_at(self, name: str, nodes: Array) -> Array:
        if not len(nodes):
            return np.empty(0, NODE[name])
        return np.asarray(_ask(self.owners, self.reference, Segment.field_at, name, nodes))

    def label_text(self, place: int) -> str:
        return self._label_text(place)

    def text(self, name: str, file: int) -> Any:
        if name in _BULKY_TEXTS:
            return _ask(self.owners, self.reference, Segment.text, name, int(file))
        return super().text(name, file)


def _ask(owners: Owners, reference: Reference, step: Callable[..., Any], *arguments: object) -> Any:
    return owners.run(step, [(reference, *arguments)])[0]


def _tables(segment: Segment) -> bytes:
    """A segment's file, without the bulk."""
    kept = [field.name for field in TEXT if field.name not in _BULKY_TEXTS]
    texts = pa.StructArray.from_arrays(list(map(segment.texts.field, kept)), kept)
    empty: dict[str, Any] = {"nodes": segment.nodes[:0], "vectors": segment.vectors[:0]}
    tables = replace(segment, texts=texts, labels=pa.nulls(0, pa.string()), **empty)
    vars(tables).update(site_files=segment.site_files, packages=segment.packages)
    tables.write(sink := pa.BufferOutputStream())
    return bytes(sink.getvalue().to_pybytes())

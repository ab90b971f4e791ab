"""An index wherever it lies: a manifest, the segments, links and models that it names, and any catalog."""

import hashlib
import re
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from functools import lru_cache
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

import pyarrow as pa
from xxhash import xxh3_128

from idiomary.errors import (
    IndexDamaged,
    IndexOutdated,
    InvalidRequest,
    NoIndex,
    NotFound,
    StorageError,
    Unavailable,
)
from idiomary.store.catalog import Catalog
from idiomary.store.copies import Mapped, read_copy
from idiomary.store.links import Links
from idiomary.store.manifest import Manifest, SegmentEntry
from idiomary.store.segment import Segment
from idiomary.store.snapshot import Snapshot
from idiomary.store.storage.folder import Folder, stamp
from idiomary.store.storage.interface import MODELS, SEGMENTS, Storage
from idiomary.store.texts import Texts

_SETTLING_SECONDS = 0.1  # for a manifest that is being restored with `cp`, which empties it first


class SegmentMissing(IndexDamaged):
    """Damage if the latest manifest names the segment, and otherwise only its retirement."""


class StoredIndex:
    def __init__(
        self,
        storage: Storage | Path,
        catalog: Catalog | None = None,
        *,
        grace: float = 0,
        detached: bool = False,
    ) -> None:
        """A plain path is a local folder. Retired segments stay for `grace` seconds.

        Writing over a mapped file kills the process that reads it, so a `detached` one maps only copies.
        """
        if isinstance(storage, Path):
            storage = Folder(storage)
        self.storage, self.catalog, self.grace = storage, catalog, grace
        self.location = storage.location
        self.model_folder = storage.root / MODELS
        self.versions: Mapping[str, int] | None = None  # those that an engine writes, and needs to read
        self.borrow: Callable[[type, str, str], Any] | None = None  # maps another process's copy
        self.detached = detached
        self._current: tuple[str, Snapshot] | None = None
        self._open: WeakValueDictionary[str, Any] = WeakValueDictionary()
        self._models: frozenset[str] = frozenset()
        self._opening, self._advancing = threading.Lock(), threading.Lock()

    def version(self) -> str | None:
        with self._reading():
            return self.storage.version()

    def exists(self) -> bool:
        return self.version() is not None

    def manifest(self) -> tuple[str, Manifest]:
        """The latest manifest and its version, in whatever format. No segment is opened."""
        with self._reading():
            self._version()
            data, version = self.storage.read_manifest()
        try:
            return version, Manifest.decode(data)
        except IndexDamaged as damage:
            raise IndexDamaged(self._damaged(str(damage))) from damage

    def is_current(self) -> bool:
        return self.manifest()[1].is_current(self.versions)

    def holds_segments(self) -> bool:
        return any(key.endswith(".arrow") for key in self.storage.sizes(SEGMENTS))

    def size(self) -> int:
        """In bytes."""
        return sum(self.storage.sizes().values())

    def snapshot(self, *, verify: bool = False) -> Snapshot:
        """The latest published state. `verify` checksums even the segments that look untouched."""
        return self.latest(verify=verify)[1]

    def latest(self, *, verify: bool = False) -> tuple[str, Snapshot]:
        """The manifest's version and its snapshot. An unchanged manifest is looked at, but not read."""
        with self._reading():
            while True:
                version, current = self._version(), self._current
                if current and current[0] == version and not verify:
                    return current
                try:
                    # Threads that each opened a snapshot of their own would each fill its caches.
                    with nullcontext() if verify else self._advancing:
                        if self._current is current or verify:
                            data, version = self.storage.read_manifest()
                            self._current = current = version, self.open(Manifest.decode(data), verify=verify)
                            return current
                except IndexDamaged as damage:
                    if current:
                        time.sleep(_SETTLING_SECONDS)
                    if self._version() == version:  # or else a writer has just retired the segment
                        raise IndexDamaged(self._damaged(str(damage))) from damage

    def open(self, manifest: Manifest, *, verify: bool = False) -> Snapshot:
        """The snapshot of any manifest whose segments are still kept."""
        if not manifest.is_current(self.versions):
            raise IndexOutdated(
                f"an earlier release wrote the index at {self.location}; an indexer or a searcher upgrades it"
            )
        segments = [self.open_segment(entry, verify=verify) for entry in manifest.segments]
        if manifest.model:
            with suppress(NotFound):  # only some queries need it, and they say what to do
                self.model_path(manifest.model)
        links = [self.open_links(entry, verify=verify) for entry in manifest.segments]
        return Snapshot(manifest, segments, self.catalog, self.storage, links)

    def segment(self, name: str) -> Segment:
        """A segment of the latest snapshot, or of one within its grace period."""
        try:
            return self.open_segment(SegmentEntry(_checked(name), ""))
        except SegmentMissing:
            raise NotFound(f"the index at {self.location} has no segment {name}") from None

    def model_path(self, name: str) -> Path:
        """A model's file in `model_folder`. Its name is its checksum, which loading it verifies."""
        key = _model_key(_checked(name))  # fetched once for each process, so a damaged copy does not last
        with self._reading():
            try:
                with self.storage.local(key, anew=key not in self._models) as path:
                    path.stat()
            except FileNotFoundError:
                raise NotFound(f"the index at {self.location} has no model {name}") from None
        self._models |= {key}
        return path

    def open_segment(self, entry: SegmentEntry, *, verify: bool = False) -> Segment:
        return self.open_file(Segment, entry.name, entry.stamp, verify=verify)

    def open_links(self, entry: SegmentEntry, *, verify: bool = False) -> Links:
        if not entry.links:
            return Links.empty()
        return self.open_file(Links, entry.links, entry.links_stamp, verify=verify)

    def open_file(self, kind: type[Mapped], name: str, when_whole: str, *, verify: bool = False) -> Mapped:
        """`when_whole` is the stamp that it had when it was last known to be whole."""
        key = _segment_key(name)
        mapped: Mapped | None = self._open.get(key)
        if mapped is None or verify:
            with self._opening, self._reading():
                if mapped is None and self.detached and self.borrow:
                    mapped = self.borrow(kind, name, when_whole)
                if mapped is None or verify:
                    with self._whole(name, when_whole, verify) as (path, stamp):
                        if not self.detached:
                            mapped = kind.read(path, stamp)
                        elif mapped is None:
                            mapped = read_copy(kind, path, stamp)
                self._open[key] = mapped
                self.storage.trim({*self._open, *self._models})
        return mapped

    def texts(self, entry: SegmentEntry) -> Texts:
        """The files in a segment of any format."""
        try:
            with self._reading(), self._whole(entry.name, entry.stamp, verify=True) as (path, _):
                return Texts(path, entry.dead)
        except IndexDamaged as damage:
            raise IndexDamaged(self._damaged(str(damage))) from damage

    def write_file(self, content: Segment | Links) -> tuple[str, str]:
        """Its name, which begins with its checksum, and its stamp."""
        with self.storage.draft() as draft:
            with pa.OSFile(str(draft), "wb") as sink:
                content.write(sink)
            name = _checksum(draft) + (".links" if isinstance(content, Links) else "")
            return name, stamp(self.storage.install(draft, _segment_key(name)).stat())

    def write_model(self, name: str, data: bytes) -> None:
        """The index keeps its own copy, so that its embeddings outlive the file and the release."""
        with self.storage.draft() as draft:
            draft.write_bytes(data)
            self.storage.install(draft, _model_key(name))
        self._models |= {_model_key(name)}

    def sweep(self) -> None:
        """Delete the segments and catalog entries that the manifest neither names nor keeps in retirement."""
        version, manifest = self.manifest()
        names = {*manifest.files, *manifest.retired}
        self.storage.sweep(set(map(_segment_key, names)), version)
        if self.catalog:
            with suppress(StorageError, Unavailable):  # stale entries are harmless until the next writer
                self.catalog.retain(names)

    @contextmanager
    def _whole(self, name: str, when_whole: str, verify: bool) -> Iterator[tuple[Path, str]]:
        """A file's path and stamp. Kernels trust what they read, so a touched file is checksummed."""
        try:
            for anew in (False, True):  # the damage may be only in the local copy
                with self.storage.local(_segment_key(name), anew=anew) as path:
                    now = stamp(path.stat())
                    is_untouched = now == when_whole and not verify
                    if is_untouched or name.startswith(
                        _checksum(path) if verify else _checksum_as_of(path, now)
                    ):
                        yield path, now
                        return
        except FileNotFoundError:
            raise SegmentMissing(f"segment {name} is missing") from None
        raise IndexDamaged(f"segment {name} fails its checksum")

    def _version(self) -> str:
        if version := self.storage.version():
            return version
        if not self.holds_segments():
            raise NoIndex(self.location)
        if version := self.storage.version():  # the first writer was quicker than the listing
            return version
        raise IndexDamaged(self._damaged("its manifest is missing"))

    def _damaged(self, cause: str) -> str:
        return f"the index at {self.location} is damaged: {cause}; delete the folder and index again"

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise StorageError(f"cannot read the index at {self.location}: {error}") from error


def _checked(name: str) -> str:
    """Names come from other processes, and become paths."""
    if not re.fullmatch("[0-9a-f]{16,32}", name):
        raise InvalidRequest(f"{name[:40]!r} is not the name of a segment or a model")
    return name


def _segment_key(name: str) -> str:
    return f"{SEGMENTS}/{name}.arrow"


def _model_key(name: str) -> str:
    return f"{MODELS}/{name}.safetensors"


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return str(hashlib.file_digest(file, xxh3_128).hexdigest())


@lru_cache(maxsize=4096)
def _checksum_as_of(path: Path, stamp: str) -> str:
    return _checksum(path)

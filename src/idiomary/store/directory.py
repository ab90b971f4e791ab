"""An index as a folder: `manifest.json`, `segments/`, `catalog.sqlite` and the writer's lock."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

import pyarrow as pa
from xxhash import xxh3_128

from idiomary.errors import IndexDamaged, NotFound, StorageError
from idiomary.store.catalog import Catalog, SqliteCatalog
from idiomary.store.manifest import Manifest, SegmentEntry
from idiomary.store.segment import Segment
from idiomary.store.snapshot import Snapshot


class IndexDirectory:
    def __init__(self, path: Path, catalog: Catalog | None = None) -> None:
        self.path = path
        self.catalog = catalog or SqliteCatalog(path / "catalog.sqlite")
        self.manifest_path = path / "manifest.json"
        self.segment_folder = path / "segments"
        self.model_folder = path / "models"
        self._current: tuple[str, Snapshot] | None = None

    def exists(self) -> bool:
        return self.manifest_path.exists()

    def size(self) -> int:
        """In bytes."""
        total = 0
        for path in self.path.rglob("*"):
            with suppress(FileNotFoundError):  # a writer may delete it meanwhile
                total += path.stat().st_size
        return total

    def snapshot(self, *, verify: bool = False) -> Snapshot:
        """The latest published state. `verify` checksums even the segments that look untouched."""
        while True:
            stamp = self._manifest_stamp()
            current = self._current
            if current and current[0] == stamp and not verify:
                return current[1]
            try:
                manifest = Manifest.decode(self.manifest_path.read_bytes())
                segments = [self.open_segment(entry, verify=verify) for entry in manifest.segments]
            except IndexDamaged as damage:
                if self._manifest_stamp() != stamp:  # a writer has just retired the segment
                    continue
                raise IndexDamaged(self._damaged(str(damage))) from damage
            except OSError as error:
                raise StorageError(f"cannot read the index at {self.path}: {error}") from error
            snapshot = Snapshot(manifest, segments, self.catalog)
            snapshot.fill_catalog()
            self._current = stamp, snapshot
            return snapshot

    def _damaged(self, cause: str) -> str:
        return f"the index at {self.path} is damaged: {cause}; delete the folder and index again"

    def _manifest_stamp(self) -> str:
        try:
            return _stamp(self.manifest_path)
        except (FileNotFoundError, NotADirectoryError):
            if any(self.segment_folder.glob("*.arrow")):
                raise IndexDamaged(self._damaged("its manifest is missing")) from None
            raise NotFound(
                f"there is no index at {self.path}; make one with `idiomary index SOURCE`"
            ) from None
        except OSError as error:
            raise StorageError(f"cannot read the index at {self.path}: {error}") from error

    def open_segment(self, entry: SegmentEntry, *, verify: bool = False) -> Segment:
        """Kernels trust what they read, so a file that was touched since it was written is checksummed."""
        path = self.segment_path(entry.name)
        try:
            if (verify or _stamp(path) != entry.stamp) and _checksum(path) != entry.name:
                raise IndexDamaged(f"segment {entry.name} fails its checksum")
            return Segment.read(path)
        except FileNotFoundError:
            raise IndexDamaged(f"segment {entry.name} is missing") from None

    def segment_path(self, name: str) -> Path:
        return self.segment_folder / f"{name}.arrow"

    def write_segment(self, segment: Segment) -> SegmentEntry:
        draft = self.segment_folder / "draft"
        with pa.OSFile(str(draft), "wb") as sink:
            segment.write(sink)
        name = _checksum(draft)
        _install(draft, self.segment_path(name))
        return SegmentEntry(name, _stamp(self.segment_path(name)))

    def write_model(self, name: str, data: bytes) -> None:
        """The index keeps its own copy, so that its embeddings outlive the file and the release."""
        self.model_folder.mkdir(exist_ok=True)
        draft = self.model_folder / "draft"
        draft.write_bytes(data)
        _install(draft, self.model_folder / f"{name}.safetensors")

    def write_manifest(self, manifest: Manifest) -> None:
        draft = self.manifest_path.with_suffix(".draft")
        draft.write_bytes(manifest.encode())
        _install(draft, self.manifest_path)


def _stamp(path: Path) -> str:
    status = path.stat()
    return f"{status.st_ino}-{status.st_size}-{status.st_ctime_ns}"


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return str(hashlib.file_digest(file, xxh3_128).hexdigest())


def _install(draft: Path, path: Path) -> None:
    """Give a file its name only once it is on the disk, and return only once the name is too."""
    _sync(draft)
    draft.replace(path)
    _sync(path.parent)


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)

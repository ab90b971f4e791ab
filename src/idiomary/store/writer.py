"""Change an index. Nothing shows until the manifest is replaced, so a crash leaves the last state whole."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace

import numpy as np
from filelock import FileLock, Timeout

from idiomary.errors import IndexBusy, InvalidRequest, StorageError
from idiomary.sast.graph import Array
from idiomary.store.building import merge
from idiomary.store.directory import IndexDirectory
from idiomary.store.manifest import Manifest, SegmentEntry
from idiomary.store.segment import Segment
from idiomary.store.snapshot import Snapshot

# About 55 MB of source. This bounds the writer's memory; each segment costs a query about 0.2 ms.
SEGMENT_NODES = 2_500_000
_MAX_SMALL_SEGMENTS = 6
_MAX_DEAD_SHARE = 0.25
_OWN_FILES = {".gitignore", "lock", "segments", "manifest.draft"}


@dataclass
class _Held:
    entry: SegmentEntry
    segment: Segment
    live: Array

    @property
    def size(self) -> int:
        return _size(self.segment, self.live)

    @property
    def dead_share(self) -> float:
        return 1 - self.size / _size(self.segment, np.ones_like(self.live))


@dataclass(frozen=True)
class StoredFile:
    digest: int
    segment: int
    number: int


class Writer:
    def __init__(self, directory: IndexDirectory) -> None:
        self._directory = directory
        self._snapshot = snapshot = directory.snapshot()
        self.repositories = dict(snapshot.manifest.repositories)
        self.model, self.near = snapshot.manifest.model, snapshot.manifest.near
        self._held = [
            _Held(entry, segment, owner >= 0)
            for entry, segment, owner in zip(
                snapshot.manifest.segments, snapshot.segments, snapshot.owners, strict=True
            )
        ]
        self._unwritten: list[tuple[Segment, Array]] = []

    def files(self, repository: str) -> dict[str, StoredFile]:
        """A repository's files by path, as they were when writing began."""
        snapshot = self._snapshot
        if repository not in snapshot.manifest.repositories:
            return {}
        found = {}
        wanted = snapshot.repositories.index(repository)
        for position, (segment, owner) in enumerate(zip(snapshot.segments, snapshot.owners, strict=True)):
            if len(files := np.flatnonzero(owner == wanted)):
                paths = segment.texts.field("path").take(files).to_pylist()
                for path, digest, file in zip(
                    paths, segment.files["digest"][files].tolist(), files, strict=True
                ):
                    found[path] = StoredFile(digest, position, int(file))
        return found

    def drop(self, file: StoredFile) -> None:
        self._held[file.segment].live[file.number] = False

    def add(self, segment: Segment, live: Array | None = None) -> None:
        self._unwritten.append((segment, np.ones(len(segment.files), bool) if live is None else live))
        if sum(_size(*part) for part in self._unwritten) >= SEGMENT_NODES:
            self._flush()

    def embed(self, embedded: Callable[[Segment], Segment], progress: Callable[[int, int], None]) -> None:
        """Rewrite each segment that lacks the embeddings of `model`. Call this last."""
        self._flush()
        stale = [held for held in self._held if held.segment.model != self.model]
        for done, held in enumerate(stale):
            progress(done, len(stale))
            self._held = [other for other in self._held if other is not held]
            if held.live.any():
                self.add(embedded(merge([(held.segment, held.live)])))

    def compact(self) -> None:
        """Rewrite every segment that is small or holds anything dead."""
        self._rewrite([held for held in self._held if held.dead_share or held.size < SEGMENT_NODES // 2])

    def publish(self) -> None:
        """Segments first, then the catalog, then the manifest."""
        self._flush()
        self._rewrite(self._worth_rewriting())
        entries = [replace(held.entry, dead=np.flatnonzero(~held.live).tolist()) for held in self._held]
        manifest = Manifest(entries, self.repositories, self.model, self.near)
        Snapshot(manifest, [held.segment for held in self._held], self._directory.catalog).fill_catalog()
        self._directory.write_manifest(manifest)

    def _worth_rewriting(self) -> list[_Held]:
        """Segments that are largely dead, and the smallest ones once they are many."""
        wasteful = [held for held in self._held if held.dead_share > _MAX_DEAD_SHARE]
        small = [
            held
            for held in self._held
            if held.dead_share <= _MAX_DEAD_SHARE and held.size < SEGMENT_NODES // 2
        ]
        if len(small) <= _MAX_SMALL_SEGMENTS:
            return wasteful
        # Only segments of like size are joined, so that a small update never rewrites much.
        small.sort(key=lambda held: held.size)
        count = 2
        while count < len(small) and small[count].size <= 4 * sum(held.size for held in small[:count]):
            count += 1
        return wasteful + small[:count]

    def _rewrite(self, chosen: list[_Held]) -> None:
        self._held = [held for held in self._held if all(held is not other for other in chosen)]
        for held in chosen:
            if held.live.any():
                self.add(held.segment, held.live)
        self._flush()

    def _flush(self) -> None:
        if self._unwritten:
            merged, self._unwritten = merge(self._unwritten), []
            entry = self._directory.write_segment(merged)
            # The mapped copy takes the place of the one in memory.
            self._held.append(
                _Held(entry, self._directory.open_segment(entry), np.ones(len(merged.files), bool))
            )


def _size(segment: Segment, live: Array) -> int:
    """In nodes, and one for each file, so that no file weighs nothing."""
    return int((segment.files["nodes"][live] + 1).sum())


@contextmanager
def writing(directory: IndexDirectory, *, wait: float = 0) -> Iterator[Writer]:
    """Lock the index, making it if need be, and publish the changes if the block ends well."""
    try:
        _prepare(directory)
        with FileLock(directory.path / "lock", timeout=wait):
            if not directory.exists() and not any(directory.segment_folder.glob("*.arrow")):
                directory.write_manifest(Manifest())
            writer = Writer(directory)
            try:
                yield writer
                writer.publish()
            finally:
                _sweep(directory)
    except Timeout:
        raise IndexBusy(
            f"another process is writing to the index at {directory.path}; try again when it ends"
        ) from None
    except OSError as error:
        raise StorageError(f"cannot write the index at {directory.path}: {error}") from error


def _prepare(directory: IndexDirectory) -> None:
    if directory.exists() or (
        directory.segment_folder.is_dir() and (directory.path / "catalog.sqlite").exists()
    ):
        return
    directory.path.mkdir(parents=True, exist_ok=True)
    if {entry.name for entry in directory.path.iterdir()} - _OWN_FILES or not _only_segments(directory):
        raise InvalidRequest(f"{directory.path} holds other files; give the index a folder of its own")
    directory.segment_folder.mkdir(exist_ok=True)
    with suppress(FileExistsError), (directory.path / ".gitignore").open("x") as ignore:
        ignore.write("*\n")  # the index holds copies of source code, which no one means to commit


def _only_segments(directory: IndexDirectory) -> bool:
    return all(path.suffix == ".arrow" for path in directory.segment_folder.glob("*"))


def _sweep(directory: IndexDirectory) -> None:
    """Delete what the manifest does not name. Readers that have it mapped go on reading it."""
    manifest = Manifest.decode(directory.manifest_path.read_bytes())
    names = {entry.name for entry in manifest.segments}
    for path in [*directory.segment_folder.glob("*.arrow"), *directory.segment_folder.glob("draft")]:
        if path.stem not in names:
            path.unlink()
    with suppress(StorageError):  # stale entries are harmless, and the next writer tries again
        directory.catalog.retain(names)

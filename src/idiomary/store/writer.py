"""Change an index. Nothing shows until the manifest is replaced, so a crash leaves the last state whole."""

import time
from bisect import bisect_left
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace

import numpy as np

from idiomary.errors import IndexBusy, StorageError
from idiomary.sast.graph import Array
from idiomary.store.building import merge
from idiomary.store.index import StoredIndex
from idiomary.store.links import Links
from idiomary.store.manifest import Manifest, SegmentEntry
from idiomary.store.relinking import Runner, relink
from idiomary.store.segment import Segment
from idiomary.store.snapshot import Snapshot

# About 55 MB of source. This bounds the writer's memory; each segment costs a query about 0.2 ms.
SEGMENT_NODES = 2_500_000
_MAX_SMALL_SEGMENTS = 6
_MAX_DEAD_SHARE = 0.1


@dataclass
class _Held:
    entry: SegmentEntry
    segment: Segment
    live: Array
    links: Links = field(default_factory=Links.empty)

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
    def __init__(self, directory: StoredIndex, version: str | None, snapshot: Snapshot, run: Runner) -> None:
        """Begin from a snapshot, to replace that version of the manifest. `run` does the linking."""
        self.directory, self._version, self._snapshot, self._run = directory, version, snapshot, run
        self.replaced = snapshot.manifest.files  # which readers may be using
        self.repositories = dict(snapshot.manifest.repositories)
        self.model = snapshot.manifest.model
        self._held = [
            _Held(entry, segment, owner >= 0, links)
            for entry, segment, owner, links in zip(
                snapshot.manifest.segments, snapshot.segments, snapshot.owners, snapshot.links, strict=True
            )
        ]
        self._unwritten: list[tuple[Segment, Array]] = []
        self._changed: set[str] = set()  # the languages in which files came or went

    def files(self, repository: str) -> dict[str, StoredFile]:
        """A repository's files by path, as they were when writing began."""
        snapshot = self._snapshot
        if repository not in snapshot.manifest.repositories:
            return {}
        found = {}
        wanted = bisect_left(snapshot.repositories, repository)
        for position, (segment, owner) in enumerate(zip(snapshot.segments, snapshot.owners, strict=True)):
            if len(files := np.flatnonzero(owner == wanted)):
                paths = segment.texts.field("path").take(files).to_pylist()
                for path, digest, file in zip(
                    paths, segment.files["digest"][files].tolist(), files, strict=True
                ):
                    found[path] = StoredFile(digest, position, int(file))
        return found

    def drop(self, file: StoredFile) -> None:
        held = self._held[file.segment]
        held.live[file.number] = False
        self._changed.add(held.segment.text("language", file.number))

    def add(self, segment: Segment, live: Array | None = None) -> None:
        self._changed.update(segment.languages[0])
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
        """Segments first, then their links, then the catalog, then the manifest."""
        self._flush()
        self._rewrite(self._worth_rewriting())
        for position, links in relink(self._pending(), self._changed, self._run):
            held, (name, stamp) = self._held[position], self.directory.write_file(links)
            held.entry = replace(held.entry, links=name, links_stamp=stamp)
            held.links = self.directory.open_links(held.entry)
        snapshot = self._pending()
        snapshot.fill_catalog()
        manifest = replace(snapshot.manifest, retired=self._retired(snapshot.manifest.files))
        self.directory.storage.write_manifest(manifest.encode(), self._version)

    def _pending(self) -> Snapshot:
        entries = [
            replace(
                held.entry,
                stamp=held.segment.stamp,
                dead=np.flatnonzero(~held.live).tolist(),
                links_stamp=held.links.stamp,
            )
            for held in self._held
        ]
        generation, versions = self._snapshot.manifest.generation + 1, dict(self.directory.versions or {})
        manifest = Manifest(entries, self.repositories, self.model, generation, versions=versions)
        segments, links = [held.segment for held in self._held], [held.links for held in self._held]
        return replace(self._snapshot, manifest=manifest, segments=segments, links=links)

    def _retired(self, live: list[str]) -> dict[str, float]:
        now = time.time()
        ends = self._snapshot.manifest.retired | dict.fromkeys(self.replaced, now + self.directory.grace)
        return {name: end for name, end in ends.items() if end > now and name not in live}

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
            entry = SegmentEntry(*self.directory.write_file(merged))
            # The mapped copy takes the place of the one in memory.
            self._held.append(
                _Held(entry, self.directory.open_segment(entry), np.ones(len(merged.files), bool))
            )


def _size(segment: Segment, live: Array) -> int:
    """In nodes, and one for each file, so that no file weighs nothing."""
    return int((segment.files["nodes"][live] + 1).sum())


@contextmanager
def writing(directory: StoredIndex, run: Runner) -> Iterator[Writer]:
    """Lock the index, making it if need be, and publish the changes if the block ends well."""
    with locked(directory):
        if not directory.exists() and not directory.holds_segments():
            directory.storage.write_manifest(Manifest(versions=dict(directory.versions or {})).encode(), None)
        writer = Writer(directory, *directory.latest(), run)
        try:
            yield writer
            writer.publish()
        finally:
            directory.sweep()


@contextmanager
def locked(directory: StoredIndex, *, waiting: Callable[[], None] | None = None) -> Iterator[None]:
    """Keep other writers out. If there is one already, raise `IndexBusy`, or call `waiting` and wait."""
    try:
        with ExitStack() as held:
            try:
                held.enter_context(directory.storage.writing(0))
            except IndexBusy:
                if not waiting:
                    raise
                waiting()
                held.enter_context(directory.storage.writing(-1))
            yield
    except OSError as error:
        raise StorageError(f"cannot write the index at {directory.location}: {error}") from error

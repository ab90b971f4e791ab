"""Bring repositories up to date. A file is parsed only if its bytes or its module name changed."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial

from xxhash import xxh3_64_intdigest

from idiomary.engine.executor import Executor
from idiomary.engine.extraction import Batch, extract
from idiomary.errors import IdiomaryError, NameConflict, NotFound, SourceError, UnreadableFile
from idiomary.neural.embedder import Embedder
from idiomary.sources import Source, open_source
from idiomary.store.building import FileRecord
from idiomary.store.manifest import Repository
from idiomary.store.segment import Segment
from idiomary.store.writer import Writer

Progress = Callable[[str, int, int], None]  # a repository, how many of its files are read, and of how many

# Large enough that a batch's fixed costs vanish, small enough that all cores finish together.
_BATCH_BYTES = 1_000_000


@dataclass(frozen=True)
class SourceSpec:
    """A folder, file, archive or git URL, with the name and the git ref to index it under."""

    location: str | os.PathLike[str]
    name: str | None = None
    ref: str | None = None


SourceLike = str | os.PathLike[str] | SourceSpec


def specs_of(sources: SourceLike | Sequence[SourceLike]) -> list[SourceSpec]:
    listed = [sources] if isinstance(sources, str | os.PathLike | SourceSpec) else sources
    return [each if isinstance(each, SourceSpec) else SourceSpec(each) for each in listed]


@dataclass
class Change:
    source: int
    parsed: int = 0
    removed: int = 0


class Update:
    """One run over some sources. A source that fails leaves its repository as it was."""

    def __init__(self, writer: Writer, *, replace: bool, progress: Progress | None) -> None:
        self._writer = writer
        self._replace = replace
        self._progress = progress
        self.changes: dict[str, Change] = {}
        self.failures: list[IdiomaryError] = []

    def run(self, specs: Sequence[SourceSpec], executor: Executor, embedder: Embedder) -> None:
        work = partial(_prepare, embedder, self._writer.model)
        for segment in executor.map(work, _batches(self._changed_files(specs))):
            self._writer.add(segment)

    def _changed_files(self, specs: Sequence[SourceSpec]) -> Iterator[tuple[FileRecord, bytes]]:
        for position, spec in enumerate(specs):
            name = None
            try:
                with open_source(
                    spec.location, name=spec.name, ref=spec.ref, waiting=self._fetching
                ) as source:
                    if self._admit(source):
                        name = source.name
                        yield from self._read(source, position)
            except (SourceError, NameConflict) as failure:
                if name:  # some of its files are on their way in
                    raise
                self.failures.append(failure)

    def _fetching(self) -> None:
        if self._progress:
            self._progress("Fetching", 0, 1)

    def _admit(self, source: Source) -> bool:
        """Whether the source is still to be read."""
        known = self._writer.repositories.get(source.name)
        if known and known.location != source.location and (source.name in self.changes or not self._replace):
            raise NameConflict(
                f"the name {source.name!r} belongs to {known.location}, so {source.location} was not "
                "indexed; give it another with --name, or take the name over with --replace"
            )
        if not source.paths:
            kept = f"; {source.name!r} is unchanged (`idiomary remove` removes it)" if known else ""
            raise SourceError(f"{source.location} holds no Python file or notebook that can be read{kept}")
        return source.name not in self.changes

    def _read(self, source: Source, position: int) -> Iterator[tuple[FileRecord, bytes]]:
        stored = self._writer.files(source.name)
        skipped = {entry.path: entry.reason for entry in source.skipped}
        change = self.changes[source.name] = Change(position)
        for done, path in enumerate(source.paths, 1):
            if self._progress:
                self._progress(source.name, done, len(source.paths))
            try:
                data = source.read(path)
            except UnreadableFile as error:
                skipped[path] = str(error)
                continue
            module = source.module(path)
            digest = xxh3_64_intdigest(data, seed=xxh3_64_intdigest(module.encode()))
            previous = stored.pop(path, None)
            if previous is None or previous.digest != digest:
                if previous:
                    self._writer.drop(previous)
                change.parsed += 1
                yield FileRecord(source.name, path, module, digest), data
        for gone in stored.values():
            self._writer.drop(gone)
        change.removed = len(stored)
        now = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        self._writer.repositories[source.name] = Repository(
            source.location, source.commit, source.link, sorted(source.modified), skipped, now
        )


def _prepare(embedder: Embedder, model: str, batch: Batch) -> Segment:
    return embed(embedder, model, extract(batch)) if model else extract(batch)


def embed(embedder: Embedder, model: str, segment: Segment) -> Segment:
    from idiomary.idioms.guide import embedded  # a run that finds nothing new never pays for importing Numba

    return embedded(segment, embedder, model)


def _batches(files: Iterator[tuple[FileRecord, bytes]]) -> Iterator[Batch]:
    batch: Batch = []
    size = 0
    for record, data in files:
        batch.append((record, data))
        size += len(data) + 500  # even an empty file costs something
        if size >= _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def remove(writer: Writer, name: str) -> None:
    if name not in writer.repositories:
        raise NotFound(f"no repository is named {name!r}; `idiomary status` lists them")
    for file in writer.files(name).values():
        writer.drop(file)
    del writer.repositories[name]

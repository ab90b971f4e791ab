"""Bring repositories up to date. A file is parsed only if its bytes, or its place in the project, changed."""

import json
import os
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial
from typing import TypeVar

from xxhash import xxh3_64_intdigest

from idiomary.engine.executors.local import Executor
from idiomary.engine.indexing.extraction import extract
from idiomary.errors import IdiomaryError, NameConflict, NotFound, SourceError, UnreadableFile
from idiomary.languages import FILE_RULES
from idiomary.neural.embedder import Embedder
from idiomary.sources import ReadFailed, Source, location_of, open_source
from idiomary.store.building import FileRecord
from idiomary.store.manifest import Repository
from idiomary.store.segment import Segment
from idiomary.store.writer import Writer

Progress = Callable[[str, int, int], None]  # a repository, how many of its files are read, and of how many
Files = TypeVar("Files")
Content = TypeVar("Content", bytes, str | None)

# A batch is large enough that its fixed costs vanish, and small enough that all cores finish together.
_BATCH_BYTES = 1_000_000


@dataclass(frozen=True)
class SourceSpec:
    """A folder, file, archive or git URL, with the name and the git ref to index it under."""

    location: str | os.PathLike[str]
    name: str | None = None
    ref: str | None = None
    reuse: bool = False
    """For a query: use the repository that has this location, keep its pin, and add no file twice."""


SourceLike = str | os.PathLike[str] | SourceSpec


def specs_of(sources: SourceLike | Sequence[SourceLike]) -> list[SourceSpec]:
    listed = [sources] if isinstance(sources, str | os.PathLike | SourceSpec) else sources
    return [each if isinstance(each, SourceSpec) else SourceSpec(each) for each in listed]


@dataclass
class Change:
    source: int
    parsed: int = 0
    removed: int = 0
    pinned: bool = False


class Update:
    """One run over some sources. A source that fails leaves its repository as it was."""

    def __init__(self, writer: Writer, *, replace: bool, progress: Progress | None) -> None:
        self._writer = writer
        self._replace = replace
        self._progress = progress
        self.changes: dict[str, Change] = {}
        self.failures: list[IdiomaryError] = []

    def run(self, specs: Sequence[SourceSpec], executor: Executor, embedder: Embedder) -> None:
        work = partial(prepare, extract, embedder, self._writer.model)
        for segment in executor.map(work, batches(self._changed_files(specs))):
            self._writer.add(segment)

    def _changed_files(self, specs: Sequence[SourceSpec]) -> Iterator[tuple[FileRecord, bytes]]:
        for position, spec in enumerate(specs):
            name = None
            try:
                held = self._holder(spec.location) if spec.reuse else None
                if held and self._writer.repositories[held].is_pinned:
                    self.changes.setdefault(held, Change(position, pinned=True))
                    continue
                with open_source(
                    spec.location, FILE_RULES, name=held or spec.name, ref=spec.ref, waiting=self._fetching
                ) as source:
                    if spec.reuse and not held:
                        self._refuse_overlap(source)
                    if self._admit(source):
                        name = source.name
                        yield from self._read(source, position, at_ref=spec.ref is not None)
            except (SourceError, NameConflict) as failure:
                if name:  # Some of its files are already being written, so the whole run must fail.
                    raise
                self.failures.append(failure)

    def _holder(self, spec: str | os.PathLike[str]) -> str | None:
        """The repository that has a source's location. Among several, one that is not pinned."""
        location, known = location_of(spec), self._writer.repositories
        names = [name for name, repository in known.items() if repository.location == location]
        return min(names, key=lambda name: (known[name].is_pinned, name), default=None)

    def _refuse_overlap(self, source: Source) -> None:
        here = _folder(source.location)
        for name, repository in self._writer.repositories.items():
            there = _folder(repository.location)
            is_nested = here.startswith(there) or there.startswith(here)
            if is_nested and _on_disk(here, source.paths) & _on_disk(there, self._writer.files(name)):
                raise NameConflict(
                    f"{source.location} shares files with the repository {name!r}, and they would count "
                    "twice; query that with --repo, or add the source with `idiomary index`"
                )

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
            empty = f"{source.location} holds no {FILE_RULES.description} that can be read"
            raise SourceError(("; ".join(source.withheld) or empty) + kept)
        return source.name not in self.changes

    def _read(self, source: Source, position: int, *, at_ref: bool) -> Iterator[tuple[FileRecord, bytes]]:
        stored = self._writer.files(source.name)
        skipped = {entry.path: entry.reason for entry in source.skipped}
        failed = set(source.unread)
        change = self.changes[source.name] = Change(position)
        for done, path in enumerate(source.paths, 1):
            if self._progress:
                self._progress(source.name, done, len(source.paths))
            try:
                data = source.read(path)
            except UnreadableFile as error:
                skipped[path] = str(error)
                if isinstance(error, ReadFailed):
                    failed.add(path)
                continue
            module, role = source.module(path), source.role(path)
            targets = dict(source.import_targets(path, data))
            place = module + (json.dumps(targets, sort_keys=True) if targets else "")
            digest = xxh3_64_intdigest(data, seed=xxh3_64_intdigest(place.encode(), seed=role))
            previous = stored.pop(path, None)
            if previous is None or previous.digest != digest:
                if previous:
                    self._writer.drop(previous)
                change.parsed += 1
                record = FileRecord(source.name, path, module, digest, language=source.language(path))
                yield replace(record, role=role, targets=targets), data
        kept = {path for path in stored if path in failed or path.startswith(source.unlisted)}
        kept |= self._possibly_tracked(source, stored)
        for gone in stored.keys() - kept:
            self._writer.drop(stored[gone])
        change.removed = len(stored) - len(kept)
        self._report_unread(source, kept, skipped)
        now = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        self._writer.repositories[source.name] = Repository(
            source.location,
            source.commit,
            source.link,
            sorted(source.modified | kept),
            skipped,
            now,
            not at_ref,
            source.omissions,
        )

    def _possibly_tracked(self, source: Source, missing: Iterable[str]) -> set[str]:
        """The indexed files that may be missing only because git failed and an ignore file matches them."""
        known = self._writer.repositories.get(source.name)
        if not known:
            return set()
        # If git gave no commit last time either, only the files that were kept then can be tracked ones.
        candidates = missing if known.commit else set(known.modified).intersection(missing)
        return {path for path in candidates if source.may_be_tracked(path)}

    def _report_unread(self, source: Source, kept: set[str], skipped: dict[str, str]) -> None:
        """Note each kept file among those skipped, and fail the run if the repository is not up to date."""
        for path in sorted(kept):
            skipped[path] = f"{skipped.get(path, 'could not be reached')}; its last indexed version is kept"
        problems = list(source.withheld)
        if kept:
            files = f"{min(kept)} and {len(kept) - 1:,} more" if len(kept) > 1 else min(kept)
            problems.append(f"the last indexed version is kept of {files}, which could not be read")
        if problems:
            self.failures.append(SourceError(f"{source.name!r} is not up to date: {'; '.join(problems)}"))


def _folder(location: str) -> str:
    return location.removeprefix("file://").rstrip("/") + "/"


def _on_disk(folder: str, paths: Collection[str]) -> set[str]:
    """Where the files of a source lie. A source that is one file lists that file under its own name."""
    return {
        folder[:-1] if len(paths) == 1 and folder.endswith(f"/{path}/") else folder + path for path in paths
    }


def prepare(extracting: Callable[[Files], Segment], embedder: Embedder, model: str, batch: Files) -> Segment:
    """A worker's task."""
    return embed(embedder, model, extracting(batch)) if model else extracting(batch)


def embed(embedder: Embedder, model: str, segment: Segment) -> Segment:
    from idiomary.idioms.guided.guide import (
        embedded,  # a run that finds nothing new never pays for importing Numba
    )

    return embedded(segment, embedder, model)


def batches(files: Iterable[tuple[FileRecord, Content]]) -> Iterator[list[tuple[FileRecord, Content]]]:
    batch: list[tuple[FileRecord, Content]] = []
    size = 0
    for record, content in files:
        batch.append((record, content))
        size += (len(content) if content else 0) + 500  # Even an empty file costs something.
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

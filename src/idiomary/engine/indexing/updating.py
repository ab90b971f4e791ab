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
from idiomary.engine.indexing.fetching import Fetcher, Unmoved, reading_rules
from idiomary.engine.indexing.specs import Discovered, SourceSpec, rediscovered
from idiomary.errors import IdiomaryError, NameConflict, SourceError, UnreadableFile
from idiomary.languages import FILE_RULES
from idiomary.neural.embedder import Embedder
from idiomary.sources import ReadFailed, Source, location_of
from idiomary.store.building import FileRecord
from idiomary.store.manifest import Repository
from idiomary.store.segment import Segment
from idiomary.store.writer import Writer

Progress = Callable[[str, int, int], None]  # a repository, how many of its files are read, and of how many
Files = TypeVar("Files")
Content = TypeVar("Content", bytes, str | None)

# A batch is large enough that its fixed costs vanish, and small enough that all cores finish together.
_BATCH_BYTES = 1_000_000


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
        with Fetcher(specs, self._writer.repositories, self._fetching) as fetcher:
            for segment in executor.map(work, batches(self._changed_files(specs, fetcher))):
                self._writer.add(segment)

    def _changed_files(
        self, specs: Sequence[SourceSpec], fetcher: Fetcher
    ) -> Iterator[tuple[FileRecord, bytes]]:
        for position, spec in enumerate(specs):
            name = None
            try:
                held = self._holder(spec.location) if spec.reuse else None
                if held and self._writer.repositories[held].is_pinned:
                    self.changes.setdefault(held, Change(position, pinned=True))
                    continue
                if held and (known := self._writer.repositories[held]).organisation:
                    spec = rediscovered(held, known)
                with fetcher.open(position, held or spec.name) as source:
                    if isinstance(source, Source) and spec.reuse and not held:
                        self._refuse_overlap(source)
                    if not source or not self._admit(source, spec):
                        continue
                    name = source.name
                    self.changes[name] = Change(position)
                    if isinstance(source, Source):
                        yield from self._read(source)
                    self._stamp(name, spec)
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

    def _admit(self, source: Source | Unmoved, spec: SourceSpec) -> bool:
        """Whether the source is still to be read."""
        known = self._writer.repositories.get(source.name)
        if known and known.location != source.location and (source.name in self.changes or not self._replace):
            option = "--prefix" if isinstance(spec, Discovered) else "--name"
            raise NameConflict(
                f"the name {source.name!r} belongs to {known.location}, so {source.location} was not "
                f"indexed; give it another with {option}, or take the name over with --replace"
            )
        # An organisation has repositories with no code. They are recorded, so as not to be fetched again.
        if isinstance(source, Source) and not source.paths and not isinstance(spec, Discovered):
            kept = f"; {source.name!r} is unchanged (`idiomary remove` removes it)" if known else ""
            empty = f"{source.location} holds no {FILE_RULES.description} that can be read"
            raise SourceError(("; ".join(source.withheld) or empty) + kept)
        return source.name not in self.changes

    def _read(self, source: Source) -> Iterator[tuple[FileRecord, bytes]]:
        stored = self._writer.files(source.name)
        skipped = {entry.path: entry.reason for entry in source.skipped}
        failed = set(source.unread)
        change = self.changes[source.name]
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
        self._writer.repositories[source.name] = Repository(
            source.location,
            source.commit,
            source.link,
            sorted(source.modified | kept),
            skipped,
            indexed_at="",
            omissions=source.omissions,
            read_by="" if failed or kept else reading_rules(),
        )

    def _stamp(self, name: str, spec: SourceSpec) -> None:
        """Record when and on whose word a repository was found to be as the index now has it."""
        now = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        record = replace(self._writer.repositories[name], indexed_at=now, follows_head=spec.ref is None)
        if isinstance(spec, Discovered):
            record = replace(
                record,
                link=f"{spec.files_url}{record.commit}/",
                organisation=spec.organisation,
                listed_with_token=spec.listed_with_token,
            )
        else:
            record = replace(record, organisation="")
        self._writer.repositories[name] = record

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


def remove(writer: Writer, names: Collection[str]) -> None:
    """Their source leaves the disk too."""
    for name in names:
        for file in writer.files(name).values():
            writer.drop(file)
        del writer.repositories[name]
    if names:
        writer.compact()

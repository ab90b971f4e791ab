"""What each operation does to the index. Running one again after an interruption does no harm."""

import os
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from idiomary.engine.embedded import Engine
from idiomary.engine.indexing.discovery import Discovery
from idiomary.engine.indexing.specs import SourceSpec
from idiomary.engine.interface import IndexingIncomplete
from idiomary.errors import NotFound
from idiomary.rpc.convert import snake_case, to_arguments, to_fields
from idiomary.rpc.model_files import model_file
from idiomary.rpc.v1 import indexer_pb2 as wire
from idiomary.serving.logs import log
from idiomary.sources.hosts import Organisation
from idiomary.store.index import StoredIndex
from idiomary_indexer.job import Job
from idiomary_indexer.reach import Reach
from idiomary_indexer.registry import Registry

# Each group of sources is published, so a crash costs at most one. Smaller groups would make small segments.
_GROUP = 16
# Publishing is most of what a group costs if nothing in it has changed, so the next one is then larger.
_GROWTH, _LARGEST_GROUP = 4, 256


class Changes:
    def __init__(self, engine: Engine, directory: StoredIndex, reach: Reach, registry: Registry) -> None:
        self._engine, self._directory, self._reach, self._registry = engine, directory, reach, registry

    def make_index(self) -> None:
        """An empty one, if there is none. It may have been deleted, to be rebuilt, while the server ran."""
        if not self._directory.exists():
            self._engine.index([], embeddings=False)

    def perform(self, job: Job) -> None:
        getattr(self, snake_case(job.operation.method))(job.request, job)

    def add_repositories(self, request: wire.AddRepositoriesRequest, job: Job) -> None:
        sources = [SourceSpec(**to_arguments(source)) for source in request.sources]
        organisations = [Organisation(**to_arguments(each)) for each in request.organisations]
        # Check each source again, since links and settings may have changed while it was queued.
        for location in [each.location for each in sources] + [each.location for each in organisations]:
            self._reach.check(os.fspath(location))
        embeddings = request.embeddings if request.HasField("embeddings") else None
        options: dict[str, Any] = {"embeddings": embeddings, "replace": request.replace}
        self._index(sources, job, remember=True, **options)
        if organisations:
            found = self._discover(organisations, job)
            followed, fruitful = self._registry.organisations(), set(found.positions.values())
            for position, organisation in enumerate(organisations):
                # A mistyped address is not kept, but new choices are, or what they exclude would come back.
                if position in fruitful or organisation.location in followed:
                    self._registry.follow(organisation)
            positions = [len(sources) + found.positions[name] for name in found.specs]
            self._index(list(found.specs.values()), job, positions, **options)
            self._remove(found.gone, job)

    def sync_repositories(self, request: wire.SyncRepositoriesRequest, job: Job) -> None:
        self.make_index()
        organisations = list(self._registry.organisations().values())
        if request.repositories:
            return self._sync_some(request.repositories, organisations, job)
        withdrawn = self._registry.withdrawn()
        found = self._discover(organisations, job)
        # An entry may have been taken off the list in favour of the very organisation that failed.
        gone = {*found.gone, *(() if found.failures else withdrawn - found.held_already)}
        declared = self._registry.declared().sources
        self._remove(sorted(gone - declared.keys()), job)
        self._index([spec for name, spec in found.specs.items() if name not in declared], job)
        sources = [source for source in self._registry.sources([]) if source.name not in withdrawn]
        return self._index(sources, job, replace=True)

    def _sync_some(self, names: Sequence[str], organisations: list[Organisation], job: Job) -> None:
        """A push may name a repository that is new to its organisation."""
        known = self._registry.known()
        if old := [name for name in names if name in known]:
            self._index(self._registry.sources(old), job, replace=True)
        if new := [name for name in names if name not in known]:
            self._index(list(self._discover(organisations, job, only=new).specs.values()), job)

    def remove_repository(self, request: wire.RemoveRepositoryRequest, job: Job) -> None:
        with suppress(NotFound):  # An organisation may have no repository left.
            self._engine.remove(request.name)
        self._registry.forget([request.name])

    def compact_index(self, request: wire.CompactIndexRequest, job: Job) -> None:
        self._engine.compact()

    def embed_index(self, request: wire.EmbedIndexRequest, job: Job) -> None:
        with model_file(request.model_file) as path:
            name = self._engine.embed(path if request.HasField("model_file") else None, progress=job.progress)
        job.report(model=name)

    def train_model(self, request: wire.TrainModelRequest, job: Job) -> None:
        from idiomary.engine.indexing.training import Training

        model = self._engine.train(Training(**to_arguments(request)), progress=job.progress)
        with model_file() as path:
            model.save(path)
            job.report(model_file=path.read_bytes())

    def _discover(
        self, organisations: list[Organisation], job: Job, only: Collection[str] | None = None
    ) -> Discovery:
        self.make_index()
        found = Discovery(self._registry.indexed(), job.progress).run(organisations, only)
        job.fail(found.failures)
        return found

    def _remove(self, names: list[str], job: Job) -> None:
        if names:
            self._engine.remove_all(names)
            self._registry.forget(names)
            job.report(result={"removed": names})
            log("repositories removed", repositories=names)

    def _index(
        self,
        sources: Sequence[SourceSpec],
        job: Job,
        positions: Sequence[int] = (),
        *,
        remember: bool = False,
        **options: Any,
    ) -> None:
        """`positions` are what each source counts as in the request, if not its own."""
        positions = positions or range(len(sources))
        first, size = 0, _GROUP
        while group := sources[first : first + size]:
            try:
                response = self._engine.index(group, progress=job.progress, **options)
            except IndexingIncomplete as incomplete:
                response = incomplete.response
                job.fail(incomplete.failures)
            changes = [
                replace(change, source=positions[first + change.source]) for change in response.repositories
            ]
            for change in changes if remember else ():
                self._registry.remember(change.status.name, change.status.location, sources[change.source])
            job.report(result={"repositories": to_fields(changes)})
            is_quiet = bool(changes) and not any(change.parsed for change in changes)
            first, size = first + size, min(size * _GROWTH, _LARGEST_GROUP) if is_quiet else _GROUP

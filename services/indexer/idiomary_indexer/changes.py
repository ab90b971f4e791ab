"""What each operation does to the index. Running one again after an interruption does no harm."""

import os
from dataclasses import replace
from typing import Any

from idiomary.engine.embedded import Engine
from idiomary.engine.indexing.updating import SourceSpec
from idiomary.engine.interface import IndexingIncomplete
from idiomary.rpc.convert import snake_case, to_arguments, to_fields
from idiomary.rpc.model_files import model_file
from idiomary.rpc.v1 import indexer_pb2 as wire
from idiomary.store.index import StoredIndex
from idiomary_indexer.job import Job
from idiomary_indexer.reach import Reach
from idiomary_indexer.registry import Registry

# Each group of sources is published, so a crash costs at most one. Smaller groups would make small segments.
_GROUP = 16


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
        # Check each source again, since links and settings may have changed while it was queued.
        for source in sources:
            self._reach.check(os.fspath(source.location))
        embeddings = request.embeddings if request.HasField("embeddings") else None
        self._index(sources, job, remember=True, embeddings=embeddings, replace=request.replace)

    def sync_repositories(self, request: wire.SyncRepositoriesRequest, job: Job) -> None:
        self.make_index()
        for name in self._registry.withdrawn():
            if not request.repositories:
                self._remove(name)
        self._index(self._registry.sources(list(request.repositories)), job, replace=True)

    def remove_repository(self, request: wire.RemoveRepositoryRequest, job: Job) -> None:
        self._remove(request.name)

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

    def _remove(self, name: str) -> None:
        self._engine.remove(name)
        self._registry.forget(name)

    def _index(self, sources: list[SourceSpec], job: Job, *, remember: bool = False, **options: Any) -> None:
        for first in range(0, len(sources), _GROUP):
            try:
                response = self._engine.index(
                    sources[first : first + _GROUP], progress=job.progress, **options
                )
            except IndexingIncomplete as incomplete:
                response = incomplete.response
                job.fail(incomplete.failures)
            changes = [replace(change, source=first + change.source) for change in response.repositories]
            for change in changes if remember else ():
                self._registry.remember(change.status.name, change.status.location, sources[change.source])
            job.report(result={"repositories": to_fields(changes)})

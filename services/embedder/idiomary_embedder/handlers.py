"""EmbedderService. A batch is one forest, made of its requests' trees."""

import numpy as np

from idiomary.errors import NotFound
from idiomary.neural.embedder import LocalEmbedder
from idiomary.neural.forest import HOLE, Forest
from idiomary.rpc.v1.embedder_pb2 import EmbedRequest, EmbedResponse
from idiomary.sast.graph import Array
from idiomary.serving.access import Permissions
from idiomary.serving.backends.remote_embedder import forest_of
from idiomary.serving.batching import Batcher
from idiomary.store.index import StoredIndex
from idiomary.store.manifest import Manifest


class Embedder:
    def __init__(self, directory: StoredIndex, device: str, threads: int, queue: int, batch: int) -> None:
        self._directory = directory
        self._local = LocalEmbedder(directory.model_folder, device)
        self._queue = Batcher("embedder", self._embed_all, threads=threads, queue=queue, batch=batch)
        self._version: str | None = None

    def embed(self, request: EmbedRequest, _: Permissions) -> EmbedResponse:
        forest = forest_of(request)
        self._directory.model_path(request.model)
        return EmbedResponse(vectors=self._queue.submit((request.model, forest), request.model).tobytes())

    def refresh(self) -> None:
        """Load the latest snapshot's model before a request needs it. Its segments are never fetched."""
        storage = self._directory.storage
        if not (version := storage.version()):
            raise NotFound(f"there is no index at {storage.location} yet; the indexer makes it")
        if version != self._version and (model := Manifest.decode(storage.read_manifest()[0]).model):
            self._directory.model_path(model)
            byte = np.zeros(1, np.uint8)
            self._local.embed(model, Forest(np.arange(2), byte, byte, np.zeros(1, np.int32), [HOLE]))
        self._version = version

    def _embed_all(self, requests: list[tuple[str, Forest]]) -> list[Array]:
        models, forests = zip(*requests, strict=True)
        vectors = self._local.embed(models[0], Forest.joined(forests))
        return np.split(vectors, np.cumsum(list(map(len, forests)))[:-1])

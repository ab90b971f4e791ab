"""The engine's interface, answered by a server."""

import os
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from idiomary.engine import requests
from idiomary.engine.answers import IndexResponse, StatusResponse
from idiomary.engine.interface import Index, IndexingIncomplete, Only, listed, repositories_matching
from idiomary.engine.requests import Answer, Request
from idiomary.errors import IdiomaryError, ModelError, NameConflict, NotFound, SourceError
from idiomary.rpc.channels import Peer
from idiomary.rpc.convert import request_fields, to_answer
from idiomary.rpc.failures import error_for
from idiomary.rpc.v1.indexer_pb2 import Operation

if TYPE_CHECKING:
    from idiomary.engine.indexing.specs import SourceLike
    from idiomary.engine.indexing.training import Training
    from idiomary.engine.indexing.updating import Progress
    from idiomary.neural.model import Model


class Client(Index):
    """Raises the errors that the engine would. One client may serve many threads."""

    def __init__(self, searcher: Peer, indexer: Peer) -> None:
        self._searcher, self._indexer = searcher, indexer

    def with_token(self, token: str | None) -> "Client":
        """A client for another caller, on the same connections."""
        return Client(replace(self._searcher, token=token or ""), replace(self._indexer, token=token or ""))

    def answer(self, request: Request[Answer]) -> Answer:
        if isinstance(request.visible, Only):
            return self._among(request.visible, request)
        if isinstance(request, requests.Status):
            return cast(Answer, self._status(request))
        response = self._searcher.call("SearcherService", type(request).__name__, **request_fields(request))
        return cast(Answer, to_answer(response))

    def index(
        self,
        sources: "SourceLike | Sequence[SourceLike]",
        *,
        embeddings: bool | None = None,
        replace: bool = False,
        progress: "Progress | None" = None,
    ) -> IndexResponse:
        """The indexer reads the sources itself, so a path must be one that it can see."""
        from idiomary.engine.indexing.specs import specs_of

        specs, organisations = specs_of(sources)
        operation = self._operate(
            "AddRepositories",
            progress,
            sources=[{**vars(spec), "location": _anchored(spec.location)} for spec in specs],
            organisations=list(map(vars, organisations)),
            embeddings=embeddings,
            replace=replace,
        )
        return _indexed(operation)

    def sync(
        self, repositories: Collection[str] = (), *, progress: "Progress | None" = None
    ) -> IndexResponse:
        """Have the indexer read some or all of its repositories again."""
        return _indexed(self._operate("SyncRepositories", progress, repositories=listed(repositories)))

    def embed(
        self, model: str | os.PathLike[str] | None = None, *, progress: "Progress | None" = None
    ) -> str:
        try:
            data = Path(model).read_bytes() if model else None
        except OSError as error:
            raise ModelError(f"there is no model at {model}") from error
        return _whole(self._operate("EmbedIndex", progress, model_file=data)).model

    def train(self, settings: "Training | None" = None, *, progress: "Progress | None" = None) -> "Model":
        from idiomary.engine.indexing.training import Training
        from idiomary.neural.model import Model
        from idiomary.rpc.model_files import model_file

        defaults = vars(Training())
        fields = {
            name: value for name, value in vars(settings or Training()).items() if value != defaults[name]
        }
        with model_file(_whole(self._operate("TrainModel", progress, **fields)).model_file) as path:
            return Model.load(path)

    def remove(self, name: str) -> None:
        _whole(self._operate("RemoveRepository", None, name=name))

    def compact(self) -> None:
        _whole(self._operate("CompactIndex", None))

    def _among(self, only: Only, request: Request[Answer]) -> Answer:
        """A server refuses a repository that does not exist and reads no names as all, so ask which exist."""
        status = self.status()
        if names := sorted(only.among(each.name for each in status.repositories)):
            # Naming them as a filter too holds the limit on a server from before `visible`.
            chosen = sorted(repositories_matching(request.repositories or names, names))
            return self.answer(replace(request, visible=names, repositories=chosen))
        if isinstance(request, requests.Status) and not request.repositories:
            return cast(Answer, replace(status, repositories=[], segments=0, size_bytes=0))
        raise NotFound("none of the repositories that you may read is indexed")

    def _status(self, request: requests.Status) -> StatusResponse:
        """Join the server's pages into one answer."""
        fields = request_fields(request)
        whole = page = self._searcher.call("StatusService", "Status", **fields)
        while page.next_page_token:
            fields |= {"verify": False, "page_token": page.next_page_token}
            page = self._searcher.call("StatusService", "Status", **fields)
            whole.repositories.extend(page.repositories)
        answer: StatusResponse = to_answer(whole)
        return replace(answer, next_page_token="")

    def _operate(self, method: str, progress: "Progress | None", **fields: Any) -> Operation:
        """Start an operation and wait for its end. An interrupt cancels it; a lost connection does not."""
        operation: Operation = self._indexer.call("IndexerService", method, **fields).operation
        try:
            for news in self._indexer.stream("IndexerService", "WatchOperation", id=operation.id):
                operation = news.operation
                if progress and operation.step:
                    progress(operation.step, operation.done, operation.total)
        except KeyboardInterrupt:
            with suppress(IdiomaryError):
                self._indexer.call("IndexerService", "CancelOperation", id=operation.id)
            raise
        return operation


def _anchored(location: str | os.PathLike[str]) -> str:
    """The server has a working directory of its own."""
    return str(Path(location).absolute()) if os.path.lexists(location) else os.fspath(location)


def _errors(operation: Operation) -> list[IdiomaryError]:
    return [error_for(failure.reason, failure.message) for failure in operation.failures]


def _whole(operation: Operation) -> Operation:
    if errors := _errors(operation):
        raise errors[-1]
    return operation


def _indexed(operation: Operation) -> IndexResponse:
    errors = _errors(operation)
    response: IndexResponse = to_answer(operation.result)
    if errors and all(isinstance(error, SourceError | NameConflict) for error in errors):
        raise IndexingIncomplete(errors, response)
    _whole(operation)
    return response

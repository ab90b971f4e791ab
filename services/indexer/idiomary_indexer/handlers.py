"""IndexerService. Whatever can be refused is refused here, before it becomes an operation."""

from collections.abc import Callable, Iterator
from pathlib import Path

from google.protobuf.message import Message

from idiomary.engine.interface import Only
from idiomary.errors import InvalidRequest, NotFound, Unavailable
from idiomary.rpc import calls
from idiomary.rpc.convert import message_type, to_arguments
from idiomary.rpc.v1 import indexer_pb2 as wire
from idiomary.serving.access import Permissions
from idiomary.serving.paging import page_of
from idiomary.sources.hosts import Organisation
from idiomary_indexer.changes import Changes
from idiomary_indexer.job import Job
from idiomary_indexer.operations import Operations
from idiomary_indexer.reach import Reach
from idiomary_indexer.registry import Registry

_NEWS_SECONDS = 0.2


class Indexer:
    def __init__(
        self,
        operations: Operations,
        changes: Changes,
        reach: Reach,
        registry: Registry,
        is_stopping: Callable[[], bool],
    ) -> None:
        self._operations, self._reach, self._registry = operations, reach, registry
        self._changes, self._is_stopping = changes, is_stopping

    def add_repositories(self, request: wire.AddRepositoriesRequest, permissions: Permissions) -> Message:
        permissions.require_admin()
        if not (request.sources or request.organisations):
            raise InvalidRequest("name at least one source")
        for source in request.sources:
            self._reach.check(source.location)
        for organisation in (Organisation(**to_arguments(each)) for each in request.organisations):
            self._reach.check(organisation.location)
            if organisation.location in self._registry.declared().organisations:
                raise InvalidRequest(f"{organisation.location} is on the indexer's declared list; edit that")
        return self._start(request, permissions)

    def sync_repositories(self, request: wire.SyncRepositoriesRequest, permissions: Permissions) -> Message:
        permissions.require_admin(of_all=False)
        self._changes.make_index()
        scope, known = permissions.scope(request.repositories), self._registry.known()
        names = sorted(scope.among(known) if isinstance(scope, Only) else set(scope))
        if not names and not permissions.unlimited:
            raise NotFound("none of the repositories that you may sync is known")
        self._registry.sources(names)
        return self._start(wire.SyncRepositoriesRequest(repositories=names), permissions)

    def remove_repository(self, request: wire.RemoveRepositoryRequest, permissions: Permissions) -> Message:
        permissions.require_admin()
        self._registry.check_removable(request.name)
        return self._start(request, permissions)

    def compact_index(self, request: Message, permissions: Permissions) -> Message:
        permissions.require_admin()
        return self._start(request, permissions)

    embed_index = compact_index

    def train_model(self, request: wire.TrainModelRequest, permissions: Permissions) -> Message:
        permissions.require_admin()
        if request.HasField("encoder"):
            self._reach.check_path(request.encoder)
            if not Path(request.encoder).is_dir():  # or it would be read as a name on the model hub
                raise InvalidRequest(f"the encoder {request.encoder} is not a folder")
        return self._start(request, permissions)

    def get_operation(self, request: wire.GetOperationRequest, permissions: Permissions) -> Message:
        return wire.GetOperationResponse(operation=self._named(request.id, permissions).operation)

    def list_operations(self, request: wire.ListOperationsRequest, permissions: Permissions) -> Message:
        jobs, token = page_of(self._visible(permissions), lambda job: job.call.id, request)
        response = wire.ListOperationsResponse(
            operations=[job.operation for job in jobs], next_page_token=token
        )
        for operation in response.operations:
            operation.ClearField("result")
            operation.ClearField("model_file")
        return response

    def watch_operation(
        self, request: wire.WatchOperationRequest, permissions: Permissions
    ) -> Iterator[Message]:
        job, sent = self._named(request.id, permissions), None
        while True:
            finished, operation = job.finished.is_set(), job.operation
            if operation != sent:
                yield wire.WatchOperationResponse(operation=(sent := operation))
            if finished:
                return
            if self._is_stopping():
                raise Unavailable(f"the indexer is stopping; operation {request.id} resumes when it is back")
            calls.current().check()
            job.finished.wait(_NEWS_SECONDS)

    def cancel_operation(self, request: wire.CancelOperationRequest, permissions: Permissions) -> Message:
        job = self._named(request.id, permissions)
        self._operations.cancel(job)
        return wire.CancelOperationResponse(operation=job.operation)

    def _start(self, request: Message, permissions: Permissions) -> Message:
        operation = self._operations.submit(request, permissions.name).operation
        response: Message = message_type(f"{operation.method}Response")(operation=operation)
        return response

    def _visible(self, permissions: Permissions) -> list[Job]:
        permissions.require_admin(of_all=False)
        jobs = self._operations.jobs()
        return [
            job for job in jobs if permissions.unlimited or job.operation.caller == permissions.name != ""
        ]

    def _named(self, id: str, permissions: Permissions) -> Job:
        for job in self._visible(permissions):
            if job.call.id == id:
                return job
        raise NotFound(f"there is no operation {id[:40]!r}")

"""StatusService, which the searcher and the indexer both serve."""

from dataclasses import replace
from datetime import UTC, datetime
from operator import attrgetter

from idiomary.engine.answers import StatusResponse
from idiomary.engine.embedded import Engine
from idiomary.rpc import metrics
from idiomary.rpc.access import Permissions
from idiomary.rpc.paging import page_of
from idiomary.rpc.process import Process
from idiomary.rpc.v1.status_pb2 import StatusRequest


class Status:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def status(self, request: StatusRequest, permissions: Permissions) -> StatusResponse:
        engine = permissions.limit(self._engine)
        answer = engine.status(repositories=request.repositories, verify=request.verify)
        page, token = page_of(answer.repositories, attrgetter("name"), request)
        return replace(answer, repositories=page, next_page_token=token)

    def refresh(self) -> None:
        """Open the latest snapshot before a query needs it, and report its age."""
        repositories = self._engine.corpus().snapshot.manifest.repositories.values()
        now = datetime.now(UTC)
        oldest = min((datetime.fromisoformat(each.indexed_at) for each in repositories), default=now)
        metrics.INDEX_AGE.set((now - oldest).total_seconds())


def serve_status(process: Process, engine: Engine) -> None:
    status = Status(engine)
    process.mount("StatusService", status, process.tokens)
    process.ready_when(status.refresh)

"""StatusService, which the searcher and the indexer both serve."""

from datetime import UTC, datetime

from idiomary.engine.answers import StatusResponse
from idiomary.engine.embedded import Engine
from idiomary.rpc import metrics
from idiomary.rpc.access import Permissions
from idiomary.rpc.paging import status_page
from idiomary.rpc.process import Process
from idiomary.rpc.v1.status_pb2 import StatusRequest


class Status:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def status(self, request: StatusRequest, permissions: Permissions) -> StatusResponse:
        return status_page(permissions.limit(self._engine), request)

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

"""StatusService, which the searcher and the indexer both serve."""

from dataclasses import dataclass

from idiomary.engine.answers import StatusResponse
from idiomary.engine.interface import Queries
from idiomary.rpc.v1.status_pb2 import StatusRequest
from idiomary.serving.access import Permissions
from idiomary.serving.paging import status_page


@dataclass(frozen=True)
class Status:
    engine: Queries

    def status(self, request: StatusRequest, permissions: Permissions) -> StatusResponse:
        return status_page(permissions.limit(self.engine), request)

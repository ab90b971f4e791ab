"""StatusService, which the searcher and the indexer both serve."""

from dataclasses import dataclass

from idiomary.engine.answers import StatusResponse
from idiomary.engine.interface import Queries
from idiomary.rpc.access import Permissions
from idiomary.rpc.paging import status_page
from idiomary.rpc.v1.status_pb2 import StatusRequest


@dataclass(frozen=True)
class Status:
    engine: Queries

    def status(self, request: StatusRequest, permissions: Permissions) -> StatusResponse:
        return status_page(permissions.limit(self.engine), request)

"""SearcherService. Each RPC is the engine's method of that name, with the request's fields as arguments."""

from collections.abc import Callable
from typing import Any

from google.protobuf.message import Message

from idiomary.engine.interface import Queries
from idiomary.rpc.convert import to_arguments
from idiomary.serving.access import Permissions


class Searcher:
    def __init__(self, engine: Queries) -> None:
        self._engine = engine

    def __getattr__(self, query: str) -> Callable[[Message, Permissions], Any]:
        return lambda request, permissions: permissions.limit(self._engine).relay(
            query, to_arguments(request)
        )

"""What passes between a server and a worker, over socket pairs that no other process can reach."""

from argparse import Namespace
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from idiomary.engine.requests import Request
from idiomary.errors import IdiomaryError

if TYPE_CHECKING:
    from idiomary.engine.embedded import Engine
    from idiomary.serving.process import Process
    from idiomary.store.index import StoredIndex


class Setup(NamedTuple):
    """The first message. Settings hold secrets, so they are not passed as arguments."""

    name: str
    options: Namespace
    make_engine: Callable[["Process", "StoredIndex"], "Engine"]


class Query(NamedTuple):
    request: Request[Any]
    call_id: str
    seconds: float | None


class Reply(NamedTuple):
    outcome: Any | IdiomaryError
    stages: list[tuple[str, float]]  # for the server's metrics

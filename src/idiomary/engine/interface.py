"""What the embedded engine and the client of a server have in common. `Engine` documents each method."""

import inspect
import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Sequence
from functools import wraps
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, Protocol, TypeVar

from idiomary.engine.answers import (
    AskResponse,
    CompleteResponse,
    ContextResponse,
    IndexResponse,
    LikeResponse,
    MineResponse,
    ProfileResponse,
    SearchResponse,
    SourceResponse,
    StatusResponse,
    UsesResponse,
)
from idiomary.errors import IdiomaryError, SourceError

if TYPE_CHECKING:
    from idiomary.engine.indexing.training import Training
    from idiomary.engine.indexing.updating import Progress, SourceLike
    from idiomary.neural.model import Model

Parameters = ParamSpec("Parameters")
Answer = TypeVar("Answer")


class IndexingIncomplete(SourceError):
    """Some sources failed, wholly or in part. `response` lists the repositories that were indexed."""

    def __init__(self, failures: list[IdiomaryError], response: IndexResponse) -> None:
        super().__init__("\n".join(map(str, failures)))
        self.failures = failures
        self.response = response


class Only(frozenset[str]):
    """As `repositories`: those of these that exist, and no others even if none does.

    Any other collection must name existing repositories, and means all of them when it is empty.
    """


class Queries(Protocol):
    """Everything that reads an index."""

    def search(
        self,
        apis: str | Sequence[str],
        *,
        k: int = 10,
        method: str | None = None,
        explain: bool = False,
        repositories: Collection[str] = (),
    ) -> SearchResponse: ...

    def uses(
        self,
        apis: str | Sequence[str],
        *,
        limit: int = 100,
        idiom: str | None = None,
        page_token: str = "",
        repositories: Collection[str] = (),
    ) -> UsesResponse: ...

    def like(self, code: str, *, k: int = 5, repositories: Collection[str] = ()) -> LikeResponse: ...

    def mine(self, *, k: int = 20, repositories: Collection[str] = ()) -> MineResponse: ...

    def ask(
        self,
        question: str,
        *,
        k: int = 10,
        libraries: Collection[str] = (),
        repositories: Collection[str] = (),
    ) -> AskResponse: ...

    def context(
        self, task: str, *, budget: int = 2000, repositories: Collection[str] = ()
    ) -> ContextResponse: ...

    def complete(
        self, prefix: str, *, k: int = 10, repositories: Collection[str] = ()
    ) -> CompleteResponse: ...

    def profile(
        self, apis: str | Sequence[str], *, k: int = 10, repositories: Collection[str] = ()
    ) -> ProfileResponse: ...

    def source(self, repository: str, path: str, *, repositories: Collection[str] = ()) -> SourceResponse: ...

    def status(self, *, repositories: Collection[str] = (), verify: bool = False) -> StatusResponse: ...


class Index(Queries, Protocol):
    """Everything that reads or changes an index."""

    def index(
        self,
        sources: "SourceLike | Sequence[SourceLike]",
        *,
        embeddings: bool | None = None,
        replace: bool = False,
        progress: "Progress | None" = None,
    ) -> IndexResponse: ...

    def embed(
        self, model: str | os.PathLike[str] | None = None, *, progress: "Progress | None" = None
    ) -> str: ...

    def train(self, settings: "Training | None" = None, *, progress: "Progress | None" = None) -> "Model": ...

    def remove(self, name: str) -> None: ...

    def compact(self) -> None: ...


def _relayed(
    query: Callable[Concatenate[Queries, Parameters], Answer],
) -> Callable[Concatenate["Relay", Parameters], Answer]:
    signature = inspect.signature(query)

    @wraps(query)
    def relayed(*positional: Any, **named: Any) -> Any:
        arguments = signature.bind(*positional, **named).arguments
        return arguments.pop("self").relay(query.__name__, arguments)

    return relayed


class Relay(ABC):
    """The base of whatever treats all queries alike, and passes them on."""

    @abstractmethod
    def relay(self, query: str, arguments: dict[str, Any]) -> Any:
        """Answer the query of that name. `arguments` holds those that were given, by name."""

    search = _relayed(Queries.search)
    uses = _relayed(Queries.uses)
    like = _relayed(Queries.like)
    mine = _relayed(Queries.mine)
    ask = _relayed(Queries.ask)
    context = _relayed(Queries.context)
    complete = _relayed(Queries.complete)
    profile = _relayed(Queries.profile)
    source = _relayed(Queries.source)
    status = _relayed(Queries.status)


def listed(names: str | Collection[str]) -> list[str]:
    """Wherever several names are taken, one may be given on its own."""
    return [names] if isinstance(names, str) else list(names)

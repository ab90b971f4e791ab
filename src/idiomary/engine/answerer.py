"""The query methods, written once for the engine and for everything that stands in front of one.

Each makes a request and hands it to `answer`. A remote search goes through that method of `Client`, then on
the server of `Searcher`, `Limited` (permissions), `Queued` and `Engine`, and ends in `requests.Search.run`.
"""

from abc import abstractmethod
from collections.abc import Collection, Sequence
from typing import Unpack

from idiomary.engine import requests
from idiomary.engine.answers import (
    AskResponse,
    CompleteResponse,
    ContextResponse,
    LikeResponse,
    MineResponse,
    ProfileResponse,
    SearchResponse,
    ShowResponse,
    SourceResponse,
    StatusResponse,
    UsesResponse,
)
from idiomary.engine.interface import Queries
from idiomary.engine.requests import Answer, Filters, Request, SearchFilters


class Answerer(Queries):
    @abstractmethod
    def answer(self, request: Request[Answer]) -> Answer:
        """Answer the request, or pass it on."""

    def search(
        self,
        apis: str | Sequence[str],
        *,
        k: int = 10,
        method: str | None = None,
        explain: bool = False,
        kinds: Collection[str] = (),
        **filters: Unpack[Filters],
    ) -> SearchResponse:
        return self.answer(requests.Search(apis, k, method, explain, kinds=kinds, **filters))

    def uses(
        self,
        apis: str | Sequence[str],
        *,
        limit: int = 100,
        idiom: str | None = None,
        page_token: str = "",
        possible: bool = False,
        idiom_filters: SearchFilters | None = None,
        kinds: Collection[str] = (),
        **filters: Unpack[Filters],
    ) -> UsesResponse:
        return self.answer(
            requests.Uses(apis, limit, idiom, page_token, possible, idiom_filters, kinds=kinds, **filters)
        )

    def show(self, api: str, **filters: Unpack[Filters]) -> ShowResponse:
        return self.answer(requests.Show(api, **filters))

    def like(self, code: str, *, k: int = 5, **filters: Unpack[Filters]) -> LikeResponse:
        return self.answer(requests.Like(code, k, **filters))

    def mine(self, *, k: int = 20, **filters: Unpack[Filters]) -> MineResponse:
        return self.answer(requests.Mine(k, **filters))

    def ask(
        self, question: str, *, k: int = 10, libraries: Collection[str] = (), **filters: Unpack[Filters]
    ) -> AskResponse:
        return self.answer(requests.Ask(question, k, libraries, **filters))

    def context(self, task: str, *, budget: int = 2000, **filters: Unpack[Filters]) -> ContextResponse:
        return self.answer(requests.Context(task, budget, **filters))

    def complete(self, prefix: str, *, k: int = 10, **filters: Unpack[Filters]) -> CompleteResponse:
        return self.answer(requests.Complete(prefix, k, **filters))

    def profile(
        self,
        apis: str | Sequence[str],
        *,
        k: int = 10,
        kinds: Collection[str] = (),
        **filters: Unpack[Filters],
    ) -> ProfileResponse:
        return self.answer(requests.Profile(apis, k, kinds=kinds, **filters))

    def source(self, repository: str, path: str, **filters: Unpack[Filters]) -> SourceResponse:
        return self.answer(requests.Source(repository, path, **filters))

    def status(self, *, verify: bool = False, **filters: Unpack[Filters]) -> StatusResponse:
        return self.answer(requests.Status(verify, **filters))

"""What the embedded engine and the client of a server have in common. `Engine` documents the changes."""

import os
import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Sequence
from fnmatch import fnmatchcase, translate
from functools import cached_property
from typing import TYPE_CHECKING, Unpack

from idiomary.engine import requests
from idiomary.engine.answers import (
    AskResponse,
    CompleteResponse,
    ContextResponse,
    IndexResponse,
    LikeResponse,
    MineResponse,
    ProfileResponse,
    ReviewResponse,
    SearchResponse,
    ShowResponse,
    SourceResponse,
    StatusResponse,
    UsesResponse,
)
from idiomary.engine.requests import Answer, Filters, Request, ReviewedFile, SearchFilters
from idiomary.errors import IdiomaryError, InvalidRequest, NotFound, SourceError

if TYPE_CHECKING:
    from idiomary.engine.indexing.specs import SourceLike
    from idiomary.engine.indexing.training import Training
    from idiomary.engine.indexing.updating import Progress
    from idiomary.neural.model import Model

_MAX_GLOBS, _MAX_GLOB_LENGTH = 100, 1000


class IndexingIncomplete(SourceError):
    """Some sources failed, wholly or in part. `response` lists the repositories that were indexed."""

    def __init__(self, failures: list[IdiomaryError], response: IndexResponse) -> None:
        super().__init__("\n".join(map(str, failures)))
        self.failures = failures
        self.response = response


class Only(frozenset[str]):
    """As `visible`: the repositories that fit these names or globs, and no others even if none does.

    Any other collection must name existing repositories, and means all of them when it is empty.
    """

    def among(self, names: Iterable[str]) -> frozenset[str]:
        return frozenset(name for name in names if name in self or self._globs.match(name))

    @cached_property
    def _globs(self) -> re.Pattern[str]:
        return re.compile("|".join(map(translate, sorted(self))) or "(?!)")


class Queries(ABC):
    """Everything that reads an index: the engine, and whatever stands in front of one.

    Each method makes a request and hands it to `answer`. A remote search goes through that method of
    `Client`, then on the server of `Searcher`, `Limited` (permissions), `Queued` and `Engine`, and ends in
    `requests.Search.run`.
    """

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
        """The `k` idioms that best explain how the APIs are used together, in some or all repositories."""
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
        """Every use of the APIs, or those behind one idiom, by repository, path and line.

        `possible` adds those on receivers of unknown class. `idiom_filters` are those of the idiom's search.
        """
        return self.answer(
            requests.Uses(apis, limit, idiom, page_token, possible, idiom_filters, kinds=kinds, **filters)
        )

    def show(self, api: str, **filters: Unpack[Filters]) -> ShowResponse:
        """An API's definition: its signature, documentation, source, bases, members and fields."""
        return self.answer(requests.Show(api, **filters))

    def like(self, code: str, *, k: int = 5, **filters: Unpack[Filters]) -> LikeResponse:
        """The `k` places most like a snippet, and what such places usually add to it."""
        return self.answer(requests.Like(code, k, **filters))

    def review(
        self,
        files: Sequence[ReviewedFile] = (),
        *,
        diff: str = "",
        all_steps: bool = False,
        **filters: Unpack[Filters],
    ) -> ReviewResponse:
        """The steps that some files lack and nearly all similar places take. With a diff, only new ones."""
        return self.answer(requests.Review(files, diff, all_steps, **filters))

    def mine(self, *, k: int = 20, **filters: Unpack[Filters]) -> MineResponse:
        """The `k` top idioms, with no query."""
        return self.answer(requests.Mine(k, **filters))

    def ask(
        self, question: str, *, k: int = 10, libraries: Collection[str] = (), **filters: Unpack[Filters]
    ) -> AskResponse:
        """The APIs that best answer a question in plain language, each with its best idiom."""
        return self.answer(requests.Ask(question, k, libraries, **filters))

    def context(self, task: str, *, budget: int = 2000, **filters: Unpack[Filters]) -> ContextResponse:
        """Code to adapt, APIs and examples for a task, for a language model, in at most `budget` tokens."""
        return self.answer(requests.Context(task, budget, **filters))

    def complete(self, prefix: str, *, k: int = 10, **filters: Unpack[Filters]) -> CompleteResponse:
        """The most used APIs that a partly typed name could become."""
        return self.answer(requests.Complete(prefix, k, **filters))

    def profile(
        self,
        apis: str | Sequence[str],
        *,
        k: int = 10,
        kinds: Collection[str] = (),
        **filters: Unpack[Filters],
    ) -> ProfileResponse:
        """The APIs often used with these, and how often each keyword argument is passed."""
        return self.answer(requests.Profile(apis, k, kinds=kinds, **filters))

    def source(self, repository: str, path: str, **filters: Unpack[Filters]) -> SourceResponse:
        """The text of one indexed file."""
        return self.answer(requests.Source(repository, path, **filters))

    def status(self, *, verify: bool = False, **filters: Unpack[Filters]) -> StatusResponse:
        """What the index holds, or some repositories of it. `verify` checks every byte of its segments."""
        return self.answer(requests.Status(verify, **filters))


class Index(Queries):
    """Everything that reads or changes an index."""

    @abstractmethod
    def index(
        self,
        sources: "SourceLike | Sequence[SourceLike]",
        *,
        embeddings: bool | None = None,
        replace: bool = False,
        progress: "Progress | None" = None,
    ) -> IndexResponse: ...

    @abstractmethod
    def embed(
        self, model: str | os.PathLike[str] | None = None, *, progress: "Progress | None" = None
    ) -> str: ...

    @abstractmethod
    def train(self, settings: "Training | None" = None, *, progress: "Progress | None" = None) -> "Model": ...

    @abstractmethod
    def remove(self, name: str) -> None: ...

    @abstractmethod
    def compact(self) -> None: ...


def listed(names: str | Collection[str]) -> list[str]:
    """Wherever several names are taken, one may be given on its own."""
    return [names] if isinstance(names, str) else list(names)


def repositories_matching(globs: str | Collection[str], names: Collection[str]) -> frozenset[str]:
    """Each must match one of `names`, which are all that the caller may see. A name stands for itself."""
    wanted = set(listed(globs))
    found = wanted.intersection(names)
    for count, glob in enumerate(sorted(wanted - found), 1):
        if count > _MAX_GLOBS:
            raise InvalidRequest(f"give at most {_MAX_GLOBS} globs of repositories")
        fits = [name for name in names if len(glob) <= _MAX_GLOB_LENGTH and fnmatchcase(name, glob)]
        if not fits:
            raise NotFound(f"no repository is named {glob!r}; `idiomary status` lists them")
        found.update(fits)
    return frozenset(found)

"""Each query as a value, which permissions, queues and the client can pass on without knowing its kind.

A request is named like its RPC and has the fields of its message. `run` imports what it needs, because
those modules load Numba, which a client never needs and indexing often does without.
"""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, Generic, TypedDict, TypeVar

from idiomary.engine.answers import (
    AskResponse,
    CompleteResponse,
    ContextResponse,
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
from idiomary.errors import ModelUnavailable

if TYPE_CHECKING:
    from idiomary.engine.embedded import Engine
    from idiomary.store.corpus import Corpus

Answer = TypeVar("Answer")


class Filters(TypedDict, total=False):
    """The keyword arguments that every query takes. Each is also a field of `Request`."""

    repositories: Collection[str]
    paths: Collection[str]
    no_tests: bool
    language: str
    visible: Collection[str]


@dataclass(frozen=True)
class SearchFilters:
    """Those of an earlier search, under which one of its idioms can be found again."""

    repositories: Collection[str] = ()
    paths: Collection[str] = ()
    no_tests: bool = False
    kinds: Collection[str] = ()


@dataclass(frozen=True)
class ReviewedFile:
    path: str  # its suffix chooses its language
    text: str
    module: str = ""  # the name that it is imported by; by default, that of its indexed copy
    before: str = ""  # its earlier text; what that lacked too is not reported
    language: str = ""  # for a path whose suffix does not tell
    import_targets: Mapping[str, str] = field(default_factory=dict)  # as the project's configuration says


@dataclass(frozen=True, kw_only=True)
class Request(ABC, Generic[Answer]):
    repositories: Collection[str] = ()  # names or globs
    paths: Collection[str] = ()  # globs, as in `.gitignore`
    no_tests: bool = False
    language: str = ""
    # The answer is that of an index of only these repositories. This is how a token's limit is applied.
    visible: Collection[str] = ()

    @abstractmethod
    def run(self, engine: "Engine") -> Answer:
        """Work out the answer in this process."""

    def corpus(self, engine: "Engine") -> "Corpus":
        """The part of the index that passes the filters."""
        return engine.corpus_for(self)

    def kinds_of_use(self) -> Collection[str]:
        """Those that the answer is limited to; none stands for all."""
        return ()

    def is_quick(self) -> bool:
        """Whether it takes only a few milliseconds, so that it should not wait behind searches."""
        return False


class InOneLanguage(Request[Answer]):
    """A query for which the engine chooses a language before it is run, unless it names one."""


@dataclass(frozen=True)
class AboutApis(InOneLanguage[Answer]):
    """A query on the uses of some named APIs."""

    apis: str | Sequence[str]
    kinds: Collection[str] = field(default=(), kw_only=True)

    def kinds_of_use(self) -> Collection[str]:
        return self.kinds


@dataclass(frozen=True)
class Search(AboutApis[SearchResponse]):
    k: int = 10
    method: str | None = None
    explain: bool = False

    def run(self, engine: "Engine") -> SearchResponse:
        from idiomary.engine.queries.search import search

        corpus = self.corpus(engine)
        try:
            return search(corpus, self.apis, self.k, self.method, engine.guide, explain=self.explain)
        except ModelUnavailable as outage:
            answer = search(corpus, self.apis, self.k, "exact", engine.guide, explain=self.explain)
            return replace(answer, notice=f"Searched with the exact method, since {outage}", degraded=True)


@dataclass(frozen=True)
class Uses(AboutApis[UsesResponse]):
    limit: int = 100
    idiom: str | None = None
    page_token: str = ""
    possible: bool = False
    idiom_filters: SearchFilters | None = None

    def run(self, engine: "Engine") -> UsesResponse:
        from idiomary.engine.queries.uses import list_uses

        corpus, behind = self.corpus(engine), None
        if self.idiom:
            from idiomary.engine.queries.search import uses_behind

            searched = [corpus, corpus.unfiltered]
            if self.idiom_filters:
                searched = [engine.corpus_for(replace(self, **vars(self.idiom_filters)), corpus.unfiltered)]
            behind = partial(uses_behind, self.idiom, self.apis, searched, engine.guide)
        return list_uses(corpus, self.apis, self.limit, self.page_token, behind, with_possible=self.possible)


@dataclass(frozen=True)
class Show(InOneLanguage[ShowResponse]):
    api: str

    def run(self, engine: "Engine") -> ShowResponse:
        from idiomary.engine.queries.show import show

        return show(self.corpus(engine), self.api)


@dataclass(frozen=True)
class Like(InOneLanguage[LikeResponse]):
    code: str
    k: int = 5

    def run(self, engine: "Engine") -> LikeResponse:
        from idiomary.engine.like.answering import like

        return like(self.corpus(engine), self.code, self.k, engine.guide)


@dataclass(frozen=True)
class Review(Request[ReviewResponse]):
    files: Sequence[ReviewedFile] = ()
    diff: str = ""
    all_steps: bool = False

    def run(self, engine: "Engine") -> ReviewResponse:
        from idiomary.engine.review.answering import review

        return review(engine.corpora_for(self), self, engine.guide)


@dataclass(frozen=True)
class Mine(InOneLanguage[MineResponse]):
    k: int = 20

    def run(self, engine: "Engine") -> MineResponse:
        from idiomary.engine.queries.mine import mine

        return mine(replace(self, no_tests=True).corpus(engine), self.k, engine.query_executor)


@dataclass(frozen=True)
class Ask(InOneLanguage[AskResponse]):
    question: str
    k: int = 10
    libraries: Collection[str] = ()

    def run(self, engine: "Engine") -> AskResponse:
        from idiomary.engine.ask import ask

        return ask(self.corpus(engine), self.question, self.k, self.libraries)


@dataclass(frozen=True)
class Context(InOneLanguage[ContextResponse]):
    task: str
    budget: int = 2000

    def run(self, engine: "Engine") -> ContextResponse:
        from idiomary.engine.context.answering import context

        return context(self.corpus(engine), self.task, self.budget)


@dataclass(frozen=True)
class Complete(Request[CompleteResponse]):
    prefix: str
    k: int = 10

    def is_quick(self) -> bool:
        return True

    def run(self, engine: "Engine") -> CompleteResponse:
        from idiomary.engine.queries.completion import complete

        return complete(engine.corpora_for(self), self.prefix, self.k)


@dataclass(frozen=True)
class Profile(AboutApis[ProfileResponse]):
    k: int = 10

    def run(self, engine: "Engine") -> ProfileResponse:
        from idiomary.engine.queries.profile import profile

        return profile(self.corpus(engine), self.apis, self.k)


@dataclass(frozen=True)
class Source(Request[SourceResponse]):
    repository: str
    path: str

    def is_quick(self) -> bool:
        return True

    def run(self, engine: "Engine") -> SourceResponse:
        from idiomary.engine.queries.source import source

        return source(engine.corpora_for(self), self.repository, self.path)


@dataclass(frozen=True)
class Status(Request[StatusResponse]):
    verify: bool = False

    def is_quick(self) -> bool:
        return not self.verify

    def run(self, engine: "Engine") -> StatusResponse:
        from idiomary.engine.queries.status import repository_statuses
        from idiomary.store.manifest import FORMAT

        if self.verify:
            engine.verify()
        corpus, *_ = corpora = engine.corpora_for(self)
        # Repositories share segments, so these two would tell of the others.
        segments, size = (len(corpus.segments), engine.size()) if corpus.scope is None else (0, 0)
        return StatusResponse(
            repository_statuses(corpora), FORMAT, segments, size, corpus.snapshot.manifest.model
        )

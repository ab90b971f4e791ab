"""The engine, in the caller's own process.

Queries import their modules when they are first made: those load Numba, which indexing often does without.
"""

import os
from collections.abc import Callable, Collection, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

from idiomary.engine.answers import (
    AskResponse,
    CompleteResponse,
    ContextResponse,
    IndexResponse,
    LikeResponse,
    MineResponse,
    ProfileResponse,
    RepositoryChange,
    SearchResponse,
    SourceResponse,
    StatusResponse,
    UsesResponse,
)
from idiomary.engine.executors.local import Executor, InlineExecutor, LocalExecutor
from idiomary.engine.indexing.models import adopt, embed_the_rest
from idiomary.engine.indexing.updating import Progress, SourceLike, Update, remove, specs_of
from idiomary.engine.indexing.upgrading import Upgrader
from idiomary.engine.interface import IndexingIncomplete, Only, listed
from idiomary.engine.queries.status import repository_statuses
from idiomary.errors import ModelUnavailable
from idiomary.neural.comparison import open_device
from idiomary.neural.embedder import Embedder, LocalEmbedder
from idiomary.store.corpus import Corpus
from idiomary.store.index import StoredIndex
from idiomary.store.manifest import FORMAT
from idiomary.store.snapshot import Snapshot
from idiomary.store.writer import Writer, writing

if TYPE_CHECKING:
    from idiomary.engine.indexing.training import Training
    from idiomary.idioms.guided.guide import Guide
    from idiomary.idioms.guided.matcher import Matcher
    from idiomary.neural.model import Model

_SCOPES_KEPT = 16


class Engine:
    """Each query sees the latest whole snapshot. One engine may serve many threads."""

    def __init__(
        self,
        directory: str | os.PathLike[str] | StoredIndex,
        *,
        device: str = "cpu",
        executor: Executor | None = None,
        embedder: Embedder | None = None,
        matcher: "Matcher | None" = None,
    ) -> None:
        """A cluster differs from one process only in the last three, and in the directory's catalog."""
        if device != "cpu":
            open_device(device)
        self._device = device
        self._directory = (
            directory
            if isinstance(directory, StoredIndex)
            else StoredIndex(Path(directory).expanduser().absolute())
        )
        self._upgrader = Upgrader(self._directory)
        self._executor = executor
        self._embedder = embedder or LocalEmbedder(self._directory.model_folder, device)
        self._matcher = matcher
        self._corpora: tuple[Snapshot, Callable[[frozenset[str] | None], Corpus]] | None = None

    def search(
        self,
        apis: str | Sequence[str],
        *,
        k: int = 10,
        method: str | None = None,
        explain: bool = False,
        repositories: Collection[str] = (),
    ) -> SearchResponse:
        """The `k` idioms that best explain how the APIs are used together, in some or all repositories."""
        from idiomary.engine.queries.search import search

        corpus = self.corpus(repositories)
        try:
            return search(corpus, apis, k, method, self._guide, explain=explain)
        except ModelUnavailable as outage:
            answer = search(corpus, apis, k, "exact", self._guide, explain=explain)
            return replace(answer, notice=f"Searched with the exact method, since {outage}", degraded=True)

    def uses(
        self,
        apis: str | Sequence[str],
        *,
        limit: int = 100,
        idiom: str | None = None,
        page_token: str = "",
        repositories: Collection[str] = (),
    ) -> UsesResponse:
        """Every call of the APIs, or those behind one idiom, by repository, path and line."""
        from idiomary.engine.queries.uses import list_uses

        narrow = None
        if idiom:
            from idiomary.engine.queries.search import rows_behind

            narrow = partial(rows_behind, idiom, self._guide)
        return list_uses(self.corpus(repositories), apis, limit, page_token, narrow)

    def like(self, code: str, *, k: int = 5, repositories: Collection[str] = ()) -> LikeResponse:
        """The `k` places most like a snippet, and what such places usually add to it."""
        from idiomary.engine.queries.like import like

        return like(self.corpus(repositories), code, k, self._guide)

    def mine(self, *, k: int = 20, repositories: Collection[str] = ()) -> MineResponse:
        """The `k` top idioms, with no query."""
        from idiomary.engine.queries.mine import mine

        corpus = self.corpus(repositories)
        return mine(
            corpus, k, self._executor if self._executor and not self._upgrader.copy else InlineExecutor()
        )

    def ask(
        self,
        question: str,
        *,
        k: int = 10,
        libraries: Collection[str] = (),
        repositories: Collection[str] = (),
    ) -> AskResponse:
        """The APIs that best answer a question in plain language, each with its best idiom."""
        from idiomary.engine.ask import ask

        return ask(self.corpus(repositories), question, k, libraries)

    def context(
        self, task: str, *, budget: int = 2000, repositories: Collection[str] = ()
    ) -> ContextResponse:
        """APIs and examples for a task, as context for a language model, in at most `budget` tokens."""
        from idiomary.engine.queries.context import context

        return context(self.corpus(repositories), task, budget)

    def complete(self, prefix: str, *, k: int = 10, repositories: Collection[str] = ()) -> CompleteResponse:
        """The most used APIs that a partly typed name could become."""
        from idiomary.engine.queries.completion import complete

        return complete(self.corpus(repositories), prefix, k)

    def profile(
        self, apis: str | Sequence[str], *, k: int = 10, repositories: Collection[str] = ()
    ) -> ProfileResponse:
        """The APIs often used with these, and how often each keyword argument is passed."""
        from idiomary.engine.queries.profile import profile

        return profile(self.corpus(repositories), apis, k)

    def source(self, repository: str, path: str, *, repositories: Collection[str] = ()) -> SourceResponse:
        """The text of one indexed file."""
        from idiomary.engine.queries.source import source

        return source(self.corpus(repositories), repository, path)

    def index(
        self,
        sources: SourceLike | Sequence[SourceLike],
        *,
        embeddings: bool | None = None,
        replace: bool = False,
        progress: Progress | None = None,
    ) -> IndexResponse:
        """Add or update one repository for each source.

        A new index gets embeddings, and an old one stays as it is, unless `embeddings` says otherwise.
        `replace` lets a source take over another's name.
        """
        with self._writing() as writer:
            model = writer.model
            if embeddings is False:
                writer.model = ""
            elif not writer.model and (embeddings or not writer.repositories):
                adopt(writer)
            update = Update(writer, replace=replace, progress=progress)
            update.run(specs_of(sources), self._executor or LocalExecutor(), self._embedder)
            if update.failures and not update.changes:  # a run that fails as a whole changes nothing
                writer.model = model
            embed_the_rest(writer, self._embedder, progress or _silent)
        snapshot = self._directory.snapshot()
        changed = Corpus(snapshot, _scope(snapshot, Only(update.changes)))  # not worth a place among the kept
        statuses = {status.name: status for status in repository_statuses(changed)}
        response = IndexResponse(
            [RepositoryChange(statuses[name], **vars(change)) for name, change in update.changes.items()]
        )
        if update.failures:
            raise IndexingIncomplete(update.failures, response)
        return response

    def embed(self, model: str | os.PathLike[str] | None = None, *, progress: Progress | None = None) -> str:
        """Give every call site the embedding of a model file, or of the shipped model. Returns its name."""
        with self._writing(existing=True) as writer:
            adopt(writer, model)
            embed_the_rest(writer, self._embedder, progress or _silent)
        return writer.model

    def train(self, settings: "Training | None" = None, *, progress: Progress | None = None) -> "Model":
        """Train a model on this index. Save it, then pass the file to `embed`."""
        from idiomary.engine.indexing.training import Training, train

        return train(self._upgrader.snapshot(), settings or Training(), self._device, progress or _silent)

    def remove(self, name: str) -> None:
        """Remove a repository, and its source from the disk."""
        with self._writing(existing=True) as writer:
            remove(writer, name)
            writer.compact()

    def compact(self) -> None:
        """Free the space of changed and deleted files, and join small segments."""
        with self._writing(existing=True) as writer:
            self._directory.snapshot(verify=True)
            writer.compact()

    def status(self, *, repositories: Collection[str] = (), verify: bool = False) -> StatusResponse:
        """What the index holds, or some repositories of it. `verify` checks every byte of its segments."""
        if verify:
            self._upgrader.snapshot(verify=True)
        corpus = self.corpus(repositories)
        # Repositories share segments, so these two would tell of the others.
        segments, size = (len(corpus.segments), self._directory.size()) if corpus.scope is None else (0, 0)
        return StatusResponse(
            repository_statuses(corpus), FORMAT, segments, size, corpus.snapshot.manifest.model
        )

    def warm_up(self) -> None:
        """Load the search kernels, which are compiled the first time that an installation runs them."""
        for segment in self.corpus().segments:
            if len(segment.sites):
                self.search(segment.word_at(0), k=1)
                return

    def corpus(self, repositories: Collection[str] = ()) -> Corpus:
        """The latest snapshot, limited to some repositories."""
        snapshot = self._upgrader.snapshot()
        known = self._corpora
        # Most readings of a repository change no code, and what queries have learned of it then holds.
        if known and (known[0] is snapshot or known[0].manifest.holds_same_code(snapshot.manifest)):
            scoped = known[1]
        else:
            scoped = lru_cache(maxsize=_SCOPES_KEPT)(partial(Corpus, snapshot))
        self._corpora = snapshot, scoped
        corpus = scoped(_scope(snapshot, repositories))
        corpus.snapshot = snapshot
        return corpus

    @property
    def _guide(self) -> "Guide":
        from idiomary.idioms.guided.guide import Guide

        if copy := self._upgrader.copy:  # which no other machine can see
            return Guide(LocalEmbedder(copy.model_folder, self._device), self._local_matcher)
        spread = self._executor.map if self._executor else None
        return Guide(self._embedder, self._matcher or self._local_matcher, spread)

    @cached_property
    def _local_matcher(self) -> "Matcher":
        from idiomary.idioms.guided.matcher import LocalMatcher

        return LocalMatcher(open_device(self._device), all_cores=self._device == "cpu")

    def _writing(self, *, existing: bool = False) -> AbstractContextManager[Writer]:
        if existing:
            self._directory.manifest()
        self._upgrader.upgrade()
        return writing(self._directory)


def _scope(snapshot: Snapshot, repositories: Collection[str]) -> frozenset[str] | None:
    """None stands for all repositories."""
    if isinstance(repositories, Only):
        return repositories.intersection(snapshot.repositories)
    return frozenset(listed(repositories)) or None


def _silent(label: str, done: int, total: int) -> None:
    pass

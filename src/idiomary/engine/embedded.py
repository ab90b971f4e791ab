"""The engine, in the caller's own process."""

import os
from collections.abc import Collection, Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from idiomary.engine.answers import (
    IndexResponse,
    RepositoryChange,
    SearchResponse,
    StatusResponse,
    UsesResponse,
)
from idiomary.engine.executor import Executor, LocalExecutor
from idiomary.engine.indexing import Progress, SourceSpec, Update, remove
from idiomary.engine.status import repository_statuses
from idiomary.errors import IdiomaryError, SourceError
from idiomary.store.catalog import Catalog
from idiomary.store.corpus import Corpus
from idiomary.store.directory import IndexDirectory
from idiomary.store.manifest import FORMAT
from idiomary.store.snapshot import Snapshot
from idiomary.store.writer import writing

if TYPE_CHECKING:
    from idiomary.engine.ask import AskResponse

SourceLike = str | os.PathLike[str] | SourceSpec


class IndexingIncomplete(SourceError):
    """Some sources failed. The others, which `response` lists, are indexed."""

    def __init__(self, failures: list[IdiomaryError], response: IndexResponse) -> None:
        super().__init__("\n".join(map(str, failures)))
        self.failures = failures
        self.response = response


class Engine:
    """Each query sees the latest whole snapshot. One engine may serve many threads."""

    def __init__(
        self,
        directory: str | os.PathLike[str],
        *,
        catalog: Catalog | None = None,
        executor: Executor | None = None,
    ) -> None:
        self._directory = IndexDirectory(Path(directory).expanduser().absolute(), catalog)
        self._executor = executor or LocalExecutor()
        self._snapshot: Snapshot | None = None
        self._corpora = lru_cache(maxsize=16)(Corpus)

    def search(
        self,
        apis: str | Sequence[str],
        *,
        k: int = 10,
        method: str | None = None,
        repositories: Collection[str] = (),
    ) -> SearchResponse:
        """The `k` idioms that best explain how the APIs are used together, in some or all repositories."""
        from idiomary.engine.search import search  # indexing does without Numba, which is slow to import

        return search(self.corpus(repositories), apis, k, method)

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
        from idiomary.engine.search import list_uses

        return list_uses(self.corpus(repositories), apis, limit, idiom, page_token)

    def ask(
        self,
        question: str,
        *,
        k: int = 10,
        libraries: Collection[str] = (),
        repositories: Collection[str] = (),
    ) -> "AskResponse":
        """The APIs that best answer a question in plain language, each with its best idiom."""
        from idiomary.engine.ask import ask

        return ask(self.corpus(repositories), question, k, libraries)

    def index(
        self,
        sources: SourceLike | Sequence[SourceLike],
        *,
        replace: bool = False,
        progress: Progress | None = None,
    ) -> IndexResponse:
        """Add or update one repository for each source. `replace` lets a source take over a name."""
        listed = [sources] if isinstance(sources, str | os.PathLike | SourceSpec) else sources
        with writing(self._directory) as writer:
            update = Update(writer, replace=replace, progress=progress)
            update.run(
                [each if isinstance(each, SourceSpec) else SourceSpec(each) for each in listed],
                self._executor,
            )
        statuses = {status.name: status for status in repository_statuses(self._directory.snapshot())}
        changes = update.changes.items()
        response = IndexResponse(
            [RepositoryChange(statuses[name], each.parsed, each.removed) for name, each in changes]
        )
        if update.failures:
            raise IndexingIncomplete(update.failures, response)
        return response

    def remove(self, name: str) -> None:
        """Remove a repository, and its source from the disk."""
        self._directory.snapshot()
        with writing(self._directory) as writer:
            remove(writer, name)
            writer.compact()

    def compact(self) -> None:
        """Free the space of changed and deleted files, and join small segments."""
        self._directory.snapshot(verify=True)
        with writing(self._directory) as writer:
            writer.compact()

    def status(self) -> StatusResponse:
        """What the index holds. This also checks every byte of it."""
        snapshot = self._directory.snapshot(verify=True)
        return StatusResponse(
            repository_statuses(snapshot), FORMAT, len(snapshot.segments), self._directory.size()
        )

    def warm_up(self) -> None:
        """Load the search kernels, which are compiled the first time that an installation runs them."""
        corpus = self.corpus(())
        for segment in corpus.segments:
            if len(segment.calls.terms):
                self.search(segment.calls.terms[0].as_py().partition(" ")[0], k=1)
                return

    def corpus(self, repositories: Collection[str] = ()) -> Corpus:
        """The latest snapshot, limited to some repositories."""
        snapshot = self._directory.snapshot()
        if snapshot is not self._snapshot:
            self._snapshot = snapshot
            self._corpora.cache_clear()
        names = [repositories] if isinstance(repositories, str) else repositories
        return self._corpora(snapshot, frozenset(names) or None)

"""The engine, in the caller's own process."""

import dataclasses
import os
from collections.abc import Collection, Sequence
from contextlib import AbstractContextManager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from idiomary.engine.answers import (
    IndexResponse,
    RepositoryChange,
)
from idiomary.engine.corpora import Corpora
from idiomary.engine.executors.local import Executor, LocalExecutor, ThreadExecutor
from idiomary.engine.indexing.discovery import Discovery, repositories_named
from idiomary.engine.indexing.linking import linker
from idiomary.engine.indexing.models import adopt, embed_the_rest
from idiomary.engine.indexing.specs import SourceLike, specs_of
from idiomary.engine.indexing.updating import Progress, Update, remove
from idiomary.engine.indexing.upgrading import Upgrader
from idiomary.engine.interface import Index, IndexingIncomplete
from idiomary.engine.queries.status import repository_statuses
from idiomary.engine.requests import Answer, InOneLanguage, Request
from idiomary.languages import LANGUAGES
from idiomary.neural.comparison import open_device
from idiomary.neural.embedder import Embedder, LocalEmbedder
from idiomary.store.corpus import Corpus
from idiomary.store.index import StoredIndex
from idiomary.store.memory import Memory
from idiomary.store.snapshot import Snapshot
from idiomary.store.writer import Writer, writing

if TYPE_CHECKING:
    from idiomary.engine.indexing.training import Training
    from idiomary.idioms.guided.guide import Guide
    from idiomary.idioms.guided.matcher import Matcher
    from idiomary.neural.model import Model


class Engine(Index):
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
        """A cluster differs from one process only in its executor, embedder, matcher and catalog."""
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
        self._memory = Memory()
        self._corpora: Corpora | None = None

    def answer(self, request: Request[Answer]) -> Answer:
        if not isinstance(request, InOneLanguage):
            return request.run(self)
        from idiomary.engine.choice import choose

        chosen, others = choose(request, self.corpora_for(request))
        language, other_languages = chosen.language.name, [each.language.name for each in others]
        found = dataclasses.replace(request, language=language).run(self)
        answer: Answer = dataclasses.replace(found, language=language, other_languages=other_languages)
        return answer

    def index(
        self,
        sources: SourceLike | Sequence[SourceLike],
        *,
        embeddings: bool | None = None,
        replace: bool = False,
        progress: Progress | None = None,
    ) -> IndexResponse:
        """Add or update one repository for each source, and follow the listing of each `Organisation`.

        A new index gets embeddings, and an old one stays as it is, unless `embeddings` says otherwise.
        `replace` lets a source take over another's name.
        """
        specs, organisations = specs_of(sources)
        with self._writing(progress) as writer:
            found = Discovery(writer.repositories, progress).run(organisations)
            model = writer.model
            if embeddings is False:
                writer.model = ""
            elif not writer.model and (embeddings or not writer.repositories):
                adopt(writer)
            update = Update(writer, replace=replace, progress=progress)
            update.run([*specs, *found.specs.values()], self._executor or LocalExecutor(), self._embedder)
            failures = found.failures + update.failures
            if failures and not update.changes:  # a run that fails as a whole changes nothing
                writer.model = model
            gone = [name for name in found.gone if name not in update.changes]
            remove(writer, gone)
            embed_the_rest(writer, self._embedder, progress or _silent)
        snapshot = self._directory.snapshot()
        names = update.changes.keys() & snapshot.repositories
        changed = [Corpus(snapshot, names, each) for each in LANGUAGES.values()]  # Used once, so not cached.
        statuses = {status.name: status for status in repository_statuses(changed)}
        for name, change in update.changes.items():
            if change.source >= len(specs):
                change.source = len(specs) + found.positions[name]
        changes = [RepositoryChange(statuses[name], **vars(each)) for name, each in update.changes.items()]
        response = IndexResponse(changes, gone)
        if failures:
            raise IndexingIncomplete(failures, response)
        return response

    def embed(self, model: str | os.PathLike[str] | None = None, *, progress: Progress | None = None) -> str:
        """Give every call site the embedding of a model file, or of the shipped model. Returns its name."""
        with self._writing(progress, existing=True) as writer:
            adopt(writer, model)
            embed_the_rest(writer, self._embedder, progress or _silent)
        return writer.model

    def train(self, settings: "Training | None" = None, *, progress: Progress | None = None) -> "Model":
        """Train a model on this index. Save it, then pass the file to `embed`."""
        from idiomary.engine.indexing.training import Training, train

        return train(self._upgrader.snapshot(), settings or Training(), self._device, progress or _silent)

    def remove(self, name: str) -> None:
        """Remove a repository, or all those of an organisation's address, and their source from the disk."""
        self.remove_all([name])

    def remove_all(self, names: Collection[str]) -> None:
        """As `remove`, in one write."""
        with self._writing(existing=True) as writer:
            known = writer.repositories
            remove(writer, {found for name in names for found in repositories_named(name, known)})

    def compact(self) -> None:
        """Free the space of changed and deleted files, and join small segments."""
        with self._writing(existing=True) as writer:
            self._directory.snapshot(verify=True)
            writer.compact()

    def verify(self) -> None:
        """Check every byte of the index's segments."""
        self._upgrader.snapshot(verify=True)

    def size(self) -> int:
        """The bytes that the whole index takes."""
        return self._directory.size()

    def warm_up(self) -> None:
        """Load the search kernels, which are compiled the first time that an installation runs them."""
        for segment in self.corpus().segments:
            if len(segment.sites):
                self.search(segment.word_at(0), k=1)
                return

    def corpus(self, repositories: Collection[str] = (), language: str = "") -> Corpus:
        """One language of the latest snapshot, as if it held only some repositories."""
        snapshot = self._upgrader.snapshot()
        return self._corpora_of(snapshot).visible(snapshot, repositories, language)

    def corpora_for(self, request: Request[Any]) -> list[Corpus]:
        """As `corpus_for`, in each language that the request may mean."""
        snapshot = self._upgrader.snapshot()
        return self._corpora_of(snapshot).of_each_language(snapshot, request)

    def corpus_for(self, request: Request[Any], whole: Corpus | None = None) -> Corpus:
        """The part of what the caller may see that passes the filters. `whole` holds on to one snapshot."""
        snapshot = whole.snapshot if whole else self._upgrader.snapshot()
        corpora = self._corpora_of(snapshot)
        return corpora.filtered(
            whole or corpora.visible(snapshot, request.visible, request.language), request
        )

    def _corpora_of(self, snapshot: Snapshot) -> Corpora:
        corpora = self._corpora
        if not corpora or not corpora.serves(snapshot):
            corpora = self._corpora = Corpora(snapshot, self._memory)
        return corpora

    @property
    def query_executor(self) -> Executor:
        """What a query may spread its work over. Other machines cannot see a private copy of the index."""
        return self._executor if self._executor and not self._upgrader.copy else ThreadExecutor()

    @property
    def guide(self) -> "Guide":
        """The model's part in a search. It is imported late, since it loads Numba."""
        from idiomary.idioms.guided.guide import Guide

        if copy := self._upgrader.copy:  # No other machine can see a private copy.
            return Guide(LocalEmbedder(copy.model_folder, self._device), self._local_matcher)
        return Guide(self._embedder, self._matcher or self._local_matcher)

    @cached_property
    def _local_matcher(self) -> "Matcher":
        from idiomary.idioms.guided.matcher import LocalMatcher

        return LocalMatcher(open_device(self._device), all_cores=self._device == "cpu")

    def _writing(
        self, progress: Progress | None = None, *, existing: bool = False
    ) -> AbstractContextManager[Writer]:
        if existing:
            self._directory.manifest()
        self._upgrader.upgrade()
        return writing(self._directory, linker(progress))


def _silent(label: str, done: int, total: int) -> None:
    pass

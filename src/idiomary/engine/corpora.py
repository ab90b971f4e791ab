"""The corpora of one state of the code, kept for later queries together with what those learned."""

from collections.abc import Collection
from functools import lru_cache, partial
from typing import Any

from idiomary.engine.interface import Only, listed, repositories_matching
from idiomary.engine.requests import Request
from idiomary.languages import DEFAULT, LANGUAGES, language_named
from idiomary.store.corpus import Corpus
from idiomary.store.filters import Filter, kinds_named
from idiomary.store.memory import Memory
from idiomary.store.snapshot import Snapshot

_KEPT = 16  # of what callers may see, and as many filtered ones, in each language


class Corpora:
    def __init__(self, snapshot: Snapshot, memory: Memory) -> None:
        self.snapshot = snapshot
        self._visible = lru_cache(maxsize=_KEPT * len(LANGUAGES))(partial(Corpus, snapshot, memory=memory))
        self._filtered = lru_cache(maxsize=_KEPT * len(LANGUAGES))(Corpus.filtered)

    def serves(self, snapshot: Snapshot) -> bool:
        """Most updates change no code, and then the corpora and what queries cached in them stay valid."""
        return snapshot is self.snapshot or snapshot.manifest.holds_same_code(self.snapshot.manifest)

    def visible(self, snapshot: Snapshot, repositories: Collection[str], language: str = "") -> Corpus:
        """A corpus that knows nothing of other repositories than these."""
        if isinstance(repositories, Only):
            scope: frozenset[str] | None = repositories.among(snapshot.repositories)
        else:
            scope = frozenset(listed(repositories)) or None
        corpus = self._visible(scope, language_named(language) if language else DEFAULT)
        self.snapshot = corpus.snapshot = snapshot
        return corpus

    def of_each_language(self, snapshot: Snapshot, request: Request[Any]) -> list[Corpus]:
        """The filtered corpus of the request's language, or of each that it may mean; never none."""
        names = [request.language] if request.language else LANGUAGES
        wholes = [self.visible(snapshot, request.visible, name) for name in names]
        filtered = [self.filtered(whole, request) for whole in _with_files(wholes)]
        return _with_files(filtered)

    def filtered(self, whole: Corpus, request: Request[Any]) -> Corpus:
        names = whole.snapshot.repositories if whole.scope is None else whole.scope
        chosen = repositories_matching(request.repositories, names) if request.repositories else None
        wanted = Filter(
            None if chosen == whole.scope else chosen,
            frozenset(listed(request.paths)),
            request.no_tests,
            kinds_named(listed(request.kinds_of_use())),
        )
        corpus = self._filtered(whole, wanted)
        corpus.snapshot = whole.snapshot
        return corpus


def _with_files(corpora: list[Corpus]) -> list[Corpus]:
    return [corpus for corpus in corpora if corpus.held] or corpora[:1]

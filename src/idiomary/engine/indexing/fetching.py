"""Opens the sources of a run. Remote ones are fetched several at once, and only if their commit has moved."""

import os
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from xxhash import xxh3_64_hexdigest

from idiomary.engine.indexing.specs import Discovered, SourceSpec
from idiomary.errors import Cancelled, SourceError
from idiomary.languages import FILE_RULES, LANGUAGES
from idiomary.sources import Source, open_source
from idiomary.sources.listing import printable
from idiomary.sources.opening import remote_of
from idiomary.sources.urls import Remote
from idiomary.sources.waiting import STEP_SECONDS
from idiomary.store.manifest import FORMAT, Repository

if TYPE_CHECKING:
    from idiomary.sources.hosts.heads import Heads

_AT_ONCE = 8
_AHEAD = 2 * _AT_ONCE  # fetched commits that may lie on the disk, waiting to be read


class Unmoved(NamedTuple):
    """A repository that the index holds just as a fetch would give it."""

    name: str
    location: str


def reading_rules() -> str:
    """Changes with all that could make this release take other files, or other names, from one commit."""
    languages = [(name, each.version, each.files.suffixes) for name, each in sorted(LANGUAGES.items())]
    return xxh3_64_hexdigest(repr((_release(), FORMAT, languages)).encode())


@cache
def _release() -> str:
    from importlib.metadata import version  # Queries import this module, and would pay for that.

    return version("idiomary")


class Fetcher(AbstractContextManager["Fetcher"]):
    def __init__(
        self, specs: Sequence[SourceSpec], known: Mapping[str, Repository], waiting: Callable[[], object]
    ) -> None:
        self._specs, self._known, self._waiting = specs, dict(known), waiting
        self._pool = ThreadPoolExecutor(_AT_ONCE, "fetching")
        self._fetches: dict[int, Future[tuple[Source | Unmoved | None, ExitStack]]] = {}
        self._considered = 0
        self._closed = threading.Event()
        self._heads: Heads | None = None
        # A host that was listed is in reach without git's own settings for proxies and certificates.
        if any(isinstance(spec, Discovered) and spec.name in known for spec in specs):
            from idiomary.sources.hosts import heads  # Its HTTP client is slow to import.

            self._heads = heads.Heads()

    def __exit__(self, *_: object) -> None:
        self._closed.set()
        self._pool.shutdown(cancel_futures=True)
        if self._heads:
            self._heads.close()
        for fetch in self._fetches.values():
            if not fetch.cancelled() and not fetch.exception():
                fetch.result()[1].close()

    @contextmanager
    def open(self, position: int, name: str | None) -> Iterator[Source | Unmoved | None]:
        """Call this in order of position. None stands for a discovered repository with no commit yet."""
        self._fetch_ahead(position)
        if fetch := self._fetches.get(position):
            while not wait([fetch], STEP_SECONDS).done:
                self._waiting()
            opened, cleanup = self._fetches.pop(position).result()
            with cleanup:
                yield opened
        else:
            with _open(self._specs[position], name, self._waiting) as source:
                yield source

    def _fetch_ahead(self, position: int) -> None:
        for ahead in range(self._considered, min(position + _AHEAD, len(self._specs))):
            self._considered, spec = ahead + 1, self._specs[ahead]
            if not spec.reuse and _is_remote(spec):  # With `reuse`, the name depends on the earlier sources.
                self._fetches[ahead] = self._pool.submit(self._fetch, spec)

    def _fetch(self, spec: SourceSpec) -> tuple[Source | Unmoved | None, ExitStack]:
        from idiomary.sources.remotes import NoCommits  # Queries never need git.

        remote, cleanup = remote_of(os.fspath(spec.location)), ExitStack()
        assert remote
        name, location = printable(spec.name or remote.name), printable(remote.location)
        known = self._known.get(name)
        if known and known.location == location and self._is_unmoved(spec, remote, known):
            return Unmoved(name, location), cleanup
        try:
            return cleanup.enter_context(_open(spec, name, self._check)), cleanup
        except NoCommits:
            if known or not isinstance(spec, Discovered):
                raise
            return None, cleanup

    def _is_unmoved(self, spec: SourceSpec, remote: Remote, known: Repository) -> bool:
        from idiomary.sources.remotes import remote_commit

        if known.read_by != reading_rules():
            return False
        heads = self._heads if isinstance(spec, Discovered) else None
        head = heads and heads.commit(remote, like=known.commit)
        return (head or remote_commit(remote, spec.ref, self._check)) == known.commit

    def _check(self) -> None:
        if self._closed.is_set():
            raise Cancelled("the run has ended")


def _open(
    spec: SourceSpec, name: str | None, waiting: Callable[[], object]
) -> AbstractContextManager[Source]:
    return open_source(spec.location, FILE_RULES, name=name, ref=spec.ref, waiting=waiting)


def _is_remote(spec: SourceSpec) -> bool:
    try:
        return remote_of(os.fspath(spec.location)) is not None
    except SourceError:  # It is reported in its turn.
        return False

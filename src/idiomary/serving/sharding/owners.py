"""The searcher's side of a sharded index: it sends each step to the owner of its segment.

A step that fails goes to the spare, then to the other owners, and at last runs in the searcher itself, on
its own copy of the segment. So a result is never left out, and an error is raised as one process would.
"""

import logging
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any, Self

from idiomary.errors import IdiomaryError
from idiomary.serving import metrics
from idiomary.serving.logs import log
from idiomary.serving.sharding import pickling
from idiomary.serving.sharding.connecting import OwnerAddress
from idiomary.serving.sharding.link import Link, OwnerFailed
from idiomary.serving.sharding.owner import STEP
from idiomary.serving.sharding.share import Share
from idiomary.store.index import StoredIndex
from idiomary.store.manifest import SegmentEntry
from idiomary.store.segment import Segment
from idiomary.store.sharding.placement import HOLDERS, deal, ranked
from idiomary.store.sharding.steps import Reference, segment_of
from idiomary.store.storage.folder import size_in

_PROBE_SECONDS = 1
_FIND_SECONDS = 5
_START_SECONDS = 90  # that a new searcher waits for the list of owners, before it reads the index itself


class Owners:
    def __init__(self, index: StoredIndex, find: Callable[[], Sequence[OwnerAddress]]) -> None:
        """`find` lists the owners. While it fails, those that it last gave are still used."""
        self._storage, self._find = index.storage, find
        self._own = Share(index)
        self._links: dict[str, Link] = {}
        self._entries: Sequence[SegmentEntry] = []
        self._rankings: dict[str, list[Link]] = {}
        self._dealing = threading.Lock()
        self._started, self._closed = threading.Event(), threading.Event()

    def __enter__(self) -> Self:
        metrics.OWNERS.set_function(lambda: sum(link.is_up for link in self._links.values()))
        metrics.OWN_SEGMENTS.set_function(lambda: len(self._own.held))
        threading.Thread(target=self._follow, name="owners", daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closed.set()

    def place(self, entries: Sequence[SegmentEntry]) -> None:
        self._started.wait(_START_SECONDS)
        self._started.set()
        self._entries = entries
        self._deal()

    def whole(self, reference: Reference) -> Segment:
        return self._own.segment(reference)

    def run(
        self, step: Callable[..., Any], calls: Sequence[Sequence[Any]], *, threaded: bool = False
    ) -> list[Any]:
        def request(numbers: list[int]) -> bytes:
            return pickling.encode((step, [calls[number] for number in numbers], threaded))

        results: dict[int, Any] = {}
        failed: set[Link] = set()
        while len(results) < len(calls):
            groups: dict[Link, list[int]] = defaultdict(list)
            own, replies = list[int](), {}
            for number, (subject, *_) in enumerate(calls):
                if number not in results:
                    holder = self._holder(_name_of(subject), failed)
                    (groups[holder] if holder else own).append(number)
            with ExitStack() as asked:
                for link, numbers in groups.items():
                    with _passing_over(link, failed):
                        replies[link] = asked.enter_context(link.asking(STEP, request(numbers)))
                if own:
                    results.update(zip(own, self._own.run(request(own)), strict=True))
                for link, reply in replies.items():
                    with _passing_over(link, failed):
                        results.update(zip(groups[link], reply(link.is_still_up), strict=True))
        return [results[number] for number in range(len(calls))]

    def _holder(self, segment: str, failed: set[Link]) -> Link | None:
        """While a new owner loads a segment, the one that had it goes on answering."""
        links = self._links
        ranking = self._rankings.get(segment) or [links[name] for name in ranked(segment, links)]
        able = [link for link in ranking if link.is_up and link not in failed]
        return next((link for link in able if segment in link.held), able[0] if able else None)

    def _deal(self) -> None:
        with self._dealing:
            links = self._links
            dealt = deal({entry.name: size_in(entry.stamp) for entry in self._entries}, links)
            self._rankings = {segment: [links[name] for name in names] for segment, names in dealt.items()}

    def _follow(self) -> None:
        threading.Thread(target=self._tidy, daemon=True).start()
        problem = ""
        while not self._closed.is_set():
            try:
                self._adopt(self._find())
                problem = ""
            except IdiomaryError as error:
                if problem != (problem := str(error)):
                    log("cannot list the owners", logging.WARNING, reason=problem)
            self._started.set()
            self._closed.wait(_FIND_SECONDS)

    def _adopt(self, addresses: Sequence[OwnerAddress]) -> None:
        known = {link.address: link for link in self._links.values()}
        if set(addresses) != known.keys():
            new = {each: Link(each, self._storage) for each in addresses if each not in known}
            for link in new.values():
                link.hold([])  # so that no query waits for one that cannot be reached
            self._links = {each.name: (known | new)[each] for each in addresses}
            self._deal()
            log("owners changed", owners=sorted(self._links))
            for link in new.values():
                threading.Thread(target=self._probe, args=[link], daemon=True).start()

    def _probe(self, link: Link) -> None:
        """An owner that is down is passed over, so the next in each ranking becomes the spare."""
        while link in self._links.values() and not self._closed.is_set():
            rankings, wanted = self._rankings, []
            for entry in self._entries:
                able = [each for each in rankings.get(entry.name, ()) if each.is_up or each is link]
                if link in able[:HOLDERS]:
                    wanted.append((able.index(link), Reference(entry.name, entry.stamp)))
            link.hold([reference for _, reference in sorted(wanted)])  # its own segments before the spares
            self._closed.wait(_PROBE_SECONDS)
        link.is_up = False

    def _tidy(self) -> None:
        while not self._closed.wait(_FIND_SECONDS):
            self._own.drop_unused()


def _name_of(subject: Any) -> str:
    segment = segment_of(subject)
    return str(getattr(segment, "reference", segment).name)


@contextmanager
def _passing_over(link: Link, failed: set[Link]) -> Iterator[None]:
    try:
        yield
    except OwnerFailed as failure:
        failed.add(link)
        log("step failed", logging.WARNING, owner=link.address.name, reason=str(failure))

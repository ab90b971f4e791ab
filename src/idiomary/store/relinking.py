"""Bring the links of a snapshot that is about to be published up to date."""

from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from idiomary.languages import LANGUAGES
from idiomary.sast.graph import Array
from idiomary.store.arrays import spans
from idiomary.store.corpus import Corpus
from idiomary.store.linking import link, stale_runs
from idiomary.store.links import Draft, Links
from idiomary.store.memory import Memory
from idiomary.store.snapshot import Snapshot


class Task(NamedTuple):
    """The sites to link in one language of one segment."""

    corpus: Corpus
    position: int
    stale: Array | None  # the runs that they were in; None if the segment is new

    def link(self) -> Draft:
        return link(self.corpus.segments[self.position], self._rows(), self.corpus.imports)

    def _rows(self) -> Array:
        segment, owner = self.corpus.segments[self.position], self.corpus.owners[self.position]
        if self.stale is None:
            return np.flatnonzero(owner[segment.site_files] >= 0)
        runs = self.corpus.snapshot.links[self.position].runs[self.stale]
        rows, _ = spans(runs["row"], runs["count"])
        return np.sort(rows[owner[segment.site_files[rows]] >= 0])

    @property
    def size(self) -> int:
        """About how many runs it makes."""
        return len(self.corpus.segments[self.position].uses.terms if self.stale is None else self.stale)


Runner = Callable[[Sequence[Task]], Iterator[Draft]]  # links each in turn


def relink(snapshot: Snapshot, changed: Collection[str], run: Runner) -> Iterator[tuple[int, Links]]:
    """The segments that need new links, by position, after files in the `changed` languages came or went."""
    memory = Memory()
    corpora = [Corpus(snapshot, None, LANGUAGES[name], memory=memory) for name in sorted(changed)]
    tasks = [
        task
        for position in range(len(snapshot.segments))
        for corpus in corpora
        if (task := _task(corpus, position))
    ]
    for position, done in groupby(zip(tasks, run(tasks), strict=True), lambda each: each[0].position):
        earlier, drafts = snapshot.links[position], []
        is_kept = np.ones(len(earlier.runs), bool)
        routes = np.resize(earlier.routes, len(snapshot.segments[position].files))
        for task, draft in done:
            drafts.append(draft)
            is_kept[task.stale if task.stale is not None else []] = False
            routes = np.where(task.corpus.owners[position] >= 0, task.corpus.stamps.routes(position), routes)
        yield position, Links.of([earlier.draft(is_kept), *drafts], routes)


def _task(corpus: Corpus, position: int) -> Task | None:
    snapshot, segment = corpus.snapshot, corpus.segments[position]
    if (corpus.owners[position] < 0).all():
        return None
    if not snapshot.manifest.segments[position].links:
        return Task(corpus, position, None)
    links = snapshot.links[position]
    if (is_stale := stale_runs(links, segment, position, corpus.imports)) is None:
        return None
    stale = np.flatnonzero(is_stale)
    stale = stale[segment.in_language(corpus.language.name)[segment.site_files[links.runs["row"][stale]]]]
    return Task(corpus, position, stale) if len(stale) else None

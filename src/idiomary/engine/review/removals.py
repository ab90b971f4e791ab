"""Find the steps that an edit has taken out of a file. That is the surest sign of a slip."""

from collections import Counter

from idiomary.engine.review.peers import Subject, described, subjects_of
from idiomary.engine.review.tracing import steps_at
from idiomary.sast.graph import Array
from idiomary.store.corpus import Corpus
from idiomary.store.segment import Segment


class Removals:
    def __init__(self, code: Segment, earlier: Segment | None, corpus: Corpus) -> None:
        self._code, self._earlier = code, earlier
        self._earlier_rows = dict(subjects_of(earlier, corpus)) if earlier and earlier is not code else {}

    def losers(self, subject: Subject, rows: Array, habit: int) -> set[int]:
        """Those of a subject's uses that lack a step which they used to take.

        Lines move, so a use is known by how it reads. One that is merely new lowers no count of takers.
        """
        if not self._earlier or subject not in self._earlier_rows:
            return set()
        before = _lacking(self._earlier, subject, earlier_rows := self._earlier_rows[subject], habit)
        now = _lacking(self._code, subject, rows, habit)
        if len(rows) - len(now) >= len(earlier_rows) - len(before):
            return set()
        added = Counter(now.values()) - Counter(before.values())
        return {row for row, reading in now.items() if reading in added}


def _lacking(code: Segment, subject: Subject, rows: Array, habit: int) -> dict[int, tuple[str, str]]:
    """The uses without the step, each with the first line of its function or class, and its own text."""
    graph, found = code.graph(0), {}
    for use in described(0, rows, rows, steps_at(code, rows, subject.kind, subject.word)):
        if habit not in use.steps:
            node, unit, _ = code.sites.item(use.row)
            header = graph.text(code.unit_bounds.item(unit)).partition("\n")[0] if unit else ""
            found[use.row] = header, graph.text(node)
    return found

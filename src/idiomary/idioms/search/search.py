"""The search, from an API's uses to its examples."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from idiomary import deadlines
from idiomary.idioms.examples.marking import Marking, mark, marking_of
from idiomary.idioms.examples.rendering import Example, Renderer
from idiomary.idioms.examples.slicing import Stories, slice_stories
from idiomary.idioms.examples.statements import completed_in
from idiomary.idioms.guided import beam
from idiomary.idioms.guided.beam import Stage
from idiomary.idioms.guided.guide import Guide
from idiomary.idioms.search import sampling
from idiomary.idioms.search.neighbourhoods import explore
from idiomary.idioms.search.selection import Selection
from idiomary.idioms.search.topics import weigh
from idiomary.idioms.uses import Uses
from idiomary.sast.excerpts import Excerpt

EXACT, NEURAL = METHODS = ("exact", "neural")

_MAX_COMPARED = 3  # excerpts, for one example
_MAX_COMPARED_WITH_BRACES = (12, 12, 12)  # for the first examples, where the text reveals more
_MAX_REJECTED = 24  # in one search


class Search:
    """The same uses always give the same examples in the same order."""

    def __init__(self, uses: Uses, method: str = EXACT, guide: Guide | None = None) -> None:
        """Only the method `neural` needs a guide. Without calls to work on, it gives way to `exact`."""
        self._uses, self._neighbourhoods = uses, explore(uses, sampling.draw(uses))
        self.method = EXACT if method == NEURAL and not beam.seeds_of(self._neighbourhoods) else method
        self._guide = guide if self.method == NEURAL else None
        self._has_braces = uses.corpus.language.conventions.has_braces
        self._topics = weigh(self._neighbourhoods, uses.corpus.language.conventions)

    def examples(self) -> Iterator[Example]:
        """Best first."""
        return self._grown_examples() if self._guide else self._sliced_examples()

    def stages(self) -> list[Stage]:
        """Without the beam, a story's pattern grows by its features in the order of their value."""
        if self._guide:
            return self._beam.stages
        neighbourhoods, selection = self._neighbourhoods, self._selection()
        supports: dict[int, dict[str, int]] = defaultdict(dict)
        for row in np.flatnonzero(neighbourhoods.ends > neighbourhoods.starts)[: beam.SEEDS].tolist():
            deadlines.check()
            candidates = selection.candidates(row)
            for count in range(len(candidates) + 1):
                marking = marking_of(neighbourhoods, row, candidates[:count])
                supports[len(marking.entries)][marking.pattern.id] = marking.supporters.bit_count()
        scale = len(self._uses.originals) / len(neighbourhoods.sample)
        return [
            Stage(size, scale * sum(each.values()) / len(each), len(each))
            for size, each in sorted(supports.items())
        ]

    @cached_property
    def _stories(self) -> Stories:
        return slice_stories(self._uses, self._neighbourhoods, self._topics)

    def _selection(self) -> Selection:
        return Selection(self._neighbourhoods, self._topics, self._stories, has_braces=self._has_braces)

    def _sliced_examples(self) -> Iterator[Example]:
        """Only the best story is printed. It is shown if it is still the best with its text charged for."""
        selection, renderer = self._selection(), Renderer(self._uses, self._neighbourhoods)
        printed: dict[int, tuple[Marking, Excerpt]] = {}
        charged: set[int] = set()
        limits = iter(_MAX_COMPARED_WITH_BRACES if self._has_braces else ())
        rejected, most = 0, next(limits, _MAX_COMPARED)
        while (row := selection.best()) is not None and rejected < _MAX_REJECTED:
            if row not in printed:
                marking = mark(self._neighbourhoods, row, selection.candidates(row))
                excerpt = renderer.cut(row, self._stories.statements_of(row), marking)
                if excerpt is None:
                    selection.charge(row, np.inf)
                    rejected += 1
                    continue
                printed[row] = marking, excerpt
                if row not in charged:
                    charged.add(row)
                    selection.charge(row, renderer.cost_of(row, excerpt))
                if len(printed) < most:
                    continue
                row = max(printed, key=selection.score)
            marking, excerpt = printed[row]
            yield renderer.example(row, marking, excerpt, selection.ranked(_rows_of(marking.supporters)))
            selection.take(row)
            printed.clear()
            most = next(limits, _MAX_COMPARED)

    @cached_property
    def _beam(self) -> beam.BeamSearch:
        assert self._guide
        return beam.grow(self._neighbourhoods, self._uses, self._guide)

    def _grown_examples(self) -> Iterator[Example]:
        neighbourhoods, renderer = self._neighbourhoods, Renderer(self._uses, self._neighbourhoods)
        for row, chosen in self._beam.found:
            marking = marking_of(neighbourhoods, row, list(chosen))
            segment = self._uses.parts[neighbourhoods.sample.parts[row]].segment
            statements = completed_in(segment, neighbourhoods.tree(row)["node"][marking.entries])
            if excerpt := renderer.cut(row, statements, marking):
                yield renderer.example(row, marking, excerpt, _rows_of(marking.supporters))


def _rows_of(bits: int) -> list[int]:
    return [row for row, bit in enumerate(reversed(f"{bits:b}")) if bit == "1"]

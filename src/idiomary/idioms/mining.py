"""The search, from an API's uses to its examples."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from idiomary.idioms import exemplars, growth, matching, neighbourhoods, sampling, selection
from idiomary.idioms.exemplars import Occurrence
from idiomary.idioms.matching import Support
from idiomary.idioms.patterns import Pattern
from idiomary.idioms.rendering import Example, Renderer
from idiomary.idioms.uses import Uses
from idiomary.store.corpus import Location

MAX_SOURCES = 5
_MAX_REJECTED = 12


@dataclass(frozen=True)
class Mined:
    pattern: Pattern
    example: Example
    support: Support
    sources: list[Location]  # the first is where the example was cut from


class Search:
    def __init__(self, uses: Uses) -> None:
        self.uses = uses
        self.sample = sampling.draw(uses)
        self.neighbourhoods = neighbourhoods.explore(uses, self.sample)
        self.candidates = growth.grow(self.neighbourhoods, self.sample)

    def idioms(self, count: int) -> list[Mined]:
        found = list(islice(self._examples(), count))
        supports = matching.count([pattern for pattern, _, _ in found], self.uses) if found else []
        return [
            Mined(pattern, example, support, sources)
            for (pattern, example, sources), support in zip(found, supports, strict=True)
        ]

    def pattern(self, identifier: str) -> Pattern | None:
        patterns = map(self.candidates.pattern, range(len(self.candidates)))
        return next((pattern for pattern in patterns if pattern.id == identifier), None)

    def _examples(self) -> Iterator[tuple[Pattern, Example, list[Location]]]:
        renderer, rejected = Renderer(), 0
        for candidate in selection.best_first(self.candidates, self.sample):
            pattern = self.candidates.pattern(candidate)
            rows = np.flatnonzero(self.candidates.contained[candidate])
            ranking = exemplars.ranked(pattern, rows, self.uses, self.sample, self.neighbourhoods)
            occurrences = list(islice(ranking, 4 * MAX_SOURCES))
            if rendered := renderer.best(pattern, occurrences):
                example, origin = rendered
                yield pattern, example, self._sources(origin, occurrences)
            elif (rejected := rejected + 1) == _MAX_REJECTED:
                return

    def _sources(self, origin: Occurrence, occurrences: list[Occurrence]) -> list[Location]:
        """The example's own place, then other good ones, from as many repositories as possible."""
        others = [occurrence for occurrence in occurrences if occurrence is not origin]
        first_in_repository = {
            occurrence.repository: occurrence for occurrence in reversed([origin, *others])
        }
        others.sort(key=lambda occurrence: first_in_repository[occurrence.repository] is not occurrence)
        return [
            self.uses.corpus.locate(occurrence.part.position, occurrence.part.rows[occurrence.lead])
            for occurrence in [origin, *others][:MAX_SOURCES]
        ]

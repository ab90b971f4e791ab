"""The search, from an API's uses to its examples, by any of the three methods."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from idiomary import deadlines
from idiomary.idioms.examples import exemplars
from idiomary.idioms.examples.rendering import Example, Renderer
from idiomary.idioms.guided import beam
from idiomary.idioms.guided.beam import Stage
from idiomary.idioms.guided.guide import Guide
from idiomary.idioms.search import growth, sampling
from idiomary.idioms.search.evidence import weigh
from idiomary.idioms.search.neighbourhoods import explore
from idiomary.idioms.search.selection import best_first
from idiomary.idioms.uses import Uses
from idiomary.sast.graph import Array

EXACT, HYBRID, NEURAL = METHODS = ("exact", "hybrid", "neural")

FEW_USES = 30  # an API with at most this many uses borrows evidence from others
_BORROWED = 128
_MAX_REJECTED = 16


class Search:
    """The same uses always give the same examples in the same order."""

    def __init__(self, uses: Uses, method: str = EXACT, guide: Guide | None = None) -> None:
        self._uses, self._guide, self._method = uses, guide, method
        sample = sampling.draw(uses)
        self._neighbourhoods = explore(uses, sample)
        lenders = uses.apart()
        if guide and method == HYBRID and not lenders and uses.total <= FEW_USES:
            lenders = [guide.analogous(uses, sample)]
        borrowed = [explore(each, sampling.draw(each, _BORROWED)) for each in lenders if each.parts]
        self._evidence = weigh(self._neighbourhoods, borrowed)

    @cached_property
    def _candidates(self) -> growth.Candidates:
        return growth.grow(self._neighbourhoods, self._evidence, self._guide.spread if self._guide else None)

    @cached_property
    def _beam(self) -> beam.BeamSearch:
        assert self._guide
        return beam.grow(self._neighbourhoods, self._uses, self._guide)

    def examples(self) -> Iterator[Example]:
        """Best first."""
        neighbourhoods, evidence = self._neighbourhoods, self._evidence
        renderer, explained, rejected = Renderer(self._uses, neighbourhoods), evidence.nothing(), 0
        for features in self._patterns(explained):
            deadlines.check()
            contained = neighbourhoods.present[features].all(axis=0).view(np.uint8) & (
                neighbourhoods.sizes > 0
            )
            occurrences = exemplars.rank(
                features, np.flatnonzero(contained), neighbourhoods, evidence, explained, renderer.spent
            )
            if example := renderer.best(occurrences, contained):
                np.maximum(explained, example.closeness, out=explained)
                yield example
            elif (rejected := rejected + 1) == _MAX_REJECTED:
                return

    def _patterns(self, explained: Array) -> Iterator[Array]:
        """The features of each pattern to show. What is explained may grow between one and the next."""
        if self._method == NEURAL:
            features = self._neighbourhoods.entries["feature"]
            return (features[seed, list(chosen)] for seed, chosen in self._beam.found)
        return map(self._candidates.features, best_first(self._candidates, self._evidence, explained))

    def stages(self) -> list[Stage]:
        if self._method == NEURAL:
            return self._beam.stages
        candidates, supports = self._candidates, defaultdict(list)
        scale = len(self._uses.originals) / len(self._neighbourhoods.sample)
        for candidate, contained in enumerate(candidates.contained):
            supports[len(candidates.pattern(candidate).steps)].append(contained.sum() * scale)
        return [Stage(size, float(np.mean(each)), len(each)) for size, each in sorted(supports.items())]

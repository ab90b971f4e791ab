"""The search, from an API's uses to its examples."""

from collections.abc import Iterator

import numpy as np

from idiomary.idioms import exemplars, growth, sampling
from idiomary.idioms.evidence import weigh
from idiomary.idioms.neighbourhoods import explore
from idiomary.idioms.rendering import Example, Renderer
from idiomary.idioms.selection import Selection
from idiomary.idioms.uses import Uses

_MAX_REJECTED = 16
_BORROWED = 128


def examples(uses: Uses) -> Iterator[Example]:
    """Best first. The same uses always give the same sequence."""
    if not uses.parts:
        return
    neighbourhoods = explore(uses, sampling.draw(uses))
    evidence = weigh(neighbourhoods, [explore(each, sampling.draw(each, _BORROWED)) for each in uses.apart()])
    candidates = growth.grow(neighbourhoods, evidence)
    renderer, selection, rejected = Renderer(uses, neighbourhoods), Selection(candidates, evidence), 0
    while rejected < _MAX_REJECTED and (candidate := selection.take()) is not None:
        contained = candidates.contained[candidate]
        features = candidates.features(candidate)
        occurrences = exemplars.rank(features, np.flatnonzero(contained), neighbourhoods, selection)
        if example := renderer.best(occurrences, contained):
            selection.show(example.closeness)
            yield example
        else:
            rejected += 1

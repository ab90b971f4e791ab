"""Training and test pairs for the model: patterns grown by real searches, against their API's own call sites.

Random walks would flatter a model. These negatives differ from a match by as little as one keyword.
"""

import numpy as np

from idiomary.idioms.examples.slicing import slice_stories
from idiomary.idioms.guided import unfolding
from idiomary.idioms.guided.distances import is_embedded
from idiomary.idioms.patterns import matching
from idiomary.idioms.patterns.pattern import Pattern
from idiomary.idioms.search import sampling
from idiomary.idioms.search.neighbourhoods import explore
from idiomary.idioms.search.topics import weigh
from idiomary.idioms.uses import Uses
from idiomary.neural.forest import OWN_LABEL, Forest
from idiomary.neural.pairs import TrainingPairs
from idiomary.sast.graph import Array, UseKind
from idiomary.store.corpus import Corpus

_PATTERNS_PER_STORY = 3
_WANDERING_ODDS = 0.7  # for each edge farther from the call


def pattern_pairs(
    uses: Uses, random: np.random.Generator, *, patterns: int, sites: int, wandering: float = 0
) -> TrainingPairs | None:
    """Some patterns of one API's stories, and some of its calls. None if the stories have no pattern.

    A share of the patterns, `wandering`, take one more random step, as the paper's growth makes them do.
    """
    neighbourhoods = explore(uses, sampling.draw(uses))
    slice_stories(uses, neighbourhoods, weigh(neighbourhoods, uses.corpus.language.conventions))
    sample = neighbourhoods.sample
    grown: dict[Pattern, list[int]] = {}  # the features of each
    calls = np.flatnonzero(sample.kinds == UseKind.CALL)
    for row in random.permutation(np.repeat(calls, _PATTERNS_PER_STORY)).tolist():
        if len(grown) < patterns and (chosen := _some_of(neighbourhoods.tree(row), random, wandering)):
            grown[neighbourhoods.pattern(row, chosen)] = neighbourhoods.tree(row)["feature"][chosen].tolist()
    if not grown:
        return None
    rows = np.sort(random.permutation(calls)[:sites])
    rows = rows[np.argsort(sample.parts[rows], kind="stable")]
    forests, found = [], []
    for number, part in enumerate(uses.parts):
        if len(leads := sample.leads[rows[sample.parts[rows] == number]]):
            forests.append(unfolding.unfold_sites(part.segment, part.rows[leads])[0])
            found.append(np.array([matching.match(pattern, part)[leads, 0] >= 0 for pattern in grown]))
    present = np.unpackbits(neighbourhoods.occurrences, axis=1, bitorder="little")[:, rows]
    lacking = np.array([(1 - present[features]).sum(axis=0) for features in grown.values()])
    queries = unfolding.unfold_patterns(list(grown), 0, uses.corpus.label)
    missing = np.where(np.hstack(found), 0, np.maximum(lacking, 1)).astype(np.uint8)
    return TrainingPairs(Forest.joined([queries, *forests]), missing)


def _some_of(tree: Array, random: np.random.Generator, wandering: float) -> list[int]:
    """A story's most valuable entries, and perhaps one more, among those that the model sees."""
    visible = 1 + np.flatnonzero(is_embedded(tree)[1:])
    told = visible[tree["shown"][visible] & (tree["value"][visible] > 0)]
    told = told[np.argsort(-tree["value"][told], kind="stable")]
    chosen: list[int] = told[: 1 + random.integers(max(len(told), 1))].tolist()
    if len(visible) and random.random() < wandering:
        odds = _WANDERING_ODDS ** tree["depth"][visible]
        chosen.append(int(random.choice(visible, p=odds / odds.sum())))
    return chosen


def naming_pairs(corpus: Corpus, random: np.random.Generator, *, sites: int) -> TrainingPairs:
    """Calls of anything, and the bare label of each: a scan of the whole corpus must tell APIs apart."""
    visible = corpus.visible_calls()
    position = random.choice(len(visible), p=np.array(list(map(len, visible))) / sum(map(len, visible)))
    forest, _ = unfolding.unfold_sites(corpus.segments[position], random.choice(visible[position], sites))
    labels = forest.labels[forest.starts[:-1]]
    edges = np.full(sites, OWN_LABEL, np.uint8)
    queries = Forest(np.arange(sites + 1), np.zeros(sites, np.uint8), edges, labels, forest.vocabulary)
    return TrainingPairs(Forest.joined([queries, forest]), 2 * (labels[:, None] != labels).astype(np.uint8))

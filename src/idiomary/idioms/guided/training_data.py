"""Training and test pairs for the model: patterns grown by real searches, against their API's own call sites.

Random walks would flatter a model. These negatives differ from a match by as little as one keyword.
"""

import numpy as np

from idiomary.idioms.guided import unfolding
from idiomary.idioms.patterns import matching
from idiomary.idioms.search import growth, sampling
from idiomary.idioms.search.evidence import weigh
from idiomary.idioms.search.neighbourhoods import explore
from idiomary.idioms.uses import Uses
from idiomary.neural.forest import OWN_LABEL, Forest
from idiomary.neural.pairs import TrainingPairs
from idiomary.sast.graph import Array
from idiomary.store.corpus import Corpus


def lesson(
    uses: Uses, random: np.random.Generator, *, patterns: int, sites: int, wandering: float = 0
) -> TrainingPairs | None:
    """Some of one API's grown patterns and some of its sites. None if nothing grows.

    A share of the patterns, `wandering`, take one more random step, as the paper's growth makes them do.
    """
    neighbourhoods = explore(uses, sampling.draw(uses))
    candidates = growth.grow(neighbourhoods, weigh(neighbourhoods))
    sample = neighbourhoods.sample
    chosen: list[int] = random.permutation(np.arange(1, len(candidates)))[:patterns].tolist()
    if not chosen:
        return None
    walks = [
        _wander(
            neighbourhoods.tree(candidates.seeds[each]),
            candidates.chosen(each),
            random,
            random.random() < wandering,
        )
        for each in chosen
    ]
    seeds = candidates.seeds[chosen]
    grown = [neighbourhoods.pattern(seed, entries) for seed, entries in zip(seeds, walks, strict=True)]
    rows = np.sort(random.permutation(len(sample))[:sites])
    rows = rows[np.argsort(sample.parts[rows], kind="stable")]
    forests, found = [], []
    for number, part in enumerate(uses.parts):
        if len(leads := sample.leads[rows[sample.parts[rows] == number]]):
            forests.append(unfolding.unfold_sites(part.segment, part.rows[leads])[0])
            found.append(np.array([matching.match(pattern, part, leads)[:, 0] >= 0 for pattern in grown]))
    contained = np.hstack(found)
    features = [
        neighbourhoods.entries["feature"][seed, entries] for seed, entries in zip(seeds, walks, strict=True)
    ]
    lacking = np.array([(1 - neighbourhoods.present[each][:, rows]).sum(axis=0) for each in features])
    queries = unfolding.unfold_patterns(grown, 0, uses.corpus.label)
    return TrainingPairs(
        Forest.joined([queries, *forests]), np.where(contained, 0, np.maximum(lacking, 1)).astype(np.uint8)
    )


def _wander(tree: Array, chosen: list[int], random: np.random.Generator, wanders: bool) -> list[int]:
    if not wanders or len(tree) < 2:
        return chosen
    odds = 0.7 ** tree["distance"][1:]
    return [
        *chosen[: random.integers(len(chosen) + 1)],
        1 + int(random.choice(len(odds), p=odds / odds.sum())),
    ]


def naming_lesson(corpus: Corpus, random: np.random.Generator, *, sites: int) -> TrainingPairs:
    """Calls of anything, and the bare label of each: a scan of the whole corpus must tell APIs apart."""
    visible = corpus.visible_sites()
    position = random.choice(len(visible), p=np.array(list(map(len, visible))) / sum(map(len, visible)))
    forest, _ = unfolding.unfold_sites(corpus.segments[position], random.choice(visible[position], sites))
    labels = forest.labels[forest.starts[:-1]]
    edges = np.full(sites, OWN_LABEL, np.uint8)
    queries = Forest(np.arange(sites + 1), np.zeros(sites, np.uint8), edges, labels, forest.vocabulary)
    return TrainingPairs(Forest.joined([queries, forest]), 2 * (labels[:, None] != labels).astype(np.uint8))

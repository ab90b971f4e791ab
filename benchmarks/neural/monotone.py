"""Have the shipped model judge walks that start at call sites."""

import random
from collections.abc import Iterator

import numpy as np

from benchmarks.neural.programs import Function
from benchmarks.neural.walks import Triple, draw_triple
from idiomary.compiled import kernel
from idiomary.idioms.guided.unfolding import unfold_sites
from idiomary.neural.comparison import open_device
from idiomary.neural.forest import MAX_DEPTH, Forest
from idiomary.neural.model import Model
from idiomary.sast.graph import Array


def judge_calls(
    model: Model, function: Function, count: int, rng: random.Random, *, within_reach: bool
) -> Iterator[tuple[Triple, Array]]:
    """Up to `count` triples, each with the energies' verdicts on its positive and its negative.

    A walk is embedded as the paths of its call's tree that stay inside it. That tree leaves out what no
    pattern would reach, so the model cannot see all of a free walk. `within_reach` keeps walks inside it.
    """
    segment, device = function.segment, open_device("cpu")
    rows, root = np.flatnonzero(segment.sites["unit"] == function.unit), segment.unit_bounds[function.unit]
    anchors = {int(segment.sites["node"][row] - root): tree for tree, row in enumerate(rows)}
    if len(anchors) < 2:
        return
    forest, nodes = unfold_sites(segment, rows)
    nodes = nodes - root
    paths = {anchor: np.arange(*forest.starts[tree : tree + 2]) for anchor, tree in anchors.items()}
    reach = {anchor: set(nodes[each].tolist()) for anchor, each in paths.items()} if within_reach else None
    for _ in range(count):
        if not (triple := draw_triple(function.sast, sorted(anchors), rng, reach)):
            continue
        trees = [(paths[walk[0]], walk) for walk in triple[1:]]
        kept = [tree[_unbroken(forest.depths[tree], np.isin(nodes[tree], walk))] for tree, walk in trees]
        chosen, starts = np.concatenate(kept), np.cumsum([0, *map(len, kept)])
        columns = (column[chosen] for column in (forest.depths, forest.edges, forest.labels))
        vectors = model.embed(Forest(starts, *columns, forest.vocabulary))
        # An exact match has no energy at all; the model's learned threshold is for near ones.
        yield (
            triple,
            device.within(vectors[1:], device.load(vectors, *np.zeros((2, len(vectors)))), np.zeros(1), 0)[
                :, 0
            ],
        )


@kernel
def _unbroken(depths: Array, inside: Array) -> Array:
    """The nodes of a tree that are inside, as is every node above them."""
    kept, intact = np.empty_like(inside), np.ones(MAX_DEPTH + 1, np.bool_)
    for node in range(len(depths)):
        kept[node] = intact[depths[node] + 1] = intact[depths[node]] and inside[node]
    return kept

"""CodeScholar's own growth, guided by the matcher alone.

Every seed takes in the node of its frontier that gives the highest frequency / holes, and the ten best seeds
go on. Growth stops at the equilibrium: when the beam's mean frequency (reusability) has fallen to the number
of distinct graphs that the step tried (diversity), told apart by their Weisfeiler-Lehman hash.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from idiomary.idioms.guided.distances import is_embedded
from idiomary.idioms.guided.guide import Guide
from idiomary.idioms.patterns import links
from idiomary.idioms.patterns.pattern import NO_API
from idiomary.idioms.search.neighbourhoods import Neighbourhoods
from idiomary.idioms.uses import Uses
from idiomary.sast import slots
from idiomary.sast.graph import Array, UseKind

SEEDS = 128
BEAM = 10
MAX_SIZE = 24


class Stage(NamedTuple):
    """The patterns of one size, as in the paper's figure 3."""

    size: int
    reusability: float
    diversity: int


class Grown(NamedTuple):
    seed: int
    chosen: tuple[int, ...]  # entries of the seed's neighbourhood


@dataclass(frozen=True)
class BeamSearch:
    found: list[Grown]  # the last beam, best first, then the earlier ones
    stages: list[Stage]


def seeds_of(neighbourhoods: Neighbourhoods) -> list[int]:
    """The first sampled uses that call every API, since the model knows only calls."""
    entries = neighbourhoods.entries
    is_seed = neighbourhoods.ends > neighbourhoods.starts
    is_seed[neighbourhoods.rows[(entries["api"] != NO_API) & (entries["use_kind"] != UseKind.CALL)]] = False
    return list(np.flatnonzero(is_seed)[:SEEDS].tolist())


def grow(neighbourhoods: Neighbourhoods, uses: Uses, guide: Guide) -> BeamSearch:
    trees = {seed: _Tree(neighbourhoods.tree(seed)) for seed in seeds_of(neighbourhoods)}
    beam = [Grown(seed, ()) for seed in trees]
    found, stages = beam[:1], []
    for size in range(len(uses.apis) + 1, MAX_SIZE + 1):
        options = [
            Grown(seed, (*chosen, entry)) for seed, chosen in beam for entry in trees[seed].frontier(chosen)
        ]
        if not options:
            break
        patterns = [neighbourhoods.pattern(seed, list(chosen)) for seed, chosen in options]
        clusters = {pattern.id: pattern for pattern in patterns}
        counts = dict(zip(clusters, guide.frequencies(list(clusters.values()), uses), strict=True))
        frequencies = np.array([counts[pattern.id] for pattern in patterns])
        holes = np.array([trees[seed].holes(chosen) for seed, chosen in options])
        best_of_seed: dict[int, int] = {}
        for index in np.argsort(-frequencies / (holes + 1), kind="stable").tolist():
            best_of_seed.setdefault(options[index].seed, index)
        kept = list(best_of_seed.values())[:BEAM]
        beam = [options[index] for index in kept]
        found = beam + found
        stages.append(Stage(size, float(frequencies[kept].mean()), len(clusters)))
        if stages[-1].reusability <= stages[-1].diversity:
            break
    return BeamSearch(found, stages)


class _Tree:
    """The part of a seed's neighbourhood that the model sees."""

    def __init__(self, entries: Array) -> None:
        parents, link, slot, api = (entries[name].tolist() for name in ("parent", "link", "slot", "api"))
        self._anchors = [index for index, which in enumerate(api) if which != NO_API]
        self._below: dict[int, list[int]] = {}
        self._in_holes = set()
        for index in np.flatnonzero(is_embedded(entries) & (entries["parent"] >= 0)).tolist():
            self._below.setdefault(parents[index], []).append(index)
            if link[index] == links.CHILD and slot[index] > slots.CLAUSE:
                self._in_holes.add(index)

    def frontier(self, chosen: tuple[int, ...]) -> list[int]:
        taken = dict.fromkeys([*self._anchors, *chosen])
        return [entry for node in taken for entry in self._below.get(node, ()) if entry not in chosen]

    def holes(self, chosen: tuple[int, ...]) -> int:
        return sum(entry in self._in_holes for entry in self.frontier(chosen))

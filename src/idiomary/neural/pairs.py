"""What the model learns from, and how it is judged."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from idiomary.neural.forest import Forest
from idiomary.neural.model import Model, energies
from idiomary.sast.graph import Array


@dataclass(frozen=True)
class TrainingPairs:
    """A batch of pairs: each of some patterns with each of some call sites."""

    forest: Forest  # the patterns, then the sites
    misses: Array  # patterns x sites: how many of the pattern's parts the site lacks; 0 for an exact match


@dataclass(frozen=True)
class Marks:
    patterns: int
    recall: float
    precision: float  # the mean over patterns
    rank_correlation: float  # of estimated with exact frequency, each as a share of the API's sites
    energy_by_miss: list[float]  # the median where 1, 2, and 3 or more parts are lacking


def pair_energies(model: Model, pairs: TrainingPairs) -> Array:
    return energies(*np.split(model.embed(pairs.forest), [len(pairs.misses)]))


def mark(model: Model, batches: Sequence[TrainingPairs]) -> Marks:
    """Hold the model's matches, after quantisation, against exact ones."""
    found = [pair_energies(model, pairs) for pairs in batches]
    rows = [
        ((energy == 0).sum(), (misses == 0).sum(), ((energy == 0) & (misses == 0)).sum(), len(misses))
        for each, pairs in zip(found, batches, strict=True)
        for energy, misses in zip(each, pairs.misses, strict=True)
        if not misses.all()
    ]
    estimated, exact, right, sites = np.array(rows).T
    energy = np.concatenate([each.ravel() for each in found])
    sizes = np.minimum(np.concatenate([pairs.misses.ravel() for pairs in batches]), 3)
    return Marks(
        patterns=len(rows),
        recall=float(right.sum() / exact.sum()),
        precision=float(np.mean(right / np.maximum(estimated, 1))),
        rank_correlation=float(np.corrcoef(_ranks(estimated / sites), _ranks(exact / sites))[0, 1]),
        energy_by_miss=[float(np.median(energy[sizes == size])) for size in (1, 2, 3) if size in sizes],
    )


def _ranks(values: Array) -> Array:
    """Ties share their mean rank."""
    ordered = np.sort(values)
    return np.asarray(np.searchsorted(ordered, values, "left") + np.searchsorted(ordered, values, "right"))

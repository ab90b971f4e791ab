"""What the model learns from, and how it is judged."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from idiomary.neural.forest import Forest
from idiomary.neural.model import Model, energies
from idiomary.sast.graph import Array


@dataclass(frozen=True)
class TrainingPairs:
    forest: Forest  # the patterns, then the sites
    misses: Array  # patterns x sites: how many of the pattern's parts the site lacks; 0 for an exact match


@dataclass(frozen=True)
class Marks:
    patterns: int
    recall: float
    precision: float  # the mean over patterns
    rank_correlation: float  # of estimated with exact frequency, each as a share of the API's sites
    energy_by_miss: list[float]  # the median where 1, 2, and 3 or more parts are lacking


def lesson_energies(model: Model, lesson: TrainingPairs) -> Array:
    return energies(*np.split(model.embed(lesson.forest), [len(lesson.misses)]))


def mark(model: Model, lessons: Sequence[TrainingPairs]) -> Marks:
    """Hold the model's matches, after quantisation, against exact ones."""
    found = [lesson_energies(model, lesson) for lesson in lessons]
    rows = [
        ((energy == 0).sum(), (misses == 0).sum(), ((energy == 0) & (misses == 0)).sum(), len(misses))
        for each, lesson in zip(found, lessons, strict=True)
        for energy, misses in zip(each, lesson.misses, strict=True)
        if not misses.all()
    ]
    estimated, exact, right, sites = np.array(rows).T
    energy = np.concatenate([each.ravel() for each in found])
    sizes = np.minimum(np.concatenate([lesson.misses.ravel() for lesson in lessons]), 3)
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

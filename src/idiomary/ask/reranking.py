"""Fit the paper's log-linear reranker, p(component | question) ~ exp(weights . features).

The objective is the paper's conditional log likelihood. With a few dozen dense features, Newton's method
reaches its optimum in a few steps and has no learning rate or order of examples to tune.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from idiomary.sast.graph import Array

_MAX_STEPS = 25
_MAX_STEP = 1.0  # in any weight; far from the optimum, a full Newton step can overshoot
_TOLERANCE = 1e-2  # a step this small ends the search


class Example(NamedTuple):
    features: Mapping[str, Array]  # each with a value for every candidate
    right: Array  # which candidates answer the question; any one of them will do


def score(features: Mapping[str, Array], weights: Mapping[str, float]) -> Array:
    return np.asarray(sum(weights.get(name, 0.0) * values for name, values in features.items()))


def fit(examples: Sequence[Example], prior: Mapping[str, float], penalty: float) -> dict[str, float]:
    """The weights that explain the examples best, held towards `prior` by an L2 penalty."""
    usable = [example for example in examples if example.right.any()]
    if not usable:
        return dict(prior)
    names = list(usable[0].features)
    matrix = np.concatenate(
        [np.array([each.features[name] for name in names], np.float32).T for each in usable]
    )
    right = np.concatenate([each.right for each in usable])
    sizes = np.array([len(each.right) for each in usable])
    starts = np.cumsum(sizes) - sizes

    def normalised(scores: Array) -> Array:
        odds = np.exp(scores - np.repeat(np.maximum.reduceat(scores, starts), sizes))
        return np.asarray(odds / np.repeat(np.add.reduceat(odds, starts), sizes), np.float32)

    origin = np.array([prior.get(name, 0.0) for name in names])
    weights = origin.copy()
    for _ in range(_MAX_STEPS):
        scores = matrix @ weights.astype(np.float32)
        believed, wanted = normalised(scores), normalised(np.where(right, scores, -np.inf))
        centred = matrix - np.repeat(np.add.reduceat(matrix * believed[:, None], starts), sizes, 0)
        gradient = wanted @ centred - penalty * (weights - origin)
        centred *= np.sqrt(believed, dtype=float)[:, None]
        step = np.linalg.solve(centred.T @ centred + penalty * np.eye(len(names)), gradient)
        weights += step / max(1, np.abs(step).max() / _MAX_STEP)
        if np.abs(step).max() < _TOLERANCE:
            break
    return dict(prior) | dict(zip(names, weights.tolist(), strict=True))

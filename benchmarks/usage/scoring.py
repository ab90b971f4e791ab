"""Scores one query's examples against its held-out uses.

An example predicts the union of the facts at its calls of the queried APIs, so each further call costs
precision unless it is right. One that does not parse, or lacks one of the APIs, is void and predicts nothing.

Closest example: each held-out use takes the example with the best F1, as a reader would.
All five: precision is the share of the examples' facts that occur at some held-out use; recall is the share
of the uses' facts, counted as often as they occur, that some example shows.

Both are averaged within each held-out repository and then across them, so that no house style dominates.
"""

import ast
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

from benchmarks.usage.corpus import parse
from benchmarks.usage.facts import find_sites

TOP = 5

Facts = frozenset[tuple[str, str]]  # Each fact with the API that it is about.
HeldOut = Mapping[str, Counter[Facts]]  # For each repository, how many uses have exactly these facts.


class Example(NamedTuple):
    code: str
    imports: Sequence[str]


class Prediction(NamedTuple):
    facts: Facts | None  # None if the example is void.
    lines: int  # As `ast.unparse` lays them out, so that wrapping counts for nobody.


class Accuracy(NamedTuple):
    precision: float
    recall: float
    f1: float


class Score(NamedTuple):
    closest: Accuracy
    together: Accuracy
    predictions: list[Prediction]


MISS = Accuracy(0.0, 0.0, 0.0)


def predict(example: Example, apis: Sequence[str]) -> Prediction:
    body = parse(example.code).body
    imports = [statement for line in example.imports for statement in parse(line).body]
    sites = [site for site in find_sites(ast.Module(imports + body, [])) if site.name in apis]
    facts = frozenset((site.name, fact) for site in sites for fact in site.facts)
    lines = sum(bool(line) for line in ast.unparse(ast.Module(body, [])).splitlines())
    return Prediction(facts if {site.name for site in sites} == set(apis) else None, lines)


def score(predictions: list[Prediction], held_out: HeldOut) -> Score:
    shown = [prediction.facts for prediction in predictions if prediction.facts is not None]
    if not shown:
        return Score(MISS, MISS, predictions)
    closest = mean(_closest(shown, uses) for uses in held_out.values())
    together = mean(_together(frozenset().union(*shown), uses) for uses in held_out.values())
    return Score(closest, together, predictions)


def pool(scores: Sequence[Score]) -> Score:
    """The mean accuracies of several scores, with all their predictions."""
    return Score(
        mean(each.closest for each in scores),
        mean(each.together for each in scores),
        [prediction for each in scores for prediction in each.predictions],
    )


def mean(accuracies: Iterable[Accuracy], weights: Sequence[int] | None = None) -> Accuracy:
    return Accuracy(*(fmean(column, weights) for column in zip(*accuracies, strict=True)))


def _closest(shown: list[Facts], uses: Counter[Facts]) -> Accuracy:
    def best(actual: Facts) -> Accuracy:
        options = (
            _accuracy(len(facts & actual), len(facts), len(facts & actual), len(actual)) for facts in shown
        )
        return max(options, key=lambda option: option.f1)

    return mean(map(best, uses), list(uses.values()))


def _together(shown: Facts, uses: Counter[Facts]) -> Accuracy:
    occurrences = Counter(fact for facts in uses.elements() for fact in facts)
    right = shown & occurrences.keys()
    return _accuracy(len(right), len(shown), sum(occurrences[fact] for fact in right), occurrences.total())


def _accuracy(right: int, shown: int, found: int, wanted: int) -> Accuracy:
    if not shown and not wanted:  # A bare call, rightly shown bare.
        return Accuracy(1.0, 1.0, 1.0)
    if not right:
        return MISS
    precision, recall = right / shown, found / wanted
    return Accuracy(precision, recall, 2 * precision * recall / (precision + recall))

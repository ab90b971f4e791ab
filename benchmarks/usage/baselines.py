"""Two ways to pick examples with no mining: random uses, and the most frequent call statements.

For several APIs both draw on the functions that call them all, and show one call of each.
"""

import random
from collections import Counter
from dataclasses import dataclass

from benchmarks.usage.queries import Use
from benchmarks.usage.scoring import TOP

CONTEXT_LINES = 3


@dataclass(frozen=True)
class Pick:
    path: str
    lines: frozenset[int]


def random_uses(uses: list[Use], rng: random.Random) -> list[Pick]:
    """Random uses with the lines around them, as a text search would show."""
    return [_pick(use, CONTEXT_LINES) for use in rng.sample(uses, min(TOP, len(uses)))]


def frequent_statements(uses: list[Use], rng: random.Random) -> list[Pick]:
    """A real statement of each of the commonest shapes. Chance picks it, and breaks ties between shapes."""
    shuffled = rng.sample(uses, len(uses))
    shapes = [tuple(call.shape for call in use) for use in shuffled]
    return [_pick(shuffled[shapes.index(shape)], 0) for shape, _ in Counter(shapes).most_common(TOP)]


def _pick(use: Use, context: int) -> Pick:
    lines = (line for call in use for line in range(call.line - context, call.end_line + context + 1))
    return Pick(use[0].path, frozenset(lines))


BASELINES = {"random uses": random_uses, "frequent statements": frequent_statements}

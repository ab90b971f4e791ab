"""The geometry of the paper's plot: reusability and diversity by pattern size, on one logarithmic axis."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from idiomary.engine.answers import Stage

_MAX_TICKS = 12


class Point(NamedTuple):
    x: float  # in percent of the plot, from the left
    y: float  # and from the top
    stage: Stage


@dataclass(frozen=True)
class Plot:
    reusability: list[Point]
    diversity: list[Point]
    sizes: list[Point]  # those that get a label
    levels: dict[int, float]  # each power of ten, and its y
    equilibrium: Point | None  # the first size at which diversity has caught up


def plot(stages: list[Stage]) -> Plot:
    decades = math.ceil(math.log10(max(10, *(max(stage.reusability, stage.diversity) for stage in stages))))
    smallest, largest = stages[0].size, stages[-1].size

    def height(value: float) -> float:
        return round(100 - 100 * math.log10(max(value, 1)) / decades, 2)

    def point(stage: Stage, value: float) -> Point:
        return Point(
            round(100 * (stage.size - smallest + 0.5) / (largest - smallest + 1), 2), height(value), stage
        )

    falling = [point(stage, stage.reusability) for stage in stages]
    return Plot(
        reusability=falling,
        diversity=[point(stage, stage.diversity) for stage in stages],
        sizes=falling[:: math.ceil(len(stages) / _MAX_TICKS)],
        levels={10**power: height(10**power) for power in range(decades + 1)},
        equilibrium=next((each for each in falling if each.stage.diversity >= each.stage.reusability), None),
    )

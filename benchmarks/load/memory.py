"""The memory of a process and its descendants over time, from Linux's /proc.

Only anonymous memory can leak. Pages of mapped files, such as the index's, are shown apart: they grow as
queries touch them, and the kernel takes them back at will.
"""

import threading
import time
from contextlib import suppress
from statistics import median
from typing import NamedTuple

import psutil

MAX_GROWTH = 0.03
MIN_SECONDS = 180  # of a run that can be judged
_SAMPLE_SECONDS = 0.5


class Sample(NamedTuple):
    seconds: float  # since the start
    anonymous: float  # in MiB
    mapped: float


def watch(pid: int, done: threading.Event) -> list[Sample]:
    root, start, samples = psutil.Process(pid), time.monotonic(), []
    while not done.wait(_SAMPLE_SECONDS):
        resident = mapped = 0
        for process in [root, *root.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                memory = process.memory_info()
                resident, mapped = resident + memory.rss, mapped + memory.shared
        samples.append(Sample(time.monotonic() - start, (resident - mapped) / 2**20, mapped / 2**20))
    return samples


def growth(samples: list[Sample]) -> float:
    """By what share anonymous memory's median in the last third of a run exceeds that in the middle third.

    The first third is left for caches to fill. Medians ignore the peaks of heavy queries and of updates.
    """
    third = len(samples) // 3
    middle, last = (
        median(each.anonymous for each in part) for part in (samples[-2 * third : -third], samples[-third:])
    )
    return last / middle - 1

"""Draws queries in proportion to use: each is a random call from a random sample of the corpus's files.

Imported names, builtins and methods (as ".name") all count. A multi-API query is two or three names called
in one random function. A query drawn twice is kept twice, so that percentiles weigh it by its use.
"""

import random
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from benchmarks.usage.corpus import parse, source_files
from benchmarks.usage.facts import find_sites
from benchmarks.usage.names import Kind
from benchmarks.usage.queries import Apis

SAMPLED_FILES = 1000
WARM_UP_QUERIES = 20
HEAVIEST = [("isinstance",), ("len",)]


@dataclass(frozen=True)
class Workload:
    single: list[Apis]
    multi: list[Apis]
    warm_up: list[Apis]  # None of these is timed.


def draw_workload(corpus: Path, queries: int, seed: int) -> Workload:
    rng = random.Random(seed)
    files = source_files(corpus)
    calls: list[Apis] = []
    functions: dict[tuple[Path, int], set[str]] = defaultdict(set)
    for file in rng.sample(files, min(SAMPLED_FILES, len(files))):
        for site in find_sites(parse(file.read_bytes())):
            if site.kind is not Kind.LOCAL:
                calls.append((site.name,))
                if site.function is not None:
                    functions[file, site.function].add(site.name)
    together = [
        tuple(sorted(rng.sample(sorted(names), min(len(names), rng.choice((2, 3))))))
        for names in functions.values()
        if len(names) > 1
    ]

    def draw(population: list[Apis], count: int) -> list[Apis]:
        return rng.choices(population, k=count) if population else []

    single = draw(calls, queries)
    single += [query for query in HEAVIEST if query not in single]
    multi = draw(together, max(queries // 3, 1))
    timed = {*single, *multi}
    warm_up = [
        query
        for population in (calls, together)
        for query in draw([query for query in population if query not in timed], WARM_UP_QUERIES)
    ]
    return Workload(single, multi, warm_up)

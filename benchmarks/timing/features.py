"""Chooses the requests behind each row of queries in the table.

The three bands divide the default search's queries, and some more of rare names, by their number of calls in
the index. A name is rare if it is called once or twice, and very common from one call in a hundred functions.
"""

from collections.abc import Sequence
from functools import cache
from itertools import islice
from math import ceil
from pathlib import Path
from typing import NamedTuple

import idiomary
from benchmarks.timing.interfaces import Request
from benchmarks.timing.workload import HEAVIEST, Apis, Workload

RARE_CALLS = 2
COMMON_CALLS_PER_FUNCTION = 0.01
WARM_UPS = 2
# The default search comes first, so that no other feature has looked its names up.
QUERY_FEATURES = (
    "search", "search-rare", "search-middling", "search-common", "search-several", "search-exact",
    "search-neural", "uses", "like", "mine", "ask", "context", "complete", "status",
)  # fmt: skip


class Feature(NamedTuple):
    requests: list[Request]
    warm_up: list[Request]


def count_functions(index: Path) -> int:
    return sum(repository.functions for repository in idiomary.open(index).status().repositories)


def plan_queries(index: Path, workload: Workload, names: Sequence[str]) -> dict[str, Feature]:
    engine, common = idiomary.open(index), count_functions(index) * COMMON_CALLS_PER_FUNCTION
    some, few = ceil(len(workload.spare) / 10), ceil(len(workload.spare) / 25)

    @cache
    def band(query: Apis) -> str:
        calls = engine.uses(query, limit=1).total
        if calls <= RARE_CALLS:
            return "rare" if calls else "unknown"
        return "middling" if calls < common else "common"

    def named(
        queries: list[Apis], call: str = "search", method: str = "", warm_ups: int = WARM_UPS
    ) -> Feature:
        requests = [Request(call, query, method) for query in queries]
        return Feature(requests, [Request(call, query, method) for query in workload.warm_up[:warm_ups]])

    def default(queries: list[Apis]) -> Feature:
        return named(queries, warm_ups=len(workload.warm_up))

    def texts(call: str, subjects: list[str], count: int, warm_ups: int = WARM_UPS) -> Feature:
        requests = [Request(call, subject) for subject in subjects]
        return Feature(requests[:count], requests[count : count + warm_ups])

    # A command is timed on a row's first few requests only, so the heaviest lead.
    single = sorted(workload.single, key=[*HEAVIEST, *workload.single].index)
    rare = islice((query for query in workload.seldom if band(query) == "rare"), some)
    banded = dict.fromkeys([*workload.single, *rare])
    features = {
        "search": default(single),
        **{
            f"search-{name}": default([query for query in banded if band(query) == name])
            for name in ("rare", "middling", "common")
        },
        "search-several": default(workload.multi),
        "search-exact": named(HEAVIEST + workload.spare[:some], method="exact"),
        "search-neural": named(HEAVIEST + workload.spare[some : some + few], method="neural"),
        "uses": named(HEAVIEST + workload.spare[-some:], "uses"),
        "like": texts("like", workload.snippets, few),
        "mine": Feature([Request("mine")], default(single).warm_up),
        "ask": texts("ask", workload.questions, some, len(workload.warm_up)),
        "context": texts("context", workload.tasks, some, len(workload.warm_up)),
        "complete": texts("complete", workload.prefixes, 4 * some),
        "status": Feature([Request("status")], default(single).warm_up),
    }
    return {name: features[name] for name in QUERY_FEATURES if name in names}

"""Samples queries, each with the uses to mine and the uses in other repositories to predict.

Repositories are dealt into folds by name. A query holds one fold out and mines the rest, and needs uses on
both sides. A hash of its APIs puts it in `tune` or `test`, so the two stay disjoint whatever the seed.
Within a group every eligible query is equally likely, except that pairs and triples get half each.
"""

import hashlib
import random
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

from benchmarks.usage.calls import Call

SPLITS = ("tune", "test")
MIN_MINED_USES = 3
MAX_RARE_USES = 20

Apis = tuple[str, ...]
Use = tuple[Call, ...]  # One call of each queried API, all in one function if there are several.


@dataclass(frozen=True)
class Sampling:
    split: str = "tune"
    queries: int = 100  # At most this many in each group.
    seed: int = 0
    folds: int = 3


@dataclass(frozen=True)
class Query:
    group: str
    apis: Apis
    repositories: list[str]  # Those to mine.
    mined: list[Use]
    held_out: list[Use]


def split_of(apis: Apis) -> str:
    return SPLITS[hashlib.sha256(" ".join(apis).encode()).digest()[0] % len(SPLITS)]


def sample_queries(calls: list[Call], repositories: list[str], sampling: Sampling) -> list[Query]:
    folds = [repositories[start :: sampling.folds] for start in range(sampling.folds)]
    by_api: dict[str, list[Call]] = defaultdict(list)
    for call in calls:
        by_api[call.api].append(call)
    shared = {api for api, found in by_api.items() if len({call.repository for call in found}) > 1}
    functions = _functions([call for call in calls if call.api in shared])

    def sample(group: str, places: dict[Apis, list[str]], count: int) -> Iterator[Query]:
        """`places` gives the repository of each use of each candidate."""
        rng = random.Random(f"{sampling.seed} {group}")
        eligible = {
            apis: fitting
            for apis, homes in sorted(places.items())
            if (fitting := [fold for fold in folds if _fits(group, homes, fold)])
            and split_of(apis) == sampling.split
        }
        for apis in rng.sample(list(eligible), min(count, len(eligible))):
            fold = rng.choice(eligible[apis])
            uses = [(call,) for call in by_api[apis[0]]] if len(apis) == 1 else _joint_uses(apis, functions)
            yield Query(
                group,
                apis,
                [name for name in repositories if name not in fold],
                [use for use in uses if use[0].repository not in fold],
                [use for use in uses if use[0].repository in fold],
            )

    singles: dict[Apis, list[str]] = {(api,): [call.repository for call in by_api[api]] for api in shared}
    triples = sampling.queries // 2
    return [
        *sample("common", singles, sampling.queries),
        *sample("rare", singles, sampling.queries),
        *sample("multi", _co_occurrences(functions, 2), sampling.queries - triples),
        *sample("multi", _co_occurrences(functions, 3), triples),
    ]


def _fits(group: str, homes: list[str], fold: list[str]) -> bool:
    mined = sum(home not in fold for home in homes)
    if not MIN_MINED_USES <= mined < len(homes):
        return False
    return group in ("multi", "rare" if mined <= MAX_RARE_USES else "common")


def _functions(calls: list[Call]) -> list[dict[str, list[Call]]]:
    """The calls of each function, by API."""
    functions: dict[tuple[str, int], dict[str, list[Call]]] = defaultdict(dict)
    for call in calls:
        if call.function is not None:
            functions[call.path, call.function].setdefault(call.api, []).append(call)
    return list(functions.values())


def _co_occurrences(functions: list[dict[str, list[Call]]], size: int) -> dict[Apis, list[str]]:
    places: dict[Apis, list[str]] = defaultdict(list)
    for function in functions:
        for apis in combinations(sorted(function), size):
            places[apis].append(function[apis[0]][0].repository)
    return {apis: homes for apis, homes in places.items() if len(homes) > MIN_MINED_USES}


def _joint_uses(apis: Apis, functions: list[dict[str, list[Call]]]) -> list[Use]:
    return [
        _closest([function[api] for api in apis])
        for function in functions
        if all(api in function for api in apis)
    ]


def _closest(choices: list[list[Call]]) -> Use:
    """One call of each API, close together. All of a long function's calls would reward long examples."""

    def around(line: int) -> Use:
        return tuple(min(calls, key=lambda call: abs(call.line - line)) for calls in choices)

    def spread(use: Use) -> int:
        return max(call.line for call in use) - min(call.line for call in use)

    return min((around(call.line) for calls in choices for call in calls), key=spread)

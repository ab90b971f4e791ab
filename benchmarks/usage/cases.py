"""Prepares all that does not depend on the product: queries, held-out facts and the baselines' scores.

The corpus's calls and the finished cases are both cached, under a hash of the corpus's contents, this
package's source and the interpreter's version.
"""

import hashlib
import os
import pickle
import random
import sys
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from benchmarks.usage.baselines import BASELINES, Pick
from benchmarks.usage.calls import read_calls
from benchmarks.usage.corpus import parse, repositories, source_files
from benchmarks.usage.excerpts import excerpt
from benchmarks.usage.queries import Apis, Query, Sampling, sample_queries
from benchmarks.usage.scoring import Example, Facts, HeldOut, Score, pool, predict, score

BASELINE_DRAWS = 3

T = TypeVar("T")


@dataclass(frozen=True)
class Case:
    group: str
    apis: Apis
    repositories: list[str]  # Those to mine.
    held_out: HeldOut
    baselines: dict[str, Score]


def load_cases(corpus: Path, sampling: Sampling, cache: Path | None = None) -> list[Case]:
    folder = cache and cache / _fingerprint(corpus)

    def build() -> list[Case]:
        calls = _cached(folder, "calls", lambda: read_calls(corpus))
        queries = sample_queries(calls, [path.name for path in repositories(corpus)], sampling)
        return _with_baselines(corpus, queries, sampling.seed)

    return _cached(folder, "-".join(map(str, vars(sampling).values())), build)


def _with_baselines(corpus: Path, queries: list[Query], seed: int) -> list[Case]:
    draws = {
        (number, name): [
            choose(query.mined, random.Random(f"{seed} {query.apis} {draw}"))
            for draw in range(BASELINE_DRAWS)
        ]
        for number, query in enumerate(queries)
        for name, choose in BASELINES.items()
    }
    examples = _cut(corpus, {pick for drawn in draws.values() for picks in drawn for pick in picks})

    def case(number: int, query: Query) -> Case:
        held_out: dict[str, Counter[Facts]] = defaultdict(Counter)
        for use in query.held_out:
            held_out[use[0].repository][frozenset((c.api, fact) for c in use for fact in c.facts)] += 1

        def judge(picks: list[Pick]) -> Score:
            return score([predict(examples[pick], query.apis) for pick in picks], held_out)

        baselines = {name: pool([judge(picks) for picks in draws[number, name]]) for name in BASELINES}
        return Case(query.group, query.apis, query.repositories, dict(held_out), baselines)

    return [case(number, query) for number, query in enumerate(queries)]


def _cut(corpus: Path, picks: set[Pick]) -> dict[Pick, Example]:
    """Goes file by file, since parsing is most of the cost."""
    by_path: dict[str, list[Pick]] = defaultdict(list)
    for pick in picks:
        by_path[pick.path].append(pick)
    examples = {}
    for path, wanted in by_path.items():
        tree = parse((corpus / path).read_bytes())
        examples.update({pick: excerpt(tree, pick.lines) for pick in wanted})
    return examples


def _fingerprint(corpus: Path) -> str:
    digest = hashlib.sha256(repr([sys.version, *(path.name for path in repositories(corpus))]).encode())
    package = Path(__file__).parent
    for root, files in ((package, sorted(package.glob("*.py"))), (corpus, source_files(corpus))):
        for file in files:
            digest.update(bytes(file.relative_to(root)) + b"\0" + file.read_bytes() + b"\0")
    return digest.hexdigest()[:16]


def _cached(folder: Path | None, name: str, compute: Callable[[], T]) -> T:
    if folder is None:
        return compute()
    file = folder / f"{name}.pickle"
    if file.exists():
        return pickle.loads(file.read_bytes())
    value = compute()
    folder.mkdir(parents=True, exist_ok=True)
    draft = file.with_suffix(f".{os.getpid()}")  # An interrupted run must not leave half an entry.
    draft.write_bytes(pickle.dumps(value))
    draft.replace(file)
    return value

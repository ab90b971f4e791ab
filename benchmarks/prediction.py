"""How well do five examples, mined from some repositories, predict an API's uses in the others?

The facts of a use are its arguments and connected calls (`usage.facts`), read by the same code from the
corpus and from examples. `usage.queries` samples common, rare and multi-API queries, and `usage.scoring`
scores their examples. Each method is compared, by the F1 of the closest example, with the better of two
baselines (`usage.baselines`). The interval is a 95% paired bootstrap over queries.

    python -m benchmarks.prediction CORPUS --index DIR --cache DIR --split test --method exact

To tune, load the cases once and evaluate each setting:

    cases = load_cases(corpus, Sampling(split="tune"), cache)
    print(report(cases, {"trial": evaluate(engine, cases, method="exact")}))
"""

import argparse
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np

import idiomary
from benchmarks.usage.baselines import BASELINES
from benchmarks.usage.cases import Case, load_cases
from benchmarks.usage.corpus import repositories
from benchmarks.usage.queries import SPLITS, Sampling
from benchmarks.usage.scoring import TOP, Example, Score, pool, predict, score

RESAMPLES = 2000
HEADING = f"""\
{"":22}  closest example     all five
{"":22}    P     R    F1      P     R  lines  void  ratio  difference"""


def evaluate(engine: Any, cases: Sequence[Case], method: str | None = None) -> list[Score]:
    """One score for each case, from an engine that has indexed the cases' corpus."""
    scores = []
    for case in cases:
        answer = engine.search(list(case.apis), k=TOP, method=method, repositories=case.repositories)
        examples = [Example(idiom.code, idiom.imports) for idiom in answer.idioms[:TOP]]
        scores.append(score([predict(example, case.apis) for example in examples], case.held_out))
    return scores


def report(cases: Sequence[Case], methods: Mapping[str, Sequence[Score]]) -> str:
    """A table of the baselines and of each method's scores, group by group."""
    systems = {name: [case.baselines[name] for case in cases] for name in BASELINES} | dict(methods)
    rows = [HEADING]
    for group in dict.fromkeys(case.group for case in cases):
        members = [number for number, case in enumerate(cases) if case.group == group]
        scores = {name: [every[number] for number in members] for name, every in systems.items()}
        f1 = {name: np.array([each.closest.f1 for each in scores[name]]) for name in scores}
        better = max((f1[name] for name in BASELINES), key=np.mean)
        rows.append(f"{group}: {len(members)} queries")
        for name in scores:
            comparison = _comparison(f1[name], better) if name in methods else ""
            rows.append(f"  {name:20}{_figures(pool(scores[name]))}{comparison}")
    return "\n".join(rows)


def _figures(total: Score) -> str:
    closest, together, predictions = total
    lines = median([prediction.lines for prediction in predictions] or [0])
    void = sum(prediction.facts is None for prediction in predictions) / max(len(predictions), 1)
    return (
        f"{closest.precision:.3f} {closest.recall:.3f} {closest.f1:.3f}  "
        f"{together.precision:.3f} {together.recall:.3f} {lines:6g} {void:5.1%}"
    )


def _comparison(f1: np.ndarray, baseline: np.ndarray) -> str:
    differences = f1 - baseline
    resampled = np.random.default_rng(0).choice(differences, (RESAMPLES, len(differences))).mean(axis=1)
    low, high = np.percentile(resampled, [2.5, 97.5])
    return f" {f1.mean() / baseline.mean():5.2f}x  {differences.mean():+.3f} [{low:+.3f}, {high:+.3f}]"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path, help="a folder of repositories")
    parser.add_argument("--index", type=Path, help="built or updated first; without it, only baselines run")
    parser.add_argument("--method", action="append", help="repeatable (default: the engine's)")
    parser.add_argument("--cache", type=Path, help="keeps the corpus's facts and the baselines' scores")
    parser.add_argument("--split", choices=SPLITS, default=Sampling.split, help="disjoint sets of queries")
    parser.add_argument("--queries", type=int, default=Sampling.queries, help="for each group")
    parser.add_argument("--folds", type=int, default=Sampling.folds)
    parser.add_argument("--seed", type=int, default=Sampling.seed)
    options = parser.parse_args()
    if not options.corpus.is_dir():
        parser.error(f"{options.corpus} is not a folder")
    if options.method and not options.index:
        parser.error("--method needs --index")

    sampling = Sampling(options.split, options.queries, options.seed, options.folds)
    cases = load_cases(options.corpus, sampling, options.cache)
    if not cases:
        parser.error(f"no API is used on both sides of a fold of {options.corpus}")
    methods = {}
    if options.index:
        engine = idiomary.open(options.index)
        engine.index(repositories(options.corpus))
        methods = {name or "idiomary": evaluate(engine, cases, name) for name in options.method or [None]}
    print(report(cases, methods))


if __name__ == "__main__":
    main()

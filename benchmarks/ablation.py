"""The paper's Table 1: how well its model tells subgraphs, by graph and by features; then the shipped model.

    python -m benchmarks.ablation INDEX --hold-out espnet mne django --encoder NAME --cache DIR

Pairs are the paper's random walks (`neural.walks`), half of them positive. Each of the first four rows trains
the same network for the same number of steps, on one thread. All rows are tested on the held-out repositories
alone; the shipped model's card says whether it was trained without them.

Accuracy, precision and recall are given twice: for the pairs as drawn, which is the paper's measure, and
without the "negatives" that exact matching shows to be subgraphs, which no correct model rejects.
"""

import argparse
import random
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

import idiomary
from benchmarks.neural import features, training
from benchmarks.neural.monotone import judge_calls
from benchmarks.neural.paper import PaperModel
from benchmarks.neural.programs import Function, draw_functions
from benchmarks.neural.vectors import vectors_of
from benchmarks.neural.walks import Triple, draw_triple, is_subgraph
from idiomary.neural.model import SHIPPED, Model
from idiomary.sast.graph import Array

# The graph of a function, and the text of a node.
PAPER_ROWS = {
    "ast": ("tree", "kinds"),
    "sast-kinds": ("sast", "kinds"),
    "sast-bpe": ("sast", "labels"),
    "sast-encoder": ("sast", "labels"),
}
SHIPPED_ROWS = {"shipped": False, "shipped-in-reach": True}  # whether walks keep to what the model reads
TRAINING_TRIPLES, TEST_TRIPLES = 16, 10  # for each function
HEADING = f"""\
{"":25}     as drawn          true negatives only
{"":18}  pairs   acc.  prec.  rec.    acc.  prec.  rec.  dropped  CPU s"""

Verdicts = tuple[Sequence[Triple], Array]


def paper_row(
    name: str, known: list[Function], unseen: list[Function], options: argparse.Namespace
) -> Verdicts:
    graph, attribute = PAPER_ROWS[name]
    rng = random.Random(options.seed)
    torch.manual_seed(options.seed)

    def draw(functions: list[Function], count: int) -> list[Triple]:
        programs = [getattr(function, graph) for function in functions] * count
        return list(filter(None, (draw_triple(each, range(len(each.edges)), rng) for each in programs)))

    numbers: dict[str, int] = {}
    packed = training.pack(draw(known, TRAINING_TRIPLES), attribute, numbers)
    training_texts = list(numbers)
    triples = draw(unseen, TEST_TRIPLES)
    tests = training.pack(triples, attribute, numbers)
    if name == "sast-bpe":
        labels = features.BytePairs(list(numbers), training_texts)
    elif name == "sast-encoder":
        labels = features.projected(vectors_of(list(numbers), options.encoder, options.cache))
    else:
        labels = features.one_hot(list(numbers))
    model = PaperModel(labels, features.WIDTH)
    training.train(model, packed, options.steps)
    return triples, training.judge(model, tests)


def shipped_row(name: str, unseen: list[Function], options: argparse.Namespace) -> Verdicts:
    model, rng = Model.load(options.model), random.Random(options.seed)
    judged = [
        each
        for function in unseen
        for each in judge_calls(model, function, TEST_TRIPLES, rng, within_reach=SHIPPED_ROWS[name])
    ]
    return [triple for triple, _ in judged], np.array([verdicts for _, verdicts in judged]).reshape(-1, 2)


def figures(positives: Array, negatives: Array) -> str:
    """Accuracy, precision and recall, from which of each were taken for subgraphs."""
    accuracy = np.concatenate([positives, ~negatives]).mean()
    precision = positives.sum() / max(positives.sum() + negatives.sum(), 1)
    return f"{accuracy:8.3f}{precision:6.3f}{positives.mean():6.3f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("index", type=Path)
    parser.add_argument("--hold-out", nargs="+", default=["espnet", "mne", "django"], metavar="REPOSITORY")
    parser.add_argument("--row", action="append", choices=[*PAPER_ROWS, *SHIPPED_ROWS], help="default: all")
    parser.add_argument("--encoder", default="ibm-granite/granite-embedding-small-english-r2")
    parser.add_argument("--model", type=Path, default=SHIPPED, help="to judge in place of the shipped one")
    parser.add_argument("--cache", type=Path, help="keeps the encoder's vectors")
    parser.add_argument("--functions", type=int, default=5000, help="a fifth of them are for testing")
    parser.add_argument("--steps", type=int, default=3000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    torch.set_num_threads(1)

    corpus = idiomary.open(options.index).corpus()
    held_out, repositories = set(options.hold_out), set(corpus.snapshot.repositories)
    if not held_out < repositories:
        parser.error(f"--hold-out must name some, but not all, of {', '.join(sorted(repositories))}")
    rows = options.row or [*PAPER_ROWS, *SHIPPED_ROWS]
    count = options.functions // 5
    unseen = draw_functions(corpus, held_out, count, options.seed)
    known = draw_functions(
        corpus, repositories - held_out, 4 * count * any(name in PAPER_ROWS for name in rows), options.seed
    )

    print(HEADING)
    for name in rows:
        start = time.process_time()
        triples, verdicts = (
            paper_row(name, known, unseen, options)
            if name in PAPER_ROWS
            else shipped_row(name, unseen, options)
        )
        positives, negatives = verdicts.T
        mistaken = np.array([is_subgraph(each.program, each.negative, each.target) for each in triples])
        print(
            f"{name:18}{verdicts.size:7,}{figures(positives, negatives)}"
            f"{figures(positives, negatives[~mistaken])}"
            f"{mistaken.mean():9.1%}{time.process_time() - start:7.0f}",
            flush=True,
        )


if __name__ == "__main__":
    main()

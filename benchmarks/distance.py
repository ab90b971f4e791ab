"""The paper's Earth Mover's Distance (section 4.2): are our examples nearer to real usage than random uses?

    python -m benchmarks.distance INDEX QUERIES.tsv --method exact --encoder NAME --cache DIR

It is a reported figure, and nothing is tuned to it.

Texts become unit vectors, each set of them is a uniform distribution, and moving costs Euclidean distance.

- A real use is one use of each queried API where they meet, with copies counted once. Its text is cut by
  the printer that cuts our examples, so layout, comments and long literals favour neither side. No text has
  imports. The paper does not say how much code a use is, and the answer depends on it, so each `--context` is
  reported: with 0, the calls' own statements; otherwise also those that start within that many lines.
- The uses are shuffled. A third of them, at most 50, are a pool; up to `--reference` of the rest are the real
  distribution. Units that our examples were cut from are left out of it, so that neither side meets itself.
  The search does read the whole index, as the paper's does.
- The baseline is the mean distance of 20 draws from the pool, each of as many uses as we give examples.

A query is not judged if its pool could not supply ten examples, or its reference has under twenty uses.
"""

import argparse
import csv
from pathlib import Path
from typing import NamedTuple

import numpy as np
import ot
import torch

import idiomary
from benchmarks.neural.realism import Sample, draw_sample
from benchmarks.neural.vectors import vectors_of
from idiomary.engine.embedded import Engine
from idiomary.engine.names.finding import find
from idiomary.sast.graph import Array
from idiomary.store.corpus import Location

EXAMPLES = 10
DRAWS = 20
MIN_REFERENCE = 20


class Case(NamedTuple):
    group: str
    query: str
    examples: list[str]
    sample: Sample

    @property
    def texts(self) -> list[list[str]]:
        return [self.examples, self.sample.pool, self.sample.reference]


def distance(first: Array, second: Array) -> float:
    return float(ot.emd2([], [], ot.dist(first.astype(float), second.astype(float), metric="euclidean")))


def compare(examples: Array, pool: Array, reference: Array, seed: int) -> tuple[float, float]:
    """Our distance from the reference, and the mean of as many random uses'."""
    rng = np.random.default_rng(seed)
    draws = [distance(rng.choice(pool, len(examples), replace=False), reference) for _ in range(DRAWS)]
    return distance(examples, reference), float(np.mean(draws))


def load_case(
    engine: Engine, group: str, query: str, context: int, options: argparse.Namespace
) -> Case | None:
    idioms = engine.search(query.split(), k=EXAMPLES, method=options.method).idioms
    places = [idiom.sources[0] for idiom in idioms]
    sources = {Location(place.repository, place.path, place.line, place.cell) for place in places}
    _, uses = find(engine.corpus(), query.split())
    sample = draw_sample(uses, sources, size=options.reference, context=context, seed=options.seed)
    if not idioms or len(sample.pool) < EXAMPLES or len(sample.reference) < MIN_REFERENCE:
        return None
    return Case(group, query, [idiom.code for idiom in idioms], sample)


def summary(name: str, distances: Array) -> str:
    ours, chance = distances.T
    ratios = ours / chance
    means = "".join(f"{each.mean():8.3f}" for each in (ours, chance, ratios))
    return f"  {name:44}{len(ours):8}{means}{(ratios < 1).mean():8.0%}"


def report(cases: list[Case], options: argparse.Namespace) -> str:
    texts = list(dict.fromkeys(text for case in cases for each in case.texts for text in each))
    vectors = dict(zip(texts, vectors_of(texts, options.encoder, options.cache), strict=True))
    distances = np.array(
        [
            compare(*(np.array([vectors[text] for text in each]) for each in case.texts), options.seed)
            for case in cases
        ]
    )
    names = np.array([case.query if options.each else case.group for case in cases])
    heading = f"  {'':44} queries    ours  random   ratio   lower"
    rows = [summary(name, distances[names == name]) for name in dict.fromkeys(names.tolist())]
    return "\n".join([heading, *rows, summary("all", distances)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("index", type=Path)
    parser.add_argument("queries", type=Path, help="a TSV file with the columns `group` and `query`")
    parser.add_argument("--method", help="default: the engine's")
    parser.add_argument("--encoder", default="sentence-transformers/all-MiniLM-L6-v2")
    parser.add_argument("--cache", type=Path, help="keeps the encoder's vectors")
    parser.add_argument("--context", type=int, nargs="+", default=[0, 3], metavar="LINES")
    parser.add_argument("--reference", type=int, default=100, help="the most real uses for a query")
    parser.add_argument("--each", action="store_true", help="a row for each query, not for each group")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    torch.set_num_threads(1)

    engine = idiomary.open(options.index)
    with options.queries.open(encoding="utf-8", newline="") as file:
        queries = [(row["group"], row["query"]) for row in csv.DictReader(file, delimiter="\t")]
    for context in options.context:
        cases = list(filter(None, (load_case(engine, *query, context, options) for query in queries)))
        print(f"Context {context}: {len(queries) - len(cases)} of {len(queries)} queries have too few uses")
        if cases:
            print(report(cases, options), flush=True)


if __name__ == "__main__":
    main()

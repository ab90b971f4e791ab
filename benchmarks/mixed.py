"""How long does a warm search take on an index of Java, TypeScript and Go, beside `rg -n`?

Queries are drawn in proportion to use: each is a random call in a random file, as it is written there, like
`strings.Split`, or `.get` if its receiver is no plain word. No language is named, so the time includes the
choice of one. Each query is timed on its first run, in a process warmed by others. `rg` merely lists the
lines of one call in the same files.

    python -m benchmarks.mixed CORPUS --index INDEX
"""

import argparse
import random
import re
import time
from collections import defaultdict
from pathlib import Path
from statistics import median

import numpy as np

import idiomary
from benchmarks.timing.searching import list_lines

SUFFIXES = (".java", ".go", ".ts", ".tsx", ".js", ".jsx", ".mjs", ".cjs")
SAMPLED_FILES = 1000
WARM_UPS = 40
RG_EVERY = 20
_CALL = re.compile(r"(?:(?<![\w.$])[A-Za-z]\w*)?\.[A-Za-z]\w*(?=\()")


def draw_queries(corpus: Path, count: int, rng: random.Random) -> list[str]:
    files = sorted(path for path in corpus.rglob("*") if path.suffix in SUFFIXES and path.is_file())
    texts = (file.read_text(errors="replace") for file in rng.sample(files, min(SAMPLED_FILES, len(files))))
    return rng.choices([call for text in texts for call in _CALL.findall(text)], k=count)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--index", type=Path, required=True)
    parser.add_argument("--queries", type=int, default=200)
    parser.add_argument("--seed", type=int, default=random.randrange(10**6), help="default: a fresh one")
    options = parser.parse_args()
    drawn = draw_queries(options.corpus, options.queries + WARM_UPS, random.Random(options.seed))
    engine, queries = idiomary.open(options.index), list(dict.fromkeys(drawn[WARM_UPS:]))
    for query in set(drawn[:WARM_UPS]) - set(queries):
        engine.search(query)
    list_lines(options.corpus, "get", SUFFIXES)  # Brings the files into the page cache.
    times, listings = defaultdict(list), []
    for number, query in enumerate(queries):
        start = time.perf_counter()
        answer = engine.search(query)
        if answer.total_uses:  # one from a comment or a skipped file would flatter the figure
            times[answer.language].append((time.perf_counter() - start, query))
        if number % RG_EVERY == 0:
            listings.append(list_lines(options.corpus, query, SUFFIXES))
    rg = median(listings)
    print(f"seed {options.seed}; rg -n takes {1000 * rg:.0f} ms")
    times["all"] = [each for timed in times.values() for each in timed]
    for name, timed in times.items():
        middle, p99 = np.quantile([seconds for seconds, _ in timed], [0.5, 0.99])
        print(
            f"{name:12}{len(timed):4} queries: median {1000 * middle:.0f} ms ({middle / rg:.2f}x), "
            f"p99 {1000 * p99:.0f} ms ({p99 / rg:.2f}x), slowest {max(timed)[1]}"
        )


if __name__ == "__main__":
    main()

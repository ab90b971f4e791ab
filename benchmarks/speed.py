"""What do indexing and searching cost, beside familiar tools on the same machine in the same run?

    index      the small corpus against `compileall`: time, an update, size and memory
    search     warm searches of the large corpus against `rg -n`
    one-shot   the `idiomary search` command on the large corpus, from start to exit

The last two first index the large corpus and report that run's memory, unless `--index` exists already.
Targets are for two cores: on a bigger machine, run under `taskset -c 0,1`.

    python -m benchmarks.speed --small CORPUS --large CORPUS
"""

import argparse
import os
from pathlib import Path
from tempfile import TemporaryDirectory

import idiomary
from benchmarks.timing.indexing import measure_indexing, measure_large_indexing
from benchmarks.timing.searching import measure_one_shot, measure_warm_search
from benchmarks.timing.workload import draw_workload

CORPUS_OF_PART = {"index": "small", "search": "large", "one-shot": "large"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--small", type=Path, help="a folder of repositories to index")
    parser.add_argument("--large", type=Path, help="a folder of repositories to search")
    parser.add_argument("--part", action="append", choices=CORPUS_OF_PART, help="repeatable (default: all)")
    parser.add_argument("--index", type=Path, help="the large corpus's index: reused, or built and kept")
    parser.add_argument("--method", help="the search method (default: the engine's)")
    parser.add_argument("--rounds", type=int, default=3, help="of indexing")
    parser.add_argument("--queries", type=int, default=300, help="of one API; a third as many of several")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    parts = set(options.part or CORPUS_OF_PART)
    for part in sorted(parts):
        corpus = getattr(options, CORPUS_OF_PART[part])
        if corpus is None or not corpus.is_dir():
            parser.error(f"the {part} part needs a folder as --{CORPUS_OF_PART[part]}")

    print(f"{len(os.sched_getaffinity(0))} cores, load average {os.getloadavg()[0]:.1f}")
    if "index" in parts:
        measure_indexing(options.small, options.rounds)
    if parts == {"index"}:
        return
    with TemporaryDirectory() as scratch:
        index = options.index or Path(scratch, "index")
        if not index.exists():
            measure_large_indexing(options.large, index)
        workload = draw_workload(options.large, options.queries, options.seed)
        if "search" in parts:
            measure_warm_search(idiomary.open(index), options.large, workload, options.method)
        if "one-shot" in parts:
            measure_one_shot(index, workload, options.method)


if __name__ == "__main__":
    main()

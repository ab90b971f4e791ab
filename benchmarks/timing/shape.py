"""Times the same code split into thousands of repositories, before and after many small updates.

Each repository gets a run of neighbouring files at their old paths, and a `.dist-info` folder. That keeps a
file's module name if its old repository was an import root too, such as an unpacked wheel. The number of uses
of each query is held against the ordinary index's, to show that it did.
"""

import random
import shutil
from collections.abc import Mapping
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import idiomary
from benchmarks.timing.changing import add_function
from benchmarks.timing.features import Feature, count_functions
from benchmarks.timing.figures import show, show_ratio
from benchmarks.timing.files import source_megabytes, sources_in
from benchmarks.timing.indexing import build
from benchmarks.timing.interfaces import INTERFACES, Request
from benchmarks.timing.searching import time_queries
from benchmarks.timing.table import median_ms, show_slowest, show_table
from benchmarks.timing.workload import Apis
from benchmarks.usage.corpus import repositories

EDITED_FILES = 3
SIZES_SHOWN = 10
SLOWDOWN_LIMIT, GROWTH_LIMIT = 1.5, 1.1
PYTHON = INTERFACES["Python"]


def measure_shape(
    corpus: Path,
    ordinary: Path,
    features: Mapping[str, Feature],
    queries: list[Apis],
    *,
    count: int,
    updates: int,
    seed: int,
) -> None:
    with TemporaryDirectory() as scratch:
        pieces, index = Path(scratch, "corpus"), Path(scratch, "index")
        split(corpus, pieces, count)
        built = build(pieces, index)
        print(f"\n== {corpus.name} as {len(repositories(pieces)):,} repositories")
        show("index", built.seconds, "s")
        show("peak memory, resident", built.resident_gigabytes, "GB")
        show_ratio("functions, split / ordinary", count_functions(index), count_functions(ordinary), "")
        show_ratio("size of index / source", built.megabytes, source_megabytes(pieces), "MB")

        def compare(column: str) -> None:
            table = time_queries(
                corpus, features, {column: (PYTHON, index), "ordinary": (PYTHON, ordinary)}, queries
            )
            show_table(table, ["ordinary", column])
            show_slowest(table)
            for feature, row in table.items():
                limit = None if feature == "status" else SLOWDOWN_LIMIT  # Its answer grows with the count.
                times = median_ms(row.cells[column]), median_ms(row.cells["ordinary"])
                show_ratio(f"{feature}, {column} / ordinary", *times, "ms", limit=limit)
            _compare_uses(ordinary, index, queries)

        compare("split")
        _update(pieces, index, updates, random.Random(seed))
        compare("updated")


def split(corpus: Path, target: Path, count: int) -> None:
    """Into `count` repositories, or one for each file if those are fewer."""
    files = [(folder, file) for folder in repositories(corpus) for file in sources_in(folder)]
    for position, (folder, file) in enumerate(files):
        piece = target / f"piece-{position * count // len(files):06}"
        copy = piece / file.relative_to(folder)
        for needed in (copy.parent, piece / "piece.dist-info"):
            needed.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, copy)


def _compare_uses(ordinary: Path, index: Path, queries: list[Apis]) -> None:
    engines = idiomary.open(ordinary), idiomary.open(index)
    totals = {
        query: [engine.uses(query, limit=1).total for engine in engines] for query in dict.fromkeys(queries)
    }
    changed = {query: both for query, both in totals.items() if both[0] != both[1]}
    show(f"queries of {len(totals)} whose total of uses differs", len(changed), "", limit=0)
    for query, (before, after) in changed.items():
        print(f"  {' '.join(query)}: {before:,} in the ordinary index, {after:,} here")


def _update(pieces: Path, index: Path, updates: int, rng: random.Random) -> None:
    editable = [(piece, files) for piece in repositories(pieces) if (files := sorted(piece.rglob("*.py")))]
    engine, times = idiomary.open(index), []
    sizes = [engine.status().size_bytes / 1e6]
    print(f"\nupdates  segments        MB\n{0:7}{engine.status().segments:10}{sizes[0]:10.1f}")
    with PYTHON.open(index) as timer:
        for done, (piece, files) in enumerate(rng.choices(editable, k=updates), 1):
            for file in rng.sample(files, min(EDITED_FILES, len(files))):
                add_function(file)
            times.append(timer(Request("index", (str(piece),))).seconds)
            status = engine.status()
            sizes.append(status.size_bytes / 1e6)
            if done % max(updates // SIZES_SHOWN, 1) == 0:
                print(f"{done:7}{status.segments:10}{sizes[-1]:10.1f}", flush=True)
    show("update, median", median(times), "s")
    show("update, slowest", max(times), "s")
    show_ratio("largest size / size before the updates", max(sizes), sizes[0], "MB", limit=GROWTH_LIMIT)

"""What does each feature cost through each interface, beside familiar tools in the same run?

    index    the whole corpus by the command, against `compileall`: time, size and memory
    query    every query through the command, Python, gRPC, JSON and MCP, against `rg -n` and `csearch`
    change   adding, updating, compacting and removing one repository through the command, Python and gRPC
    shape    only on request: the same Python as thousands of repositories, before and after many updates

A corpus is a folder of repositories, and is never changed. Of several, the last is compared with the first.
`--indexes DIR` keeps each index as DIR/NAME, after its corpus's folder, and that of `csearch` as
DIR/NAME.csearch. One that is there already serves the queries, and is left as it is. The modules in
`benchmarks/timing` give each part's method.

Targets are for two cores: on a bigger machine, run under `taskset -c 0,1`.

    python -m benchmarks.speed SMALL HUGE
    python -m benchmarks.speed HUGE --indexes DIR --part query --feature search ask --interface Python
"""

import argparse
import os
import random
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.timing.changing import CHANGE_FEATURES, modest_copy, time_changes, time_rerun
from benchmarks.timing.features import QUERY_FEATURES, count_functions, plan_queries
from benchmarks.timing.files import is_python, source_megabytes
from benchmarks.timing.indexing import Indexing, build, time_indexing
from benchmarks.timing.interfaces import INTERFACES
from benchmarks.timing.peers import index_trigrams, match_calls
from benchmarks.timing.searching import IndexedGrep, time_queries
from benchmarks.timing.shape import measure_shape
from benchmarks.timing.table import show_slowest, show_table
from benchmarks.timing.targets import Measured, show_scaling, show_targets
from benchmarks.timing.workload import draw_workload
from benchmarks.usage.corpus import repositories

USUAL_PARTS = ("index", "query", "change")
FEATURES = QUERY_FEATURES + CHANGE_FEATURES


def main() -> None:
    options = _read_options()
    print(f"{len(os.sched_getaffinity(0))} cores, load average {os.getloadavg()[0]:.1f}, seed {options.seed}")
    measured = []
    for corpus in options.corpora:
        with TemporaryDirectory() as scratch:
            measured.append(_measure(corpus, Path(scratch), options))
    if len(measured) > 1:
        show_scaling(measured[0], measured[-1])


def _measure(corpus: Path, scratch: Path, options: argparse.Namespace) -> Measured:
    parts, interfaces = set(options.part), {name: INTERFACES[name] for name in options.interface}
    index = options.indexes / corpus.name if options.indexes else scratch / "index"
    own = scratch / "index" if index.exists() else index  # The index that this run may write.
    indexing = time_indexing(corpus, own, options.rounds) if "index" in parts else None
    if not index.exists():
        indexing = Indexing(None, build(corpus, index), None)
    measured = Measured(corpus.name, count_functions(index), source_megabytes(corpus), indexing)
    size = f"{measured.functions:,} functions, {measured.source_megabytes:,.0f} MB"
    print(f"\n== {corpus.name}: {len(repositories(corpus)):,} repositories, {size}", flush=True)

    if parts & {"query", "shape"}:
        workload = draw_workload(corpus, options.queries, options.seed)
        features = plan_queries(index, workload, options.feature)
    if "query" in parts and features:
        columns = {name: (interface, index) for name, interface in interfaces.items()}
        if "search" in features and "Python" in columns:
            trigrams = index.with_name(f"{index.name}.csearch")
            index_trigrams(corpus, trigrams)
            measured.csearch = IndexedGrep(trigrams, workload, features["search"].requests)
        measured.table |= time_queries(corpus, features, columns, workload.single, measured.csearch or bool)
        if options.ast_grep:
            measured.ast_grep_seconds = match_calls(corpus, "isinstance")
    if "change" in parts and set(CHANGE_FEATURES) & set(options.feature):
        if not own.exists():
            print("Changes go to a copy of the index, which is checksummed whenever a process opens it.")
            shutil.copytree(index, own)
        with modest_copy(corpus) as repository:
            changes = time_changes(repository, own, interfaces, options.rounds)
            measured.table |= {name: row for name, row in changes.items() if name in options.feature}
            measured.rerun_seconds = time_rerun(corpus, repository, own) if "index" in parts else None
    if measured.table:
        show_table(measured.table, list(interfaces))
        show_slowest(measured.table)
    show_targets(measured)
    if "shape" in parts:
        sizes = {"count": options.repositories, "updates": options.updates}
        measure_shape(corpus, index, features, workload.single, seed=options.seed, **sizes)
    return measured


def _read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    add = parser.add_argument
    add("corpora", metavar="CORPUS", type=_corpus, nargs="+")
    add("--indexes", metavar="DIR", type=Path, help="where indexes are reused from, or built and kept")
    add("--part", nargs="+", choices=(*USUAL_PARTS, "shape"), default=USUAL_PARTS)
    add("--feature", nargs="+", choices=FEATURES, default=FEATURES, metavar="NAME", help=" ".join(FEATURES))
    add("--interface", nargs="+", choices=INTERFACES, default=list(INTERFACES))
    add("--ast-grep", action="store_true", help="add that peer, which is slow")
    add(
        "--queries",
        type=_count,
        default=200,
        help="default searches; other features get fewer (default: 200)",
    )
    add("--rounds", type=_count, default=2, help="of changes, and of indexing a small corpus (default: 2)")
    add("--repositories", type=_count, default=5000, help="of the other shape (default: 5000)")
    add("--updates", type=_count, default=200, help="of the other shape (default: 200)")
    add("--seed", type=int, default=random.randrange(10**6), help="default: a fresh one")
    options = parser.parse_args()
    if options.indexes and len({corpus.name for corpus in options.corpora}) < len(set(options.corpora)):
        parser.error("two corpora have the same name, so they would share an index")
    if "shape" in options.part and not all(map(is_python, options.corpora)):
        parser.error("only Python can be split into the other shape")
    return options


def _corpus(text: str) -> Path:
    if not (Path(text).is_dir() and repositories(Path(text))):
        raise argparse.ArgumentTypeError(f"{text} is not a folder of repositories")
    return Path(text).resolve()


def _count(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


if __name__ == "__main__":
    main()

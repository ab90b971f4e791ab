"""Times `idiomary index` against `compileall`, which also parses every file and writes a result.

The two alternate on a scratch copy of the corpus, so that drift in the machine's speed falls on both. Each
round ends by adding a function to one file and indexing again.
"""

import shutil
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.timing.figures import show, show_ratio
from benchmarks.timing.processes import IDIOMARY, Run, run
from benchmarks.usage.corpus import repositories, source_files

MEMORY_LIMIT_GB = 2


def measure_indexing(corpus: Path, rounds: int) -> None:
    compiled, bare, full, updated = [], [], [], []
    with TemporaryDirectory() as scratch:
        copy, index = Path(scratch, "corpus"), Path(scratch, "index")
        shutil.copytree(corpus, copy, symlinks=True, ignore=shutil.ignore_patterns("__pycache__"))
        for number in range(rounds):
            compiled.append(_compile(copy))
            bare.append(_index(copy, index, "--no-embeddings"))
            bare_megabytes = _megabytes(list(index.rglob("*")))
            shutil.rmtree(index)
            full.append(_index(copy, index))
            full_megabytes = _megabytes(list(index.rglob("*")))
            _change_one_file(copy, number)
            updated.append(_index(copy, index))
            shutil.rmtree(index)
    show_ratio("index, no embeddings / compileall", _seconds(bare), _seconds(compiled), "s", limit=2.5)
    show_ratio("index / compileall", _seconds(full), _seconds(compiled), "s", limit=4)
    show_ratio("one-file update / full index", _seconds(updated), _seconds(full), "s", limit=0.1)
    show_ratio("size, no embeddings / source", bare_megabytes, _source_megabytes(corpus), "MB", limit=2)
    show_ratio("index size / source", full_megabytes, _source_megabytes(corpus), "MB", limit=2.5)
    show("peak memory", max(each.peak_bytes for each in full) / 1e9, "GB", limit=MEMORY_LIMIT_GB)


def measure_large_indexing(corpus: Path, index: Path) -> None:
    """Builds the index once, for the figures that must hold at any size."""
    built = _index(corpus, index)
    print(f"indexed the large corpus in {built.seconds:.1f} s")
    index_megabytes = _megabytes(list(index.rglob("*")))
    show_ratio("index size / source, large", index_megabytes, _source_megabytes(corpus), "MB", limit=2.5)
    show("peak memory, large", built.peak_bytes / 1e9, "GB", limit=MEMORY_LIMIT_GB)


def _index(corpus: Path, index: Path, *options: str) -> Run:
    return run(IDIOMARY, "index", *repositories(corpus), "--index", index, *options, watch_memory=True)


def _compile(corpus: Path) -> Run:
    # Status 1 means that some file is newer than this interpreter. Watching memory evens out its small cost.
    result = run(
        sys.executable, "-m", "compileall", "-q", "-f", "-j2", corpus, accept=(0, 1), watch_memory=True
    )
    for folder in list(corpus.rglob("__pycache__")):
        shutil.rmtree(folder)
    return result


def _change_one_file(corpus: Path, number: int) -> None:
    """Edits a middling file of the biggest repository, where an update has the most to avoid redoing."""
    files = max((sorted(folder.rglob("*.py")) for folder in repositories(corpus)), key=len)
    files = sorted((file for file in files if not file.is_symlink()), key=lambda file: file.stat().st_size)
    with files[len(files) // 2].open("a") as file:
        file.write(f"\n\ndef added_{number}(items):\n    return sorted(items)\n")


def _seconds(runs: list[Run]) -> float:
    return median(each.seconds for each in runs)


def _source_megabytes(corpus: Path) -> float:
    return _megabytes(source_files(corpus) + source_files(corpus, "*.ipynb"))


def _megabytes(paths: list[Path]) -> float:
    return sum(path.stat().st_size for path in paths if path.is_file()) / 1e6

"""Times `idiomary index` on a whole corpus against `compileall`, which also parses and writes every file.

On a small corpus the two alternate for some rounds, so that drift in the machine's speed falls on both. A
larger one is indexed once, and one that is not Python has no peer.
"""

import shutil
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks.timing.files import is_python, source_megabytes
from benchmarks.timing.peers import list_lines
from benchmarks.timing.processes import IDIOMARY, Run, run
from benchmarks.usage.corpus import repositories

SMALL_MEGABYTES = 150


class Build(NamedTuple):
    seconds: float
    megabytes: float
    resident_gigabytes: float
    anonymous_gigabytes: float


class Indexing(NamedTuple):
    compileall_seconds: float | None
    full: Build
    bare: Build | None  # Without embeddings, on a small corpus.


def time_indexing(corpus: Path, index: Path, rounds: int) -> Indexing:
    """Leaves the corpus's index at `index`, where there must be nothing yet."""
    is_small = source_megabytes(corpus) < SMALL_MEGABYTES
    list_lines(corpus, "len")  # Brings the files into the page cache.
    compiled, bare, full = [], [], []
    with TemporaryDirectory() as scratch:
        run(IDIOMARY, "index", __file__, "--index", scratch)  # The first run ever compiles kernels.
    for number in range(rounds if is_small else 1):
        if number:
            shutil.rmtree(index)
        if is_python(corpus):
            compiled.append(compile_all(corpus).seconds)
        if is_small:
            with TemporaryDirectory() as scratch:
                bare.append(build(corpus, Path(scratch), "--no-embeddings"))
        full.append(build(corpus, index))
    return Indexing(median(compiled) if compiled else None, _typical(full), _typical(bare) if bare else None)


def build(corpus: Path, index: Path, *options: str) -> Build:
    """Watching memory takes a little of a core, so only the default index, which needs most, has it."""
    ran = run(IDIOMARY, "index", *repositories(corpus), "--index", index, *options, watch_memory=not options)
    size = sum(path.stat().st_size for path in index.rglob("*") if path.is_file()) / 1e6
    return Build(ran.seconds, size, ran.resident_bytes / 1e9, ran.anonymous_bytes / 1e9)


def compile_all(folder: Path) -> Run:
    command = sys.executable, "-m", "compileall", "-q", "-f", "-j2"
    with TemporaryDirectory() as scratch:
        elsewhere = {"PYTHONPYCACHEPREFIX": scratch, "PYTHONDONTWRITEBYTECODE": ""}
        run(*command, Path(__file__).parent, env=elsewhere)  # Its own modules are compiled anew there too.
        # Status 1 means that some file is newer than this interpreter.
        return run(*command, folder, env=elsewhere, accept=(0, 1))


def _typical(builds: list[Build]) -> Build:
    return Build(*map(median, zip(*builds, strict=True)))

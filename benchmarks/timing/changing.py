"""Times changes to a corpus's index, against `compileall` on the repository that they concern.

A scratch copy of one modest Python repository is added, updated after a change to one file, compacted and
removed.
"""

import shutil
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from uuid import uuid4

from benchmarks.timing.files import source_megabytes, sources_in
from benchmarks.timing.indexing import compile_all
from benchmarks.timing.interfaces import Interface, Request
from benchmarks.timing.processes import IDIOMARY, run
from benchmarks.timing.table import Row, Table
from benchmarks.usage.corpus import repositories

CHANGE_FEATURES = ("index", "update", "compact", "remove")
MODEST_MEGABYTES = 2


@contextmanager
def modest_copy(corpus: Path) -> Iterator[Path]:
    sizes = {folder: size for folder in repositories(corpus) if (size := source_megabytes(folder, "python"))}
    if not sizes:
        raise SystemExit(f"changes are timed on a Python repository, and {corpus} has none")
    original = min(sizes, key=lambda folder: abs(sizes[folder] - MODEST_MEGABYTES))
    with TemporaryDirectory() as scratch:
        yield shutil.copytree(original, Path(scratch, f"copy-of-{original.name}"), symlinks=True)


def time_changes(repository: Path, index: Path, interfaces: Mapping[str, Interface], rounds: int) -> Table:
    read = Request("index", (str(repository),))
    steps = read, read, Request("compact"), Request("remove", repository.name)
    cells = {feature: defaultdict(list) for feature in CHANGE_FEATURES}
    for column, interface in interfaces.items():
        if not all(map(interface.takes, steps)):
            continue
        with interface.open(index) as timer:
            # A warm interface's first round loads the model and starts the workers, and is not counted.
            for number in range(0 if interface.is_warm else 1, rounds + 1):
                for feature, request in zip(CHANGE_FEATURES, steps, strict=True):
                    if feature == "update":
                        add_function(_middling_file(repository))
                    timing = timer(request)
                    if number:
                        cells[feature][column].append(timing)
    compileall_ms = 1000 * median(compile_all(repository).seconds for _ in range(rounds))
    return {feature: Row("compileall", compileall_ms, dict(row)) for feature, row in cells.items() if row}


def time_rerun(corpus: Path, repository: Path, index: Path) -> float:
    """The seconds for the command that indexes every repository, when one file has changed since it ran."""
    run(IDIOMARY, "index", repository, "--index", index)
    add_function(_middling_file(repository))
    seconds = run(IDIOMARY, "index", *repositories(corpus), repository, "--index", index).seconds
    run(IDIOMARY, "remove", repository.name, "--index", index)
    return seconds


def add_function(file: Path) -> None:
    """Its one call is of a name that no query asks for."""
    with file.open("a") as text:
        text.write(f"\n\ndef added(items):\n    return items.added_{uuid4().hex}()\n")


def _middling_file(repository: Path) -> Path:
    files = (file for file in sources_in(repository) if file.suffix == ".py")
    by_size = sorted(files, key=lambda file: file.stat().st_size)
    return by_size[len(by_size) // 2]

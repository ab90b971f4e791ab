"""The load benchmark, and what it has taught the servers."""

import mmap
import shutil
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

import idiomary
from benchmarks.load import memory
from benchmarks.load.traffic import SHARES
from tests.services.launching import PATIENCE, until
from tests.services.workload import QUERIES


def python(*arguments):
    root = Path(__file__).parents[2]
    done = subprocess.run(
        [sys.executable, *arguments], cwd=root, capture_output=True, text=True, timeout=PATIENCE
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_a_short_load_has_no_errors_and_changes_no_input(sources, index):
    def files():
        return {path: path.stat().st_mtime_ns for each in (*sources, index) for path in each.rglob("*")}

    before = files()
    report = python("-m", "benchmarks.load", sources[0].parent, "--index", index, "--minutes", "0.15")
    rows = {line[:16].strip(): line[16:].split() for line in report.splitlines()}
    assert rows.keys() >= SHARES.keys()
    assert "0" not in [rows[label][0] for label in ("all over gRPC", "all over JSON", "updates")]
    assert files() == before


@pytest.mark.parametrize(
    ("megabytes", "grows"),
    [
        (lambda second: 400 + second / 10, True),
        (lambda second: min(200 + 2 * second, 400), False),
        (lambda second: 400 + second % 20 * 5 + 900 * (second > 580), False),
    ],
    ids=["a leak", "caches that fill", "peaks"],
)
def test_only_a_lasting_rise_is_growth(megabytes, grows):
    samples = [memory.Sample(second, megabytes(second), mapped=second) for second in range(600)]
    assert (memory.growth(samples) > memory.MAX_GROWTH) == grows


def test_warming_up_loads_every_kernel_that_queries_need(index, indexed):
    tiny = indexed("import json\njson.load(file)").corpus().snapshot.storage.location
    program = f"""
import gc, numba, idiomary
from idiomary.serving.engines import warm_up
from tests.services.workload import QUERIES

def loaded():
    kernels = (each for each in gc.get_objects() if type(each) is numba.core.registry.CPUDispatcher)
    return {{(kernel.__name__, signature) for kernel in kernels for signature in kernel.signatures}}

warm_up("cpu")
warm, engine = loaded(), idiomary.open({str(index)!r})
for query in QUERIES.values():
    query(engine)
idiomary.open({tiny!r}).like("print()")
idiomary.open({tiny!r}).like("os.getpid()")
idiomary.open({tiny!r}).search("json.load")
print(bool(warm), loaded() - warm)
"""
    assert python("-c", program) == "True set()\n"


def test_a_quiet_server_lets_go_of_the_segments_that_it_started_with(launch, index, tmp_path):
    server = launch(index=shutil.copytree(index, tmp_path / "index"))
    client = idiomary.connect(server.address)

    pages = {-(-path.stat().st_size // mmap.PAGESIZE) for path in (index / "segments").iterdir()}

    def mapped():
        """A server maps private copies, which only their sizes tie to the segments."""
        maps = psutil.Process(server.process.pid).memory_maps()
        return {
            each.path for each in maps if "idiomary-" in each.path and each.size // mmap.PAGESIZE in pages
        }

    for query in QUERIES.values():
        query(client)
    first = mapped()
    assert first
    client.remove("email")  # and the rest are joined in a new segment
    assert QUERIES["search neural"](client).idioms  # the matcher keeps what it last scanned
    until(lambda: not mapped() & first, seconds=60)

"""The load benchmark, and what it has taught the servers."""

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


def test_a_short_load_has_no_errors_and_changes_no_input(sources, index):
    def files():
        return {path: path.stat().st_mtime_ns for each in (*sources, index) for path in each.rglob("*")}

    before = files()
    done = subprocess.run(
        [sys.executable, "-m", "benchmarks.load", sources[0].parent, "--index", index, "--minutes", "0.15"],
        cwd=Path(__file__).parents[2], capture_output=True, text=True, timeout=PATIENCE,
    )  # fmt: skip
    assert done.returncode == 0, done.stdout + done.stderr
    rows = {line[:16].strip(): line[16:].split() for line in done.stdout.splitlines()}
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


def test_a_quiet_server_lets_go_of_the_segments_that_it_started_with(launch, index, tmp_path):
    server = launch(index=shutil.copytree(index, tmp_path / "index"))
    client = idiomary.connect(server.address)

    def mapped():
        return {
            each.path for each in psutil.Process(server.process.pid).memory_maps() if ".arrow" in each.path
        }

    for query in QUERIES.values():
        query(client)
    first = mapped()
    assert first
    client.remove("email")  # and the rest are joined in a new segment
    QUERIES["like"](client)  # the matcher keeps what it last scanned
    until(lambda: not mapped() & first, seconds=10)

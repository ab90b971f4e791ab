"""A command does not import what it has no use for."""

import os
import subprocess
import sys

import idiomary


def test_a_search_imports_neither_pandas_nor_the_parts_of_a_server(write, tmp_path):
    idiomary.open(tmp_path / "index").index(write({"app.py": "import json\njson.loads('1')\n"}, "app"))
    path = [str(write({"pandas.py": "raise SystemExit(3)"}, "site")), os.environ.get("PYTHONPATH", "")]
    ran = subprocess.run(
        [sys.executable, "-Ximporttime", "-m", "idiomary.cli", "search", "json.loads", "--index=index"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(path)},
        capture_output=True,
        text=True,
    )
    assert (ran.returncode, "json.loads('1')" in ran.stdout) == (0, True)
    imported = {line.rpartition("| ")[2].strip() for line in ran.stderr.splitlines()}
    assert "numpy" in imported
    assert imported.isdisjoint({"grpc", "google.protobuf", "loky", "torch"})


def test_a_command_can_still_load_the_network_that_a_gpu_runs(write, tmp_path):
    script = "import idiomary.cli as c; c.main(); import idiomary.neural.network; print('loaded', flush=True)"
    command = sys.executable, "-c", script, "index", write({"app.py": "len([])\n"}, "app")
    ran = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert ran.stdout.endswith("loaded\n"), ran.stderr

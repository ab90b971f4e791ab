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

"""A missing server must be a skip for a developer, and a failure in CI."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

TESTS = """
import pytest

def test_server(opensearch): ...

@pytest.mark.skip(reason="needs an NVIDIA GPU")
def test_device(): ...
"""


@pytest.mark.parametrize(
    ("strict", "status", "summary"), [("", 0, "3 skipped"), ("1", 1, "1 skipped, 2 errors")]
)
def test_only_a_missing_gpu_may_always_be_skipped(strict, status, summary, write):
    folder = write({"test_a.py": TESTS, "test_b.py": "import pytest\npytest.importorskip('absent')\n"})
    settings = {"PATH": "", "IDIOMARY_TEST_SERVERS": "", "IDIOMARY_TEST_NO_SKIPS": strict}
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-p", "servers", "-rsE", "--continue-on-collection-errors"],
        env=os.environ | settings | {"PYTHONPATH": str(Path(__file__).parents[1])},
        cwd=folder, capture_output=True, text=True, check=False,
    )  # fmt: skip
    assert done.returncode == status
    assert summary in done.stdout
    assert "opensearch is not installed" in done.stdout

import subprocess
import sys
from pathlib import Path


def test_a_short_run_finds_nothing():
    """In a process of its own, since what it looks for includes crashes."""
    command = [sys.executable, "-m", "tests.fuzz"]
    run = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True, check=False)
    assert run.returncode == 0, run.stdout + run.stderr

from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_possessive_repeats_are_of_atomic_groups():
    """Early releases of Python 3.11, such as Debian 12's, misplace the end of `(?:...)*+`."""
    lines = [line for path in (ROOT / "src").rglob("*.py") for line in path.read_text("utf-8").splitlines()]
    assert [line for line in lines if "(?:" in line and (")*+" in line or ")++" in line)] == []

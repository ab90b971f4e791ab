import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
PIECE = re.compile(r"\\.|\[\^?(?:\\.|[^]\\])*]|\(\?:|\)[*+]\+|[()]")


def repeats_a_plain_group_possessively(line):
    opened = []
    for piece in PIECE.findall(line):
        if piece.startswith("("):
            opened.append(piece)
        elif piece.startswith(")") and opened and opened.pop() == "(?:" and piece != ")":
            return True
    return False


def test_possessive_repeats_are_of_atomic_groups():
    """Early releases of Python 3.11, such as Debian 12's, misplace the end of `(?:...)*+`."""
    assert repeats_a_plain_group_possessively(r"(?:[()]|(a)\))*+")
    lines = [line for path in (ROOT / "src").rglob("*.py") for line in path.read_text("utf-8").splitlines()]
    assert list(filter(repeats_a_plain_group_possessively, lines)) == []

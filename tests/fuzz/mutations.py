"""Small random changes to bytes, text and JSON, and what else the targets share."""

import re
import sys
from contextlib import contextmanager

ODD_CHARACTERS = (
    "\0\t\r\f\v\x1b\x1c\x85\xa0\xad\u0301\u200b\u2028\u202e\ufeff\ud800\udcff\U0010ffffé²٣ßİﬁµ℘日😀"
)
RECURSION_LIMIT = sys.getrecursionlimit()  # Parsing raises it, but queries run where nothing was parsed.
_TOKEN = re.compile(r"\w+|\s+|.", re.DOTALL)
_JSON_VALUES = (None, True, 0, -1, 2**70, 1.5, "", "x", "\ud800", [], [[]], [None], ["x"], {}, {"x": 1})


@contextmanager
def showing(value):
    """Add the input to whatever goes wrong with it."""
    try:
        yield
    except Exception as error:
        error.add_note(f"input: {value!a:.1500}")
        raise


def mutate_bytes(rng, data):
    """One of the things that disks, transfers and careless copies do."""
    at, other = rng.randint(0, len(data)), rng.randint(0, len(data))
    length = rng.choice([1, 1, 2, 4, 8, 64, 512, 4096])
    piece, before, after = data[at : at + length], data[:at], data[at + length :]
    return rng.choice(
        [
            lambda: before + bytes(byte ^ 1 << rng.randrange(8) for byte in piece[:1]) + data[at + 1 :],
            lambda: before + bytes(byte ^ 1 << rng.randrange(8) for byte in piece[:1]) + data[at + 1 :],
            lambda: before + rng.choice([b"\0", b"\xff"]) * len(piece) + after,
            lambda: before + rng.randbytes(len(piece)) + after,
            lambda: before + data[other : other + length] + after,
            lambda: before + piece + piece + after,
            lambda: before + after,
            lambda: before,
            lambda: rng.choice([b"", data + data, data.replace(b"\n", b"\r\n"), bytes(len(data))]),
        ]
    )()


def mutate_text(rng, text, pieces):
    """Drop, move or repeat a few tokens, or put in one of `pieces` or an odd character."""
    tokens = _TOKEN.findall(text)
    at = rng.randint(0, len(tokens))
    end = at + rng.choice([0, 0, 1, 1, 2, 5])
    other = rng.randint(0, len(tokens))
    new = [[], tokens[other : other + 3], tokens[at:end] * rng.choice([2, 40]), [rng.choice(ODD_CHARACTERS)]]
    tokens[at:end] = rng.choice(new) if rng.random() < 0.5 else [rng.choice(pieces)]
    return "".join(tokens)


def mutate_json(rng, value):
    """A copy in which one value, at any depth, is gone or has another type."""
    if not isinstance(value, dict | list) or not value or rng.random() < 0.1:
        return rng.choice(_JSON_VALUES)
    changed = value.copy()
    key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
    if rng.random() < 0.1:
        del changed[key]
    else:
        changed[key] = mutate_json(rng, value[key])
    return changed

"""A label as the model reads it: its outline, two words of its last name, and two hashes of the whole.

Words come from a table distilled from a transformer, so related labels lie near each other and indexing never
runs one. The hashes tell apart labels whose words are equal or unknown.
"""

import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from idiomary.sast.graph import Array
from idiomary.sast.labels import label_id

HASH_ROWS = 8192
PARTS = 5
_NAME = re.compile(r"\w+(?:\.\w+)*")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")


def tokens(label: str) -> tuple[str, str, str]:
    """`#.add_argument(#)` gives `#._(#)`, `add` and `argument`. A lone word stands twice."""
    name = max(_NAME.findall(label), key=len, default="")
    words = _WORD.findall(name.rpartition(".")[2]) or [""]
    return '"_"' if label.endswith('"') else _NAME.sub("_", label), words[0].lower(), words[-1].lower()


class TokenTable:
    """Rows of the model's label table: the hashes, one for unknown tokens, then each known token."""

    def __init__(self, known: Sequence[str]) -> None:
        self.size = HASH_ROWS + 1 + len(known)
        self._rows = {token: row for row, token in enumerate(known, HASH_ROWS + 1)}
        self._parts = lru_cache(maxsize=1 << 16)(self._find_parts)

    def parts(self, labels: Sequence[str]) -> Array:
        """For each label, the rows whose sum is its features."""
        return np.array(list(map(self._parts, labels)), np.int32).reshape(-1, PARTS)

    def _find_parts(self, label: str) -> tuple[int, ...]:
        identity = label_id(label)
        known = (self._rows.get(token, HASH_ROWS) for token in tokens(label))
        return (*known, identity % HASH_ROWS, (identity >> 16) % HASH_ROWS)

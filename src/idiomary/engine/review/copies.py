"""Recognise the reviewed file in the index, where it may be older, or have another name."""

from functools import cached_property

import numpy as np

from idiomary.store.segment import Segment

_SAME_FILE = 0.5  # the share of its lines, or of its functions, that an earlier version still has


class OwnCopy:
    def __init__(self, code: Segment) -> None:
        self._code, self._name = code, _file_name(code, 0)
        self._fingerprints = set(code.units["fingerprint"].tolist())
        self._verdicts: dict[tuple[int, int], bool] = {}

    def holds_site(self, segment: Segment, row: int) -> bool:
        """Whether an indexed use lies in a copy of one of the code's units, or of its file."""
        unit = segment.sites["unit"].item(row)
        file = segment.units["file"].item(unit)
        if (key := (id(segment), file)) not in self._verdicts:
            self._verdicts[key] = self.is_copy(segment, file)
        return self._verdicts[key] or segment.units["fingerprint"].item(unit) in self._fingerprints

    def is_copy(self, segment: Segment, file: int) -> bool:
        first, end = segment.unit_bounds.searchsorted(segment.first_nodes[file : file + 2].astype(np.int32))
        theirs = segment.units["fingerprint"][first + 1 : end].tolist()
        if sum(map(self._fingerprints.__contains__, theirs)) > _SAME_FILE * len(theirs):
            return True
        if _file_name(segment, file) != self._name:
            return False
        lines = _lines(segment, file)
        return len(lines & self._lines) >= _SAME_FILE * min(len(lines), len(self._lines))

    @cached_property
    def _lines(self) -> set[bytes]:
        return _lines(self._code, 0)


def _file_name(segment: Segment, file: int) -> str:
    return str(segment.text("path", file).rpartition("/")[2])


def _lines(segment: Segment, file: int) -> set[bytes]:
    return set(map(bytes.strip, segment.source(file).splitlines())) - {b""}

"""What an index holds, and what it had to leave out."""

from weakref import WeakKeyDictionary

import numpy as np
import pyarrow.compute as pc

from idiomary.engine.answers import FileProblem, RepositoryStatus
from idiomary.store.snapshot import Snapshot

_statuses: WeakKeyDictionary[Snapshot, list[RepositoryStatus]] = WeakKeyDictionary()


def repository_statuses(snapshot: Snapshot) -> list[RepositoryStatus]:
    """By name. A snapshot never changes, so its files are counted once."""
    if snapshot not in _statuses:
        _statuses[snapshot] = _counted(snapshot)
    return _statuses[snapshot]


def _counted(snapshot: Snapshot) -> list[RepositoryStatus]:
    records = [snapshot.manifest.repositories[name] for name in snapshot.repositories]
    problems = [
        [FileProblem(path, reason, False) for path, reason in record.skipped.items()] for record in records
    ]
    totals = np.zeros((len(records), 3), int)
    for segment, owner in zip(snapshot.segments, snapshot.owners, strict=True):
        files, live = segment.files, owner >= 0
        np.add.at(
            totals,
            owner[live],
            np.column_stack([files["nodes"] > 0, files["functions"], files["calls"]])[live],
        )
        for file in pc.indices_nonzero(pc.binary_length(segment.texts.field("problem"))).to_pylist():
            if live[file]:
                path, reason = segment.text("path", file), segment.text("problem", file)
                problems[owner[file]].append(FileProblem(path, reason, bool(files[file]["nodes"])))
    return [
        RepositoryStatus(
            name, record.location, record.commit, record.indexed_at, file_count, functions, calls,
            sorted(found, key=lambda problem: problem.path),
        )
        for name, record, (file_count, functions, calls), found in zip(
            snapshot.repositories, records, totals.tolist(), problems, strict=True
        )
    ]  # fmt: skip

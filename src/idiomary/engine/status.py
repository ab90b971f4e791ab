"""What an index holds, and what it had to leave out."""

import numpy as np

from idiomary.engine.answers import FileProblem, RepositoryStatus
from idiomary.store.snapshot import Snapshot


def repository_statuses(snapshot: Snapshot) -> list[RepositoryStatus]:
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
        for file, reason in enumerate(segment.column("problem")):
            if reason and live[file]:
                problems[owner[file]].append(
                    FileProblem(segment.text("path", file), reason, bool(files[file]["nodes"]))
                )
    return [
        RepositoryStatus(
            name, record.location, record.commit, record.indexed_at, file_count, functions, calls,
            sorted(found, key=lambda problem: problem.path),
        )
        for name, record, (file_count, functions, calls), found in zip(
            snapshot.repositories, records, totals.tolist(), problems, strict=True
        )
    ]  # fmt: skip

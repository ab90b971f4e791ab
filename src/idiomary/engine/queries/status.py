"""What an index holds, and what it had to leave out."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import pyarrow.compute as pc

from idiomary.engine.answers import FileProblem, RepositoryStatus
from idiomary.sast.graph import Array
from idiomary.sources import Role
from idiomary.store.corpus import Corpus


def repository_statuses(corpora: Sequence[Corpus]) -> list[RepositoryStatus]:
    """By name, summed over the same repositories' corpora in several languages."""
    corpus, counted = corpora[0], [each.derived(_counted) for each in corpora]
    totals = np.sum([counts for counts, _ in counted], axis=0).tolist()
    statuses = []
    for number, name in enumerate(corpus.snapshot.repositories):
        if corpus.scope is None or name in corpus.scope:
            record = corpus.snapshot.manifest.repositories[name]
            found = [FileProblem(path, reason, False) for path, reason in record.skipped.items()]
            found += [problem for _, problems in counted for problem in problems.get(number, [])]
            found.sort(key=lambda problem: problem.path)
            found += [FileProblem(kind, note, False) for kind, note in record.omissions.items()]
            files, functions, calls = totals[number]
            origin = record.location, record.commit, record.indexed_at
            statuses.append(RepositoryStatus(name, *origin, files, functions, calls, found))
    return statuses


def _counted(corpus: Corpus) -> tuple[Array, dict[int, list[FileProblem]]]:
    """For each repository, its files, functions and calls, and the files that were not read in full."""
    totals, problems = np.zeros((len(corpus.snapshot.repositories), 3), int), defaultdict(list)
    for segment, owner in zip(corpus.segments, corpus.owners, strict=True):
        files, live = segment.files, owner >= 0
        is_counted = (files["nodes"] > 0) & (files["role"] != Role.RESTATEMENT)
        counts = np.column_stack([is_counted, files["functions"], files["calls"]])
        np.add.at(totals, owner[live], counts[live])
        for file in pc.indices_nonzero(pc.binary_length(segment.texts.field("problem"))).to_pylist():
            if live[file]:
                path, reason = segment.text("path", file), segment.text("problem", file)
                problems[int(owner[file])].append(FileProblem(path, reason, bool(files[file]["nodes"])))
    return totals, problems

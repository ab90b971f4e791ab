"""Choose the uses in which patterns are grown, and how much each one's vote counts.

Votes are damped by file and by repository, so that no house style wins by repetition. The sample is a
priority sample (Duffield, Lund and Thorup): its votes estimate those of all uses without bias.
"""

from dataclasses import dataclass

import numpy as np

from idiomary.idioms.uses import Uses
from idiomary.sast.graph import Array

SAMPLE_SIZE = 384
# A file or a repository with n uses has the votes of n ** this.
FILE_DAMPING = 0.4
REPOSITORY_DAMPING = 0.5
_VOTE_SCALE = 1 << 20  # votes are integers, so that sums do not depend on their order


@dataclass(frozen=True)
class Sample:
    """Rows in order of priority, so that any prefix is itself a varied sample."""

    parts: Array  # which of the uses' parts each row is in
    leads: Array  # and which call of the first API it is there
    votes: Array
    quality: Array
    repositories: Array

    def __len__(self) -> int:
        return len(self.leads)


def draw(uses: Uses) -> Sample:
    columns = []
    for number, part in enumerate(uses.parts):
        units, files = part.units, part.units["file"]
        # A site is a copy of another if it has the same place in a copy of the same unit.
        identity = units["fingerprint"] + (part.leads["node"] - units["root"]).astype(np.uint64)
        quality = part.segment.files["quality"][files]
        place = np.full(len(files), number), np.arange(len(files))
        columns.append((*place, identity, part.leads["lot"], np.bincount(files)[files], quality))
    parts, leads, identity, lots, in_file, quality = map(np.concatenate, zip(*columns, strict=True))
    owners = uses.repositories
    votes = np.ceil(_VOTE_SCALE * quality * in_file ** (FILE_DAMPING - 1))
    votes *= (np.bincount(owners, votes)[owners] / _VOTE_SCALE + 1) ** (REPOSITORY_DAMPING - 1)
    priority = votes / (lots + 1.0)
    rows = np.arange(len(votes))
    if len(rows) > SAMPLE_SIZE:
        order = np.argpartition(-priority, SAMPLE_SIZE)
        rows = order[:SAMPLE_SIZE]
        votes = np.maximum(votes, priority[order[SAMPLE_SIZE]] * 2**32)
    rows = rows[np.argsort(-priority[rows])]
    rows = rows[np.sort(np.unique(identity[rows], return_index=True)[1])]
    shares = np.ceil(votes[rows] / votes[rows].sum() * _VOTE_SCALE).astype(np.int32)
    return Sample(parts[rows], leads[rows], shares, quality[rows], owners[rows])

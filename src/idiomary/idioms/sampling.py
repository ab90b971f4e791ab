"""Choose the uses in which patterns are grown, and how much each one's vote counts.

Votes are damped by file and by repository, so that no house style wins by repetition. The sample is a
priority sample (Duffield, Lund and Thorup): its votes estimate those of all uses without bias.
"""

from dataclasses import dataclass

import numpy as np

from idiomary.idioms.uses import SegmentUses, Uses
from idiomary.sast.graph import Array, label_id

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
    as_named: Array  # whether the call spells the API as the query does, and not by some inner name
    files: Array  # equal for uses in one file
    repositories: Array

    def __len__(self) -> int:
        return len(self.leads)


def draw(uses: Uses, size: int = SAMPLE_SIZE) -> Sample:
    columns = []
    for number, part in enumerate(uses.parts):
        leads = _closest(part)
        units, sites = part.units.take(leads), part.leads.take(leads)
        files = units["file"]
        # A site is a copy of another if it has the same place in a copy of the same unit.
        identity = units["fingerprint"] + (sites["node"] - units["root"]).astype(np.uint64)
        quality = part.segment.files["quality"][files]
        place = np.full(len(files), number), leads, uses.corpus.owners[part.position][files]
        columns.append(
            (
                *place,
                identity,
                sites["lot"],
                np.bincount(files)[files],
                quality,
                files,
                part.segment.nodes["label"][sites["node"]],
            )
        )
    parts, leads, owners, identity, lots, in_file, quality, files, labels = map(
        np.concatenate, zip(*columns, strict=True)
    )
    votes = np.ceil(_VOTE_SCALE * quality * in_file ** (FILE_DAMPING - 1))
    votes *= (np.bincount(owners, votes)[owners] / _VOTE_SCALE + 1) ** (REPOSITORY_DAMPING - 1)
    priority = votes / (lots + 1.0)
    rows = np.arange(len(votes))
    if len(rows) > size:
        order = np.argpartition(-priority, size)
        rows = order[:size]
        votes = np.maximum(votes, priority[order[size]] * 2**32)
    rows = rows[np.argsort(-priority[rows])]
    rows = rows[np.sort(np.unique(identity[rows], return_index=True)[1])]
    shares = np.ceil(votes[rows] / votes[rows].sum() * _VOTE_SCALE).astype(np.int32)
    return Sample(
        parts[rows],
        leads[rows],
        shares,
        quality[rows],
        labels[rows] == label_id(f"{uses.apis[0].name}(#)"),
        np.unique(parts[rows] << 32 | files[rows], return_inverse=True)[1],
        owners[rows],
    )


def _closest(part: SegmentUses) -> Array:
    """Every call of a lone API. Of several APIs, each unit's call of the first that is nearest the others."""
    leads, *others = np.split(part.anchors.nodes, part.anchors.starts[1:-1])
    if not others:
        return np.arange(len(leads))
    spread = np.zeros(len(leads))
    for nodes in others:
        after = np.searchsorted(nodes, leads)
        around = nodes[np.clip([after - 1, after], 0, len(nodes) - 1)]
        inside = (part.anchors.bounds[:, 0] <= around) & (around < part.anchors.bounds[:, 1])
        spread += np.where(inside, abs(around - leads), np.inf).min(axis=0)
    order = np.lexsort((spread, part.leads["unit"]))
    return np.asarray(order[np.diff(part.leads["unit"][order], prepend=-1) > 0])

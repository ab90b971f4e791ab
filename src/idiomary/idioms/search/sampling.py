"""Choose the uses from which stories are sliced, and how much each one's vote counts.

Votes are damped by file and by repository, so that no house style wins by repetition. The sample is a
priority sample (Duffield, Lund and Thorup): its votes estimate those of all uses without bias.
"""

from dataclasses import dataclass

import numpy as np

from idiomary.idioms.threads import on_owners
from idiomary.idioms.uses import SegmentUses, Uses
from idiomary.sast.graph import Array, UseKind
from idiomary.sast.labels import label_id
from idiomary.store.segment import Segment

SAMPLE_SIZE = 256
# A file or a repository with n uses has the votes of n ** this.
FILE_DAMPING = 0.4
REPOSITORY_DAMPING = 0.5
_MENTION_VOTE = 0.15  # of a plain reference: an API that is also called or subclassed is learned from those
_VOTE_SCALE = 1 << 20  # votes are integers, so that sums do not depend on their order


@dataclass(frozen=True)
class Sample:
    """Rows in order of priority, so that any prefix is itself a varied sample."""

    parts: Array  # which of the uses' parts each row is in
    leads: Array  # and which lead it is there
    kinds: Array  # of use
    votes: Array
    quality: Array
    as_named: Array  # whether the use spells the API as the query does, and not by some inner name
    files: Array  # equal for uses in one file
    repositories: Array

    def __len__(self) -> int:
        return len(self.leads)


def draw(uses: Uses, size: int = SAMPLE_SIZE) -> Sample:
    candidates = [_closest(part) for part in uses.parts]
    kinds = np.concatenate(
        [part.anchors.kinds[each] for part, each in zip(uses.parts, candidates, strict=True)]
    )
    votes = _votes(uses, candidates) * np.where(kinds == UseKind.REFERENCE, _MENTION_VOTE, 1)
    keys = np.concatenate(
        [part.segment.random_keys[part.rows[each]] for part, each in zip(uses.parts, candidates, strict=True)]
    )
    priority = votes / (keys + 1.0)
    rows, floor = np.arange(len(votes)), 0.0
    if len(rows) > size:
        order = np.argpartition(-priority, size)
        rows, floor = np.sort(order[:size]), priority[order[size]] * 2**32
    by_part = np.split(rows, rows.searchsorted(np.cumsum(list(map(len, candidates)))[:-1]))
    leads = np.concatenate(candidates)
    drawn = {number: leads[each] for number, each in enumerate(by_part) if len(each)}
    described = (_describe(uses, number, each) for number, each in drawn.items())
    identity, parts, quality, files, owners = map(np.concatenate, zip(*described, strict=True))
    sites = [uses.parts[number].rows[each] for number, each in drawn.items()]
    labels = np.concatenate(on_owners(Segment.label_at, [uses.parts[each].segment for each in drawn], sites))
    kept = np.argsort(-priority[rows])
    kept = kept[np.sort(np.unique(identity[kept], return_index=True)[1])]
    votes = np.maximum(votes[rows[kept]], floor)
    return Sample(
        parts[kept],
        leads[rows[kept]],
        kinds[rows[kept]],
        np.ceil(votes / votes.sum() * _VOTE_SCALE).astype(np.int32),
        quality[kept],
        np.isin(labels[kept], [label_id(f"{uses.apis[0].name}{call}") for call in ("", "(#)")]),
        np.unique(parts[kept] << 32 | files[kept], return_inverse=True)[1],
        owners[kept],
    )


def _votes(uses: Uses, candidates: list[Array]) -> Array:
    """Worked out file by file, since files are far fewer than a common API's uses."""
    columns = []
    for part, leads in zip(uses.parts, candidates, strict=True):
        in_file = np.bincount(part.units["file"][leads])
        files = np.flatnonzero(in_file)
        columns.append(
            (in_file[files], part.segment.files["quality"][files], uses.corpus.owners[part.position][files])
        )
    in_file, quality, owners = map(np.concatenate, zip(*columns, strict=True))
    votes = np.ceil(_VOTE_SCALE * quality * in_file ** (FILE_DAMPING - 1))
    votes *= (np.bincount(owners, votes * in_file)[owners] / _VOTE_SCALE + 1) ** (REPOSITORY_DAMPING - 1)
    return np.repeat(votes, in_file)  # uses lie in node order, and so file by file


def _describe(uses: Uses, number: int, leads: Array) -> tuple[Array, ...]:
    part = uses.parts[number]
    units, nodes = part.units.take(leads), part.leads["node"][leads]
    files = units["file"]
    return (
        units["fingerprint"] + (nodes - units["root"]).astype(np.uint64),  # equal for a site's copies
        np.full(len(leads), number),
        part.segment.files["quality"][files],
        files,
        uses.corpus.owners[part.position][files],
    )


def _closest(part: SegmentUses) -> Array:
    """Every use of a lone API. Of several APIs, each unit's use of the first that is nearest the others."""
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

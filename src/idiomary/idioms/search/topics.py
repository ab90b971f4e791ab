"""How usual each topic is, and so what an example gains by showing it.

A topic's *share* is the part of the votes, among uses of one kind, that its uses have. What feeds the API or
takes its result is worth showing even if few uses have it. What merely stands near it is a coincidence unless
many uses have it, in several files.
"""

from dataclasses import dataclass

import numpy as np

from idiomary.compiled import kernel
from idiomary.idioms.search import roles
from idiomary.idioms.search.neighbourhoods import Neighbourhoods
from idiomary.sast.conventions import Conventions
from idiomary.sast.graph import Array, UseKind

_COINCIDENCE = 0.12  # the share below which code that only stands nearby is worth nothing


@dataclass(frozen=True)
class Topics:
    shares: Array
    kind_shares: Array  # for each kind of use, its part of all votes


def weigh(neighbourhoods: Neighbourhoods, conventions: Conventions) -> Topics:
    """Fill in each entry's value."""
    sample, entries = neighbourhoods.sample, neighbourhoods.entries
    by_kind = np.bincount(sample.kinds, sample.votes, len(UseKind))
    topics, order = entries["topic"].copy(), np.argsort(sample.files, kind="stable")
    votes, files = _tally(
        topics, neighbourhoods.starts, neighbourhoods.ends, order, sample.votes, sample.files
    )
    totals = np.ones(len(votes))
    totals[topics] = by_kind[sample.kinds[neighbourhoods.rows]]
    # One file is one author's habit, so the first file that has a topic says little for it.
    file_count = sample.files.max() + 1
    shares = votes / totals * (files - 0.7) / files * file_count / (file_count - 0.7)
    usual = np.maximum(shares - _COINCIDENCE, 0) / (1 - _COINCIDENCE)
    weights = np.tile(np.sqrt(shares), (roles.FAMILIES, 1))
    weights[[roles.ON_SUBJECT, roles.BESIDE]] = usual * (files - 1) / (files + 0.5)
    weights[roles.INSIDE] = usual * files / (files + 1)
    families = roles.roles_for(conventions).family[entries["role"]]
    entries["value"] = entries["importance"] * weights[families, topics]
    return Topics(shares, by_kind / by_kind.sum())


@kernel
def _tally(
    topics: Array, starts: Array, ends: Array, order: Array, votes: Array, files: Array
) -> tuple[Array, Array]:
    """The votes and the files of each topic. `order` brings the uses of each file together."""
    count = topics.max() + 1 if len(topics) else 0
    total, file_count = np.zeros(count, np.int64), np.zeros(count, np.int64)
    last = np.full(count, -1)
    for row in order:
        for topic in topics[starts[row] : ends[row]]:
            if last[topic] != row:
                total[topic] += votes[row]
                if last[topic] < 0 or files[last[topic]] != files[row]:
                    file_count[topic] += 1
                last[topic] = row
    return total, file_count

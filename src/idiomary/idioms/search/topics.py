"""How usual each topic is, and so what an example gains by showing it.

A topic's *share* is the part of the votes, among uses of one kind, that its uses have. What feeds the API or
takes its result is worth showing even if few uses have it. What merely stands near it is a coincidence unless
many uses have it, in several files.
"""

from dataclasses import dataclass

import numpy as np

from idiomary.compiled import kernel
from idiomary.idioms.search import roles
from idiomary.idioms.search.importance import roles_for
from idiomary.idioms.search.neighbourhoods import Neighbourhoods
from idiomary.sast import kinds, slots
from idiomary.sast.conventions import Conventions
from idiomary.sast.graph import Array, UseKind

_COINCIDENCE = 0.12  # the share below which code that only stands nearby is worth nothing
_NEARNESS_EXPONENT = 0.75
_ONE_FILE_DOUBT = 0.7  # one file is one author's habit, so a topic's first file counts for this much less
_ENOUGH_REPOSITORIES = 3  # to show that a neighbour is no house style
_WORKED_WITH = (0.2, 0.6)  # the shares of uses between which a result turns from a value into an object
_RESULT_EXPONENTS = (0.85, 0.5)  # of a share, for each of those two
_NEIGHBOUR_WEIGHTS = (1.0, 0.4)  # likewise: an object's story is in its methods
_UNUSUAL_PART = 0.12  # of a definition's body: too little to be sought, but enough to tell examples apart
_METHOD_WEIGHT = 0.3  # the least that a method of an object has


@dataclass(frozen=True)
class Topics:
    shares: Array
    kind_shares: Array  # for each kind of use, its part of all votes
    protocol: float  # 0 if the result is a plain value, and up to 1 if it is an object that is worked with
    forms: Array  # for each sampled use, a number for which arguments it passes
    form_shares: Array  # and the share of that form


def weigh(neighbourhoods: Neighbourhoods, conventions: Conventions) -> Topics:
    """Fill in each entry's value."""
    sample, entries, rows = neighbourhoods.sample, neighbourhoods.entries, neighbourhoods.rows
    by_kind, topics = np.bincount(sample.kinds, sample.votes, len(UseKind)), entries["topic"].copy()
    order = np.lexsort((sample.files, sample.repositories))
    groups = np.array([sample.files, sample.repositories])
    votes, (files, repositories) = _tally(
        topics, neighbourhoods.starts, neighbourhoods.ends, order, sample.votes, groups
    )
    totals = np.ones(len(votes))
    totals[topics] = by_kind[sample.kinds[rows]]
    file_count = sample.files.max() + 1
    shares = votes / totals * (1 - _ONE_FILE_DOUBT / files) / (1 - _ONE_FILE_DOUBT / file_count)
    usual = (np.maximum(shares - _COINCIDENCE, 0) / (1 - _COINCIDENCE)) ** _NEARNESS_EXPONENT
    spread = np.minimum(repositories / min(len(np.unique(sample.repositories)), _ENOUGH_REPOSITORIES), 1)
    weights = np.tile(np.sqrt(shares), (roles.FAMILIES, 1))
    weights[roles.INSIDE] = usual * files / (files + 1)
    weights[roles.ON_SUBJECT] = usual * (files - 1) / files
    weights[roles.BESIDE] = usual * (files - 1) / (files + 1) * spread
    # Where the result is an object that is worked with, each of its methods is part of the API. Where it is
    # a plain value, such as an array, what happens to it next says little unless it is usual.
    is_method = (entries["role"] == roles.STEP) & (entries["kind"] == kinds.CALL)
    is_worked_with = is_method | (entries["role"] == roles.HEADER) | (entries["role"] == roles.LATER_STEP)
    worked_with = sample.votes[np.unique(rows[is_worked_with])].sum() / sample.votes.sum()
    protocol = float(np.interp(worked_with, _WORKED_WITH, (0, 1)))
    weights[[roles.COMES_OUT, roles.COMES_LATER]] = shares ** np.interp(protocol, (0, 1), _RESULT_EXPONENTS)
    weights[roles.BESIDE] *= np.interp(protocol, (0, 1), _NEIGHBOUR_WEIGHTS)
    least = np.where(is_method, _METHOD_WEIGHT * protocol, 0)
    in_body = np.flatnonzero((entries["role"] == roles.BODY) | (entries["role"] == roles.BODY_PART))
    least[in_body] = _UNUSUAL_PART * np.sqrt(shares[topics[in_body]])
    families = roles_for(conventions).family[entries["role"]]
    entries["value"] = entries["importance"] * np.maximum(weights[families, topics], least)
    forms = _forms(neighbourhoods)
    form_shares = np.bincount(forms, sample.votes)[forms] / by_kind[sample.kinds]
    return Topics(shares, by_kind / by_kind.sum(), protocol, forms, form_shares)


def _forms(neighbourhoods: Neighbourhoods) -> Array:
    """Number the uses alike that are of one kind, and pass the same positions and keywords."""
    entries = neighbourhoods.entries
    passed = np.flatnonzero(
        (entries["depth"] == 1) & np.isin(entries["role"], (roles.ARGUMENT, roles.KEYWORD))
    )
    is_keyword = entries["slot"][passed] == slots.KEYWORD
    marks = np.where(is_keyword, entries["label"][passed], 2.0 ** entries["slot"][passed])
    sums = np.bincount(neighbourhoods.rows[passed], marks, len(neighbourhoods.sample))
    return np.unique(sums + neighbourhoods.sample.kinds, return_inverse=True)[1]


@kernel
def _tally(
    topics: Array, starts: Array, ends: Array, order: Array, votes: Array, groups: Array
) -> tuple[Array, Array]:
    """The votes of each topic, and in how many groups of each sort it is. `order` keeps groups together."""
    count = topics.max() + 1 if len(topics) else 0
    total, counts, last = (
        np.zeros(count, np.int64),
        np.zeros((len(groups), count), np.int64),
        np.full(count, -1),
    )
    for row in order:
        for topic in topics[starts[row] : ends[row]]:
            if last[topic] != row:
                total[topic] += votes[row]
                for sort in range(len(groups)):
                    counts[sort, topic] += last[topic] < 0 or groups[sort, last[topic]] != groups[sort, row]
                last[topic] = row
    return total, counts

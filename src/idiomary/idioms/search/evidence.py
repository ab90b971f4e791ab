"""What the next use of an API will probably look like, judging by the uses at hand.

Descriptions are compared with uses topic by topic. A topic is a feature, except that a call is one topic by
whatever path it is reached. A topic is trusted to recur as far as other files and repositories bear it out,
and an entry's *credit* is its worth times that trust.

The uses that a description is held against are: the sample, counting credit; uses borrowed from elsewhere,
likewise; and the first of the sample again, counting full worth, since now and then a one-off does recur.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from idiomary.compiled import subroutine
from idiomary.idioms.patterns.pattern import ANY_LABEL
from idiomary.idioms.search.neighbourhoods import Neighbourhoods, occurrence_lists
from idiomary.idioms.search.salience import NEAR
from idiomary.sast import slots
from idiomary.sast.graph import Array
from idiomary.store.arrays import concatenate

ANCHOR_WORTH = 0.5  # the call itself, which every description has in common with every use
RECALL_WEIGHT = 0.8
# Trust is (witnesses + DOUBT x prior) / (witnesses + DOUBT). Another repository is one witness.
DOUBT = 2.0
FILE_WITNESS = 0.1
BORROWED_WITNESS = 0.5
FAR_WITNESSES = 0.5
ARGUMENT_PRIOR, KEYWORD_PRIOR, OTHER_PRIOR, PRIOR_FADING = 1.0, 0.9, 0.2, 0.9
BORROWED_VOTES = 10.0  # all borrowed uses together count as this many uses of the sample
VERBATIM_USES, VERBATIM_VOTE = 48, 0.3

_API_SALT = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class Evidence:
    mentions: Array  # topics x uses, sampled and borrowed
    content: Array  # for each use held against: the information that a description should have
    votes: Array

    def nothing(self) -> Array:
        """How well each use is explained before any example is shown."""
        return np.zeros(len(self.votes), np.float32)

    def closeness(self, overlap: Array, information: Array) -> Array:
        """The F-measure of each of some descriptions at each use, weighted by the use's vote."""
        return np.asarray((overlap + ANCHOR_WORTH) / (information[:, None] + self.content) * self.votes)


def weigh(own: Neighbourhoods, borrowed: Sequence[Neighbourhoods] = ()) -> Evidence:
    """Fill in each entry's topic and credit. `borrowed` holds uses that speak for each API in turn."""
    count, extra = len(own.sample), max((len(each.sample) for each in borrowed), default=0)
    found, uses, files, repositories = _pooled(own, borrowed, extra)
    subjects = found["subject"] + _API_SALT * found["origin"].astype(np.uint64)
    topics, mentions = occurrence_lists(subjects, uses, count + extra)
    is_own = uses < count
    own_files, own_repositories = (
        np.maximum(_distinct(topics[is_own], groups[is_own], len(mentions)), 1)
        for groups in (files, repositories)
    )
    lenders = _distinct(topics, repositories, len(mentions)) - own_repositories
    witnesses = (own_repositories - 1 + FILE_WITNESS * (own_files - 1) + BORROWED_WITNESS * lenders)[topics]
    # What lies far from the call is taken for coincidence until other code bears it out.
    is_borne_out = witnesses > min(FAR_WITNESSES, witnesses.max(initial=0) / 4)
    worth = found["worth"] * ((found["distance"] <= NEAR) | is_borne_out)
    credit = worth * (witnesses + DOUBT * _priors(found)) / (witnesses + DOUBT)
    for name, values in (("topic", topics), ("worth", worth), ("credit", credit)):
        own.entries[name][own.filled] = values[is_own]
    by_topic, by_path = (np.bincount(each)[each] for each in (topics[is_own], found["feature"][is_own]))
    own.entries["oddity"][own.filled] = worth[is_own] * np.clip((by_topic - 2 * by_path) / count, 0, 1)

    verbatim, shares = min(count, VERBATIM_USES), own.sample.votes / own.sample.votes.sum() * count
    content = np.append(np.bincount(uses, credit, count + extra), own.entries["worth"][:verbatim].sum(axis=1))
    votes = np.concatenate(
        [shares, np.full(extra, BORROWED_VOTES) / max(extra, 1), VERBATIM_VOTE * shares[:verbatim]]
    )
    return Evidence(
        mentions,
        (RECALL_WEIGHT * content + (1 + RECALL_WEIGHT) * ANCHOR_WORTH).astype(np.float32),
        (votes / votes.sum() * (1 + RECALL_WEIGHT)).astype(np.float32),
    )


def _pooled(own: Neighbourhoods, borrowed: Sequence[Neighbourhoods], extra: int) -> Iterator[Array]:
    """All entries, and the use, file and repository of each. Each API's n-th borrowed use joins the n-th."""
    rows, columns = own.filled
    pieces = [(own.at(rows, columns), rows, own.sample.files[rows], own.sample.repositories[rows])]
    for api, each in enumerate(borrowed):
        picks = np.arange(extra) % len(each.sample)
        uses, columns = np.nonzero(each.entries["worth"][picks])
        rows = picks[uses]
        found = each.at(rows, columns)
        found["origin"] = api
        pieces.append(
            (found, uses + len(own.sample), each.sample.files[rows], each.sample.repositories[rows])
        )
    return map(concatenate, zip(*pieces, strict=True))


def _priors(entries: Array) -> Array:
    """How likely a topic is to recur before any witness is heard."""
    is_keyword = (entries["slot"] == slots.KEYWORD) & (entries["distance"] == 0)
    is_argument = (entries["label"] == ANY_LABEL) & (entries["api"] < 0)
    others = OTHER_PRIOR * PRIOR_FADING ** entries["distance"]
    return np.where(is_argument, ARGUMENT_PRIOR, np.where(is_keyword, KEYWORD_PRIOR, others))


def _distinct(topics: Array, groups: Array, size: int) -> Array:
    """For each topic, the number of groups that it occurs in."""
    pairs = np.sort(topics << 32 | groups)
    return np.bincount(pairs[np.diff(pairs, prepend=-1) > 0] >> 32, minlength=size)


@subroutine
def add_overlap(overlap: Array, mentions: Array, entry: Array) -> None:
    """Credit a description that includes `entry` at each use that has its topic."""
    having = mentions[entry["topic"]]
    credit, worth, uses = entry["credit"], entry["worth"], len(having)
    for use in range(uses):
        overlap[use] += credit * np.float32(having[use])
    for use in range(len(overlap) - uses):
        overlap[uses + use] += worth * np.float32(having[use])

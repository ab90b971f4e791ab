"""Callers' words: the remarks that are most like a question vote for the calls that they describe.

This is how APIs that have no docstring in the index are found, and it needs no training.
"""

import numpy as np

from idiomary.ask.components import library_keys, word_keys
from idiomary.ask.lookup import Lookup
from idiomary.ask.question import Question
from idiomary.ask.scores import KeyedSums, best
from idiomary.sast.graph import Array

_VOTERS = 300  # each is read from the index, so this bounds a question's time
_REMARK_PADDING = 4  # words added to a remark's length, so that the shortest do not always win
_VOTE_SCALE = 10  # the shipped weights were fitted to votes of this size


def damped(votes: Array) -> Array:
    """Votes on a logarithmic scale, on which the first few count most."""
    return np.asarray(np.log1p(_VOTE_SCALE * votes))


class Votes:
    def __init__(self, question: Question, remarks: Lookup) -> None:
        found, words = remarks.find(question.terms)
        coverage = np.bincount(found, question.importance[words], len(remarks))
        touched = np.flatnonzero(coverage)
        likeness = coverage[touched] ** 2 / np.sqrt(_REMARK_PADDING + remarks.lengths[0, touched])
        nearest = best(likeness, remarks.tiebreaks[touched], _VOTERS)
        # Copies of a remark have the same tiebreak, and vote only once.
        nearest = nearest[np.unique(remarks.tiebreaks[touched[nearest]], return_index=True)[1]]
        ballots = [remarks.content(remark) for remark in touched[nearest].tolist()]
        sizes = np.fromiter(map(len, ballots), int)
        keys = np.array([key for ballot in ballots for key in ballot], np.uint64)
        weights = np.repeat(_VOTE_SCALE * likeness[nearest] / sizes, sizes)
        self.for_api = KeyedSums(keys, weights)
        self.for_word = KeyedSums(word_keys(keys), weights)
        self.for_library = KeyedSums(library_keys(keys), weights)
        self._keys, self._coverage = keys, np.repeat(coverage[touched[nearest]], sizes)

    def coverage(self, keys: Array) -> Array:
        """For each key, the greatest share of the question that is found in one remark about it."""
        return np.asarray(((keys[:, None] == self._keys) * self._coverage).max(1, initial=0))

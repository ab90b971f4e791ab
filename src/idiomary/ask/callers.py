"""Callers' words: the remarks that are most like a question vote for the calls that they describe.

This is how APIs that have no docstring in the index are found, and it needs no training.
"""

import numpy as np

from idiomary.ask.components import library_of, word_of
from idiomary.ask.lookup import Lookup
from idiomary.ask.question import Question
from idiomary.ask.scores import Tally, best
from idiomary.sast.graph import Array

_VOTERS = 300


class Votes:
    def __init__(self, question: Question, remarks: Lookup) -> None:
        found, words = remarks.find(question.terms)
        coverage = np.bincount(found, question.importance[words], len(remarks))
        touched = np.flatnonzero(coverage)
        likeness = coverage[touched] ** 2 / np.sqrt(4 + remarks.lengths[0, touched])
        nearest = best(likeness, remarks.lots[touched], _VOTERS)
        nearest = nearest[np.unique(remarks.lots[touched[nearest]], return_index=True)[1]]  # copies vote once
        ballots = [remarks.content(remark) for remark in touched[nearest].tolist()]
        sizes = np.fromiter(map(len, ballots), int)
        keys = np.array([key for ballot in ballots for key in ballot], np.uint64)
        weights = np.repeat(10 * likeness[nearest] / sizes, sizes)
        self.for_api = Tally(keys, weights)
        self.for_word = Tally(word_of(keys), weights)
        self.for_library = Tally(library_of(keys), weights)
        self._keys, self._coverage = keys, np.repeat(coverage[touched[nearest]], sizes)

    def coverage(self, keys: Array) -> Array:
        """The greatest share of the question that one remark about each of these has."""
        return np.asarray(((keys[:, None] == self._keys) * self._coverage).max(1, initial=0))

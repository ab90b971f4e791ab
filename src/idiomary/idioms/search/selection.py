"""Choose the stories to show, best first.

The first is the commonest complete use: the story of the commonest kind of use whose topics are worth the
most, less its cost. Each later one must have a topic that no earlier one has, and such topics count for more
than those that it repeats.
"""

import numpy as np

from idiomary.idioms.examples.marking import markable
from idiomary.idioms.examples.slicing import Stories
from idiomary.idioms.search import roles
from idiomary.idioms.search.neighbourhoods import Neighbourhoods
from idiomary.idioms.search.topics import Topics
from idiomary.sast.graph import Array

# In the units of `examples.costs`.
_POOR_FILE_COST = 4.0  # at a quality of 0; a test has 0.4
_INNER_NAME_COST = 1.5  # for reaching the API by another name than the query's
_SAME_FILE_COST, _SAME_REPOSITORY_COST = 0.8, 0.25  # as an earlier example
_NEW_KIND_VALUE = 2.0
_MINOR_KIND = 0.25  # of the commonest kind's votes; a rarer kind of use is shown only if nothing else can be
_LEAST_NEWS = 0.3  # the value of a topic that is worth another example
_LEAST_SCORE = 0.0  # a later example must be worth its cost
# What a later example's topics count for. What is new is worth seeing even if it is not common.
_NEW_WEIGHT, _REPEATED_WEIGHT, _NEW_EXPONENT = 1.0, 0.8, 0.6


class Selection:
    def __init__(self, neighbourhoods: Neighbourhoods, topics: Topics, stories: Stories) -> None:
        self._sample, entries = neighbourhoods.sample, neighbourhoods.entries
        told = np.flatnonzero(entries["shown"] & (entries["value"] > 0))
        is_markable, rows = markable(neighbourhoods)[told], neighbourhoods.rows[told]
        # Each story counts a topic once.
        order = np.lexsort((~is_markable, entries["topic"][told], rows))
        first = order[np.diff(rows[order] << 32 | entries["topic"][told[order]], prepend=-1) > 0]
        self._rows, self._is_markable = rows[first], is_markable[first]
        self._entries = told[first] - neighbourhoods.starts[self._rows]
        self._topics, self._values = entries["topic"][told[first]], entries["value"][told[first]]
        importance = entries["importance"][told[first]]
        self._news = _NEW_WEIGHT * importance * (self._values / importance) ** _NEW_EXPONENT
        self._is_lesson = self._is_markable & np.isin(entries["role"][told[first]], roles.LESSONS)
        self._is_told = np.zeros(len(topics.shares), bool)
        self._kind_weights = np.sqrt(topics.kind_shares / topics.kind_shares.max())[self._sample.kinds]
        self._is_kind_told = np.zeros(len(topics.kind_shares), bool)
        self._merits = stories.merits - _POOR_FILE_COST * (1 - self._sample.quality)
        self._merits -= np.where(self._sample.as_named, 0, _INNER_NAME_COST)
        self._scores = self._scored()

    def best(self) -> int | None:
        """A row of the sample, or None if no story adds anything."""
        row = int(self._scores.argmax())
        return row if self._scores[row] > -np.inf else None

    def score(self, row: int) -> float:
        return float(self._scores[row])

    def candidates(self, row: int) -> list[int]:
        """The entries of a story that could be marked: what is new first, and the most valuable first."""
        (own,) = ((self._rows == row) & self._is_markable).nonzero()
        own = own[np.lexsort((-self._values[own], self._is_told[self._topics[own]]))]
        return list(self._entries[own].tolist())

    def ranked(self, rows: list[int]) -> list[int]:
        """Some rows, by their stories' own merit."""
        return [rows[index] for index in np.argsort(-self._merits[rows], kind="stable").tolist()]

    def charge(self, row: int, cost: float) -> None:
        """Add a cost that only a story's text reveals. An infinite one rules the story out."""
        self._merits[row] -= cost
        self._scores[row] -= cost

    def take(self, row: int) -> None:
        sample = self._sample
        self._is_told[self._topics[self._rows == row]] = True
        self._is_kind_told[sample.kinds[row]] = True
        self._merits[sample.files == sample.files[row]] -= _SAME_FILE_COST
        self._merits[sample.repositories == sample.repositories[row]] -= _SAME_REPOSITORY_COST
        self._merits[row] = -np.inf
        self._scores = self._scored()

    def _scored(self) -> Array:
        count, kind_weights = len(self._sample), self._kind_weights
        if not self._is_kind_told.any():
            scores = np.bincount(self._rows, self._values, count) + self._merits
            return np.where(kind_weights < 1, scores - 100, scores)  # other kinds only if need be
        is_new = ~self._is_told[self._topics]
        values = np.bincount(self._rows, np.where(is_new, self._news, _REPEATED_WEIGHT * self._values), count)
        is_news = is_new & self._is_lesson & (self._news >= _LEAST_NEWS)
        is_new_kind = ~self._is_kind_told[self._sample.kinds]
        scores = (values + _NEW_KIND_VALUE * is_new_kind) * kind_weights + self._merits
        teaches = is_new_kind | (np.bincount(self._rows, is_news, count) > 0)
        return np.where(
            teaches & (kind_weights**2 >= _MINOR_KIND) & (scores >= _LEAST_SCORE), scores, -np.inf
        )

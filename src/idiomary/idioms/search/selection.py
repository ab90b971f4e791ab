"""Choose the stories to show, best first.

The first is the commonest complete use: the story of the commonest kind of use whose topics are worth the
most, less its cost. Each later one must have a topic that no earlier one has, and such topics count for more
than those that it repeats.
"""

import numpy as np

from idiomary.idioms.examples.marking import supports_of
from idiomary.idioms.examples.slicing import Stories
from idiomary.idioms.search import roles
from idiomary.idioms.search.neighbourhoods import Neighbourhoods
from idiomary.idioms.search.topics import Topics
from idiomary.sast import kinds
from idiomary.sast.graph import Array, UseKind

# In the units of `examples.costs`.
_POOR_FILE_COST = 2.5  # at a quality of 0; a test has 0.4
_INNER_NAME_COST = 3.5  # for reaching the API by another name than the query's
_SAME_FILE_COST, _SAME_REPOSITORY_COST = 0.8, 0.25  # as an earlier example
_NEW_KIND_VALUE = 2.0
_FORM_VALUE = 3.0  # of passing the arguments that every use passes; a rarer form is worth less
_MINOR_KIND = 0.25  # of the commonest kind's votes; a rarer kind of use gets no example of its own
_USUAL_ARGUMENT = 0.2  # the share below which an argument makes the first example less typical
_USUALNESS_VALUE = 3.0  # of a first example all of whose topics every use has
_LEAST_NEWS = 0.3  # the value of a topic that makes a real lesson
_NO_LESSON_COST = 1.0
_LEAST_SCORE, _LEAST_DROP = -2.0, 3.5  # a later example must be about worth its cost, or be near the first
# In a later example, what is new is worth seeing even if it is not common. What is repeated keeps the story
# whole, unless it is an argument, and an example that is mostly repetition costs more.
_NEW_EXPONENT, _REPEATED_WEIGHT, _LIKENESS_COST = 0.6, 0.75, 2.0
# In languages with braces, stories are longer, so their scores differ more, and tests are noisier.
_LENIENCY_WITH_BRACES, _POOR_FILE_COST_WITH_BRACES = 3.0, 4.0
_MENTION_WEIGHT, _MENTION_COST = 0.3, 1.0  # there, for a reference or an override; the first is of its votes
_USUALNESS_WITH_BRACES = 1.5  # there, the weight of being usual, for objects too
_MAJOR_KIND = 0.7  # and the part of the commonest kind's votes with which another may come first
_MARKED_FIRST = 3.0  # how much an argument's value counts when the pattern is chosen


class Selection:
    def __init__(
        self, neighbourhoods: Neighbourhoods, topics: Topics, stories: Stories, *, has_braces: bool
    ) -> None:
        self._sample = sample = neighbourhoods.sample
        entries = neighbourhoods.entries
        shown = np.flatnonzero(entries["shown"] & (entries["value"] > 0))
        items, rows = entries.take(shown), neighbourhoods.rows[shown]
        supports = supports_of(neighbourhoods, items)
        order = np.lexsort((supports == 0, items["topic"], rows))
        once = order[np.diff(rows[order] << 32 | items["topic"][order], prepend=-1) > 0]
        # From here on, arrays have an item for each topic of each story.
        items, self._rows, self._supports = items.take(once), rows[once], supports[once]
        self._entries = shown[once] - neighbourhoods.starts[self._rows]
        self._topics, self._values = items["topic"], items["value"]
        is_passed = np.isin(items["role"], (roles.KEYWORD, roles.ARGUMENT, roles.OPTION))
        self._is_argument = is_passed & (items["kind"] != kinds.CALL)
        self._news = items["importance"] * (self._values / items["importance"]) ** _NEW_EXPONENT
        self._is_lesson = (
            (self._supports > 0) & np.isin(items["role"], roles.LESSONS) & (self._news >= _LEAST_NEWS)
        )
        self._is_told = np.zeros(len(topics.shares), bool)
        self._forms, self._form_values = topics.forms, _FORM_VALUE * np.sqrt(topics.form_shares)
        self._least, self._leniency = _LEAST_SCORE, _LENIENCY_WITH_BRACES if has_braces else 0.0
        self._kind_shares = _kind_shares(topics, has_braces=has_braces)[sample.kinds]
        major = _MAJOR_KIND if has_braces else 1.0
        self._minor = _MINOR_KIND * major
        # Catching an exception tells as much as raising it, though it is done less often.
        catching = neighbourhoods.rows[entries["role"] == roles.TRIED]
        self._kind_shares[catching] = np.maximum(self._kind_shares[catching], 2 * _MINOR_KIND)
        self._is_mention = sample.kinds == UseKind.REFERENCE
        self._is_mention[catching] = False
        self._is_kind_told = np.zeros(len(topics.kind_shares), bool)
        poor_file_cost = _POOR_FILE_COST_WITH_BRACES if has_braces else _POOR_FILE_COST
        self._merits = stories.merits - poor_file_cost * (sample.quality.max() - sample.quality)
        if has_braces:
            self._merits[self._is_mention | (sample.kinds == UseKind.OVERRIDE)] -= _MENTION_COST
        if sample.as_named.any():
            self._merits[~sample.as_named] -= _INNER_NAME_COST
        shares = topics.shares[self._topics]
        typical = items["importance"] * (shares - _USUAL_ARGUMENT)
        self._scores = self._total(np.where(self._is_argument, typical, self._values)) + self._merits
        # An object's steps vary from use to use, but a plain value's story should be usual throughout.
        usualness = self._total(items["importance"] * shares)
        usualness /= self._total(items["importance"]) + 1
        self._scores += (_USUALNESS_WITH_BRACES if has_braces else 1 - topics.protocol) * (
            _USUALNESS_VALUE * usualness + _FORM_VALUE * topics.form_shares
        )
        self._scores[self._kind_shares < major] -= 100  # another kind of use comes first only if need be

    def best(self) -> int | None:
        """A row of the sample, or None if no story adds anything."""
        row = int(self._scores.argmax())
        return row if self._scores[row] > -np.inf else None

    def score(self, row: int) -> float:
        return float(self._scores[row])

    def candidates(self, row: int) -> list[int]:
        """The entries of a story that could be marked: first what is new, shared and valuable."""
        (own,) = ((self._rows == row) & (self._supports > 0)).nonzero()
        values = self._values[own] * np.where(self._is_argument[own], _MARKED_FIRST, 1)
        own = own[np.lexsort((-values, self._supports[own] == 1, self._is_told[self._topics[own]]))]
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
        if not self._is_kind_told.any():
            self._least = min(_LEAST_SCORE, self.score(row) - _LEAST_DROP) - self._leniency
        self._is_told[self._topics[self._rows == row]] = True
        self._is_kind_told[sample.kinds[row]] = True
        self._form_values = np.where(self._forms == self._forms[row], 0, self._form_values)
        self._merits[sample.files == sample.files[row]] -= _SAME_FILE_COST
        self._merits[sample.repositories == sample.repositories[row]] -= _SAME_REPOSITORY_COST
        self._merits[row] = -np.inf
        is_new, is_new_kind = (
            ~self._is_told[self._topics],
            ~self._is_kind_told[sample.kinds] & ~self._is_mention,
        )
        form = np.where(is_new_kind, _NEW_KIND_VALUE, self._form_values)
        news = self._total(np.where(is_new, self._news, 0)) + form
        repeated = self._total(np.where(is_new | self._is_argument, 0, self._values))
        likeness = 1 - news / (self._total(self._news) + form + 1e-9)
        scores = (news + _REPEATED_WEIGHT * repeated) * np.sqrt(self._kind_shares) + self._merits
        scores -= np.where((form > 0) | (self._total(is_new & self._is_lesson) > 0), 0, _NO_LESSON_COST)
        teaches = (form > 0) | (self._total(is_new & (self._supports > 0)) > 0)
        is_worthwhile = teaches & (self._kind_shares >= self._minor) & (scores >= self._least)
        self._scores = np.where(is_worthwhile, scores - _LIKENESS_COST * likeness, -np.inf)

    def _total(self, items: Array) -> Array:
        """For each story."""
        return np.bincount(self._rows, items, len(self._sample)).astype(float)


def _kind_shares(topics: Topics, *, has_braces: bool) -> Array:
    """Of the commonest kind's votes. Where types are declared, many uses only name an API or restate it."""
    shares = topics.kind_shares.copy()
    shares[[UseKind.REFERENCE, UseKind.OVERRIDE]] *= _MENTION_WEIGHT if has_braces else 1
    return np.asarray(shares / shares.max())

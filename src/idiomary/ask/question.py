"""A question as the models see it."""

import re
from dataclasses import dataclass

import numpy as np

from idiomary.ask.components import Field
from idiomary.ask.inventory import Inventory
from idiomary.ask.scores import Tally
from idiomary.ask.translation import Table
from idiomary.ask.words import terms, weak_terms, words
from idiomary.sast.graph import Array

MAX_WORDS = 24

# What stands in quotes is the asker's own data or variable, unless it is a dotted name or a call.
_QUOTED = re.compile(r"""(?<!\w)(?:'[^']*'|"[^"]*"|`(?![^\W\d]\w*(?:\.[^\W\d]|\())[^`]*`)(?!\w)""")
_LONGER_WORD = re.compile(r"\w{2,}")
_UNSEEN_FREQUENCY = 2e-5
_CLIPPED_PROBABILITY = 0.02


@dataclass(frozen=True)
class Word:
    text: str
    term: int
    holders: Array  # the components that have it, once for each field
    fields: Array
    sources: Array  # what it translates, sorted
    probabilities: Array
    frequency: float  # in descriptions at large


@dataclass(frozen=True)
class Question:
    text: str
    words: list[Word]  # each once, in order
    terms: Array
    frequencies: Array
    importance: Array  # each word's share of the question's information
    is_cut: bool

    @property
    def telling(self) -> Array:
        """Which words say something on their own."""
        return np.array([word.term not in weak_terms() for word in self.words], bool)


def read(text: str, inventory: Inventory, table: Table) -> Question:
    plain = _QUOTED.sub(" ", text)
    plain = plain if set(terms(plain)) - weak_terms() else text
    aliases = inventory.language.conventions.usual_aliases
    plain = _LONGER_WORD.sub(lambda match: aliases.get(match[0], match[0]), plain)
    spellings = dict(zip(terms(plain), words(plain), strict=True))
    found = [
        _word(spelling, term, inventory, table) for term, spelling in list(spellings.items())[:MAX_WORDS]
    ]
    frequencies = np.array([word.frequency for word in found])
    information = np.log1p(0.02 / frequencies)
    numbers = np.array([word.term for word in found], np.uint64)
    return Question(
        text, found, numbers, frequencies, information / information.sum(), len(spellings) > MAX_WORDS
    )


def _word(text: str, term: int, inventory: Inventory, table: Table) -> Word:
    holders, fields = inventory.components.find(np.array([term | field for field in Field], np.uint64))
    local = len(holders) / (inventory.size + 10_000)  # a small scope says little about what is common
    frequency = (table.frequency(np.array([term], np.uint64))[0] + local) / 2 + _UNSEEN_FREQUENCY
    sources, probabilities = table.row(term)
    # Names clip words: `dir`, `attr`, `col`.
    clipped = {each for length in range(3, min(len(text) - 1, 8)) for each in terms(text[:length])} - {term}
    row = Tally(
        np.append(sources, np.fromiter(clipped, np.uint64)),
        np.append(probabilities, np.full(len(clipped), _CLIPPED_PROBABILITY)),
    )
    return Word(text, term, holders, fields, row.keys, row.sums[:-1], frequency)

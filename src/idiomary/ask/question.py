"""A question as the models see it."""

from dataclasses import dataclass

import numpy as np

from idiomary.ask.components import Field
from idiomary.ask.inventory import Inventory
from idiomary.ask.precedents import Advice
from idiomary.ask.projects import Projects
from idiomary.ask.scores import KeyedSums
from idiomary.ask.translation import TranslationTable
from idiomary.ask.words import terms, weak_terms, without_data, words
from idiomary.sast.graph import Array

MAX_WORDS = 24

# The shipped reranker was fitted with these, so retrain after a change.
_UNSEEN_FREQUENCY = 2e-5  # added to every word's, so that a word which was never seen has one
_COMMON_FREQUENCY = 0.02  # a word that is much more frequent than this carries almost no information
_SCOPE_PADDING = 10_000  # words added to the scope's, because a small one says little about what is common
# Names often abbreviate a word to its first few letters, as in `dir`, `attr` and `col`.
_MIN_ABBREVIATION, _MAX_ABBREVIATION = 3, 7
_ABBREVIATION_PROBABILITY = 0.02


@dataclass(frozen=True)
class QuestionWord:
    text: str
    term: int
    holders: Array  # the components that have it, once for each field
    fields: Array
    sources: Array  # the terms and keys that it can be a translation of, sorted
    probabilities: Array
    frequency: float  # in descriptions at large
    typicality: float  # the log of how much more often the scope says it than other code does


@dataclass(frozen=True)
class Question:
    text: str
    words: list[QuestionWord]  # each once, in order
    terms: Array
    frequencies: Array
    importance: Array  # each word's share of the question's information
    advice: Advice  # of the precedents
    advice_on_libraries: Advice
    is_cut: bool  # whether it had more than `MAX_WORDS` words
    projects: Projects | None = None  # to which it limits itself; they are not among its words

    @property
    def informative(self) -> Array:
        """Which words say something on their own."""
        return np.array([word.term not in weak_terms() for word in self.words], bool)


def read(text: str, inventory: Inventory, table: TranslationTable) -> Question:
    stop_words = inventory.conventions.stop_words
    plain = without_data(text, inventory.conventions)
    spellings = dict(zip(terms(plain, stop_words), words(plain, stop_words), strict=True))
    found = [
        _word(spelling, term, inventory, table) for term, spelling in list(spellings.items())[:MAX_WORDS]
    ]
    frequencies = np.array([word.frequency for word in found])
    information = np.log1p(_COMMON_FREQUENCY / frequencies)
    numbers = np.array([word.term for word in found], np.uint64)
    importance, advice = information / information.sum(), inventory.precedents.advice(plain)
    return Question(text, found, numbers, frequencies, importance, *advice, len(spellings) > MAX_WORDS)


def _word(text: str, term: int, inventory: Inventory, table: TranslationTable) -> QuestionWord:
    holders, fields = inventory.components.find(np.array([term | field for field in Field], np.uint64))
    local = len(holders) / (inventory.size + _SCOPE_PADDING)
    general = table.frequency(np.array([term], np.uint64))[0]
    frequency = (general + local) / 2 + _UNSEEN_FREQUENCY
    typicality = np.log((local + _UNSEEN_FREQUENCY) / (general + _UNSEEN_FREQUENCY))
    sources, probabilities = table.row(term)
    lengths = range(_MIN_ABBREVIATION, min(len(text) - 1, _MAX_ABBREVIATION + 1))
    abbreviations = {
        each for length in lengths for each in terms(text[:length], inventory.conventions.stop_words)
    } - {term}
    row = KeyedSums(
        np.append(sources, np.fromiter(abbreviations, np.uint64)),
        np.append(probabilities, np.full(len(abbreviations), _ABBREVIATION_PROBABILITY)),
    )
    return QuestionWord(text, term, holders, fields, row.keys, row.sums[:-1], frequency, typicality)

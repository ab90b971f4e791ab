"""Precedents: common questions about a language's well-known libraries, with the APIs that answer them.

People ask in other words than those that document an API: nothing in the docstring of `itertools.product`
says "combinations", and nothing in that of `re.sub` says "remove". Precedents supply those words. They only
raise APIs that the index defines or uses. The shipped ones are model-written and model-labelled.
"""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import chain, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from idiomary.ask import words
from idiomary.ask.components import key_of, library_keys
from idiomary.ask.scores import KeyedSums
from idiomary.ask.words import without_data
from idiomary.languages import Language
from idiomary.sast.conventions import Conventions
from idiomary.sast.graph import Array
from idiomary.store.arrays import distinct, positions

TUNING = Path(__file__).with_name("tuning")

# The shipped weights were fitted with these, so tune again after a change.
_SHARPNESS = 3  # the power of its similarity with which a precedent votes
_PADDING = 10  # words added to those said of an API, so that one precedent does not claim all of its own
_UNSEEN_FREQUENCY = 1e-3
_MAX_TERMS = 32
_SYNONYMS = """
    to into, convert turn transform cast, remove delete drop erase discard,
    create make build construct generate,
    check test determine whether, get obtain retrieve fetch, print display show, merge combine concatenate,
    iterate loop traverse, run execute invoke, save store, several multiple, each every, same equal identical,
    max maximum largest biggest highest greatest, min minimum smallest lowest, average mean, count occurrence,
    integer int, string str, character char, dictionary dict, directory folder dir, element item entry,
    unique distinct, position index indices, hex hexadecimal, image picture, whitespace space
"""


class Precedent(NamedTuple):
    question: str
    answers: Sequence[str]  # full names; only the namespace and the last word count


class Advice(NamedTuple):
    """What the precedents say of each API, or of each namespace, for one question."""

    keys: Array  # sorted
    nearest: Array  # the cosine between the question and its most similar precedent
    votes: Array
    explains: Array  # the question's log likelihood ratio, by the words of all its precedents together
    counts: Array  # of its precedents

    def of(self, keys: Array) -> "Advice":
        found = positions(self.keys, keys)
        return Advice(keys, *(np.append(column, 0)[found] for column in self[1:]))


class Precedents:
    def __init__(self, precedents: Sequence[Precedent], conventions: Conventions) -> None:
        self._stop_words, self._size = conventions.stop_words, len(precedents)
        said = [_gist(without_data(each.question, conventions), self._stop_words) for each in precedents]
        self._lengths = np.fromiter(map(len, said), int)
        self._terms = np.fromiter(chain.from_iterable(said), np.uint64)
        self._holders = np.repeat(np.arange(self._size), self._lengths)
        self._spread = KeyedSums(self._terms, np.ones(len(self._terms)))
        self._norms = np.sqrt(np.bincount(self._holders, self._rarity(self._terms) ** 2, self._size))
        answers = [
            (number, key_of(name, conventions))
            for number, each in enumerate(precedents)
            for name in each.answers
        ]
        self._answered, self.keys = np.array(answers, np.uint64).reshape(-1, 2).T

    def advice(self, question: str) -> tuple[Advice, Advice]:
        """On APIs, and on namespaces. The question is without the asker's data."""
        terms = np.array(_gist(question, self._stop_words)[:_MAX_TERMS], np.uint64)
        has = np.zeros((len(terms), self._size))
        words, found = np.nonzero(terms[:, None] == self._terms)
        has[words, self._holders[found]] = 1
        weights = self._rarity(terms) ** 2
        similarity = (weights[:, None] * has).sum(0) / np.maximum(self._norms * np.sqrt(weights.sum()), 1e-9)
        frequencies = self._spread[terms] / max(len(self._terms), 1) + _UNSEEN_FREQUENCY

        def by(group: Callable[[Array], Array]) -> Advice:
            keys, numbers = np.unique(group(self.keys), return_inverse=True)
            answered, numbers = np.divmod(
                distinct(self._answered.astype(int) * len(keys) + numbers), len(keys) or 1
            )

            def summed(amounts: Array) -> Array:
                return np.bincount(numbers, amounts[answered], len(keys))

            nearest = np.zeros(len(keys))
            np.maximum.at(nearest, numbers, similarity[answered])
            said = np.reshape(list(map(summed, has)), (len(terms), len(keys)))
            ratios = said / (summed(self._lengths) + _PADDING) / frequencies[:, None]
            explains = np.log1p(ratios).sum(0) / np.sqrt(max(len(terms), 1))
            return Advice(keys, nearest, summed(similarity**_SHARPNESS), explains, np.bincount(numbers))

        return by(np.asarray), by(library_keys)

    def _rarity(self, terms: Array) -> Array:
        return np.asarray(np.log1p(self._size / (1 + self._spread[terms])))


def _gist(question: str, stop_words: frozenset[str]) -> list[int]:
    """Its distinct terms, each synonym as the first of its kind.

    The word after "to" counts once more, marked, or "int to string" would equal "string to int".
    """
    synonyms = _synonyms()
    found = [synonyms.get(each, each) for each in words.terms(question, stop_words)]
    (to,) = words.terms("to")
    targets = [target | 1 for word, target in pairwise(found[1:]) if word == to]
    return list(dict.fromkeys(each for each in found + targets if each != to))


@cache
def _synonyms() -> dict[int, int]:
    groups = map(words.terms, _SYNONYMS.split(","))
    return {each: group[0] for group in groups for each in group}


def written_for(language: Language) -> list[Precedent]:
    file = TUNING / f"{language.name}.tsv"
    lines = file.read_text("utf-8").splitlines()[1:] if file.exists() else []
    rows = (line.split("\t") for line in lines)
    return [Precedent(question, answers.split()) for question, answers in rows]


@cache
def shipped_precedents(language: Language) -> Precedents:
    return Precedents(written_for(language), language.conventions)

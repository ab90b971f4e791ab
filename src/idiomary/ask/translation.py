"""IBM Model 1: t(word | source), for a word of a description and a term on a component's side.

A source is a word of a name, the key of one API, or the key of one library. Unlike the paper's, the M step
adds a constant to each source's count, because otherwise a source seen once claims every word beside it.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from idiomary.ask.scores import KeyedSums
from idiomary.sast.graph import Array
from idiomary.store.arrays import positions, rows, spans

Sentences = tuple[Collection[int], Collection[int]]  # a description's terms, and their possible sources

_NULL = 0  # the source of words that translate nothing


@dataclass(frozen=True)
class TranslationTable:
    words: Array  # sorted
    frequencies: Array  # each word's share of all descriptions' words
    starts: Array  # where each word's sources begin, and where the last one's end
    sources: Array  # sorted within a word
    probabilities: Array

    @classmethod
    def of(
        cls, words: Array, sources: Array, probabilities: Array, frequencies: KeyedSums
    ) -> "TranslationTable":
        """The entries may come in any order. Those with the same word and source are added up."""
        order = np.lexsort((sources, words))
        words, sources = words[order], sources[order]
        first = np.flatnonzero(
            np.append(True, (words[1:] != words[:-1]) | (sources[1:] != sources[:-1]))[: len(words)]
        )
        starts = np.append(np.searchsorted(words[first], frequencies.keys), len(first))
        summed = np.add.reduceat(probabilities[order], first)
        return cls(frequencies.keys, frequencies.sums[:-1], starts, sources[first], summed)

    def frequency(self, words: Array) -> Array:
        return np.asarray(np.append(self.frequencies, 0)[positions(self.words, words)])

    def row(self, word: int) -> tuple[Array, Array]:
        """The sources of one word, and the probability of the word given each."""
        found, _ = rows(self.starts, positions(self.words, np.array([word], np.uint64)))
        return self.sources[found], self.probabilities[found].astype(float)

    def plus(self, other: "TranslationTable") -> "TranslationTable":
        """The sum of two tables. Frequencies stay this one's, because a few pairs say little about them."""
        tables = self, other
        return TranslationTable.of(
            np.concatenate([np.repeat(table.words, np.diff(table.starts)) for table in tables]),
            np.concatenate([table.sources for table in tables]),
            np.concatenate([table.probabilities.astype(float) for table in tables]),
            KeyedSums(
                np.append(self.words, other.words),
                np.append(self.frequencies, np.zeros_like(other.frequencies)),
            ),
        )


def train(
    pairs: Sequence[Sentences], *, rounds: int = 5, smoothing: float = 10, min_count: float = 0.05
) -> TranslationTable:
    """Expectation maximisation. Links that are expected fewer than `min_count` times are left out."""
    words, word_numbers, word_counts = _numbered([description for description, _ in pairs])
    sources, source_numbers, source_counts = _numbered([(_NULL, *sources) for _, sources in pairs])
    # One link for each way in which each occurrence of a word could be aligned.
    first_sources = np.cumsum(source_counts) - source_counts
    aligned, occurrences = spans(np.repeat(first_sources, word_counts), np.repeat(source_counts, word_counts))
    cells, links = np.unique(
        word_numbers[occurrences] * len(sources) + source_numbers[aligned], return_inverse=True
    )
    cell_words, cell_sources = np.divmod(cells, max(len(sources), 1))
    counts: Array = np.ones(len(cells))
    probabilities = counts
    for _ in range(rounds):
        weights = probabilities[links]
        counts = np.bincount(links, weights / np.bincount(occurrences, weights)[occurrences])
        probabilities = counts / (np.bincount(cell_sources, counts) + smoothing)[cell_sources]
    kept = (counts >= min_count) & (sources[cell_sources] != _NULL)
    frequencies = KeyedSums(words, np.bincount(word_numbers) / max(len(word_numbers), 1))
    return TranslationTable.of(
        words[cell_words[kept]], sources[cell_sources[kept]], probabilities[kept], frequencies
    )


def _numbered(bags: list[Collection[int]]) -> tuple[Array, Array, Array]:
    vocabulary, numbers = np.unique(np.fromiter(chain.from_iterable(bags), np.uint64), return_inverse=True)
    return vocabulary, numbers, np.fromiter(map(len, bags), int)

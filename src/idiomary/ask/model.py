"""What is learned: a translation table and the reranker's weights. They are stored as plain arrays."""

import json
import os
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from idiomary.ask.components import Pair
from idiomary.ask.precedents import TUNING
from idiomary.ask.translation import TranslationTable, train
from idiomary.ask.words import distinct_terms
from idiomary.languages import DEFAULT, Language

SHIPPED = Path(__file__).with_name("model.npz")  # made by `scripts/train_ask.py`


@dataclass(frozen=True)
class Model:
    table: TranslationTable
    weights: dict[str, float]

    @classmethod
    def trained(cls, pairs: Iterable[Pair], stop_words: frozenset[str]) -> "Model":
        """A model without weights, whose table translates between descriptions and signatures."""
        return cls(
            train(
                [
                    (distinct_terms(text, stop_words), distinct_terms(each.signature, stop_words))
                    for text, each in pairs
                ]
            ),
            {},
        )

    def save(self, path: str | os.PathLike[str]) -> None:
        table = self.table
        vocabulary, sources = np.unique(table.sources, return_inverse=True)
        with Path(path).open("wb") as file:
            np.savez_compressed(
                file,
                words=table.words,
                frequencies=table.frequencies.astype("<f4"),
                starts=table.starts,
                vocabulary=vocabulary,
                sources=sources.astype("<u4"),
                probabilities=table.probabilities.astype("<f2"),
                features=np.array(list(self.weights)),
                weights=np.array(list(self.weights.values())),
            )

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Model":
        with np.load(path) as saved:
            sources = saved["vocabulary"][saved["sources"]]
            table = TranslationTable(
                saved["words"], saved["frequencies"], saved["starts"], sources, saved["probabilities"]
            )
            return cls(table, dict(zip(saved["features"].tolist(), saved["weights"].tolist(), strict=True)))


@cache
def untuned() -> Model:
    return Model.load(SHIPPED)


def weights_file(language: Language) -> Path:
    """Made by `scripts/tune_ask.py`."""
    return TUNING / f"{language.name}.json"


@cache
def shipped(language: Language = DEFAULT) -> Model:
    """All languages share the table, whose words are mostly those of names. Each may have its own weights."""
    file = weights_file(language if weights_file(language).exists() else DEFAULT)
    return Model(untuned().table, json.loads(file.read_text("utf-8")))

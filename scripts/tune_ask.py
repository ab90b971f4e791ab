"""Fit the reranker's weights for one language to questions, which are worded unlike comments.

The questions are the language's precedents, in `ask/tuning`. Each is asked with a part of them left out,
itself included, or the reranker would overrate them. Questions simulated from the projects' own APIs are
mixed in, or popularity would crowd those out. The figures printed are for the questions that were left out.

Give one index that holds the language's well-known libraries, and one in which they are only called.

Usage: python -m scripts.tune_ask INDEX... [--language NAME] [--output FILE]
"""

import argparse
import copy
import json
import random
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import numpy as np

import idiomary
from idiomary.ask import reranking
from idiomary.ask.assistant import Assistant
from idiomary.ask.components import Component, Trait, key_of
from idiomary.ask.features import PRIVATE_MODULE
from idiomary.ask.inventory import Inventory
from idiomary.ask.model import untuned, weights_file
from idiomary.ask.precedents import Precedent, Precedents, written_for
from idiomary.ask.words import words
from idiomary.languages import DEFAULT, LANGUAGES
from scripts.train_ask import simulate_questions

FOLDS = 5
SIMULATED_SHARE = 0.25  # of the number of precedents, for each of the two kinds and each index
UNUSED_CHANCE = 0.3  # an API's chance to be asked about is this, plus about the number of files that use it
L2_PENALTY = 3.0


def simulated(inventory: Inventory, count: int) -> list[Precedent]:
    """Questions about the projects' own APIs, in the words of their docstrings or of their names."""
    namesakes, conventions = np.bincount(inventory.groups), inventory.conventions
    chances = ((np.expm1(inventory.breadth) ** 2 + UNUSED_CHANCE) / namesakes)[inventory.groups]
    order = np.argsort(inventory.components.tiebreaks)
    keys = np.random.default_rng(0).exponential(size=len(order)) / chances[order]
    drawn = map(inventory.component, order[np.argsort(keys)].tolist())
    own = (each for each in drawn if not conventions.is_known_library(conventions.library_of(each.module)))
    if conventions.only_methods:  # such a language cannot offer an internal class under another name
        own = (each for each in own if not PRIVATE_MODULE.search(each.module))
    sample = list(islice(own, 4 * count))
    questions = simulate_questions(sample, count) + by_name(sample)[:count]
    return [Precedent(text, [component.api]) for text, component in questions]


def by_name(components: Sequence[Component]) -> list[tuple[str, Component]]:
    """A name's words, one about its setting, and one from another API's name."""
    rng = random.Random(0)
    named = [each for each in components if words(each.name) and not each.traits & Trait.PRIVATE]
    questions = []
    for each in named:
        setting = rng.choice(words(f"{each.owner or each.module} {each.summary}") or [""])
        stray = rng.choice(words(rng.choice(named).name))
        questions.append((" ".join([*words(each.name), setting, stray]), each))
    return questions


def examples(
    inventory: Inventory, known: Sequence[Precedent], asked: Sequence[Precedent]
) -> Iterator[reranking.Example]:
    """Questions whose answers are not in the index at all are skipped."""
    inventory = copy.copy(inventory)
    inventory.precedents = Precedents(known, inventory.conventions)
    assistant = Assistant(inventory, untuned())
    for text, answers in asked:
        keys = np.array([key_of(name, inventory.conventions) for name in answers], np.uint64)
        right, _ = inventory.keyed(keys)
        if len(right) and (proposal := assistant.propose(assistant.read(text))):
            yield reranking.Example(proposal.features, np.isin(proposal.numbers, right))


def held_out(inventory: Inventory, questions: Sequence[Precedent]) -> Iterator[reranking.Example]:
    """No precedent is about an indexed project, since none will be about the user's."""
    conventions = inventory.conventions
    own = {name for name in inventory.projects.indexed if not conventions.is_known_library(name)}
    for fold in range(FOLDS):
        others = [
            each
            for number, each in enumerate(questions)
            if number % FOLDS != fold and conventions.library_of(each.answers[0]) not in own
        ]
        yield from examples(inventory, others, questions[fold::FOLDS])


def figures(found: Sequence[reranking.Example], weights: dict[str, float]) -> str:
    ranked = (each.right[np.argsort(-reranking.score(each.features, weights))][:10] for each in found)
    ranks = np.array([1 / (right.argmax() + 1) if right.any() else 0 for right in ranked] or [0])
    return f"hit@10 {np.mean(ranks > 0):.2f}, MRR {ranks.mean():.2f}, {len(found)} questions"


def tuned(inventories: Sequence[Inventory], questions: Sequence[Precedent]) -> dict[str, float]:
    count, kinds = int(SIMULATED_SHARE * len(questions)), {}
    for number, inventory in enumerate(inventories, 1):
        kinds[f"index {number}, precedents"] = list(held_out(inventory, questions))
        kinds[f"index {number}, simulated"] = list(
            examples(inventory, questions, simulated(inventory, count))
        )
    weights = reranking.fit(
        [each for found in kinds.values() for each in found], untuned().weights, L2_PENALTY
    )
    for kind, found in kinds.items():
        print(f"{kind}: {figures(found, weights)}")
    return weights


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("indexes", metavar="INDEX", type=Path, nargs="+")
    parser.add_argument("--language", choices=LANGUAGES, default=DEFAULT.name)
    parser.add_argument("--output", metavar="FILE", type=Path)
    options = parser.parse_args()
    language = LANGUAGES[options.language]
    corpora = [idiomary.open(index).corpus(language=language.name) for index in options.indexes]
    weights = tuned(list(map(Inventory.of, corpora)), written_for(language))
    rounded = {name: round(weight, 3) for name, weight in sorted(weights.items())}
    (options.output or weights_file(language)).write_text(json.dumps(rounded, indent=0) + "\n")


if __name__ == "__main__":
    main()

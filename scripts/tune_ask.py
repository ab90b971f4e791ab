"""Adapt a model from `train_ask.py` to questions, which are worded unlike the comments that it learned from.

`ask_questions.tsv` has model-written, model-labelled questions in the style of Stack Overflow. From them the
table learns in which words each well-known library is asked about, and the reranker's weights are refitted.
Questions simulated from the projects' own APIs are mixed in, or popularity would crowd those out.

The shipped model's indexes are the library corpus and the small corpus, in which libraries are only called.

Usage: python -m scripts.tune_ask INDEX... [--model FILE] [--output FILE]
"""

import argparse
import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np

import idiomary
from idiomary.ask import reranking, translation
from idiomary.ask.assistant import Assistant
from idiomary.ask.components import Component, Trait, callee_key, topic_keys
from idiomary.ask.inventory import Inventory
from idiomary.ask.model import SHIPPED, Model
from idiomary.ask.words import words
from idiomary.languages.python.conventions import CONVENTIONS
from idiomary.sast.references import root
from scripts.train_ask import callee_of, simulate_questions

QUESTIONS = Path(__file__).with_name("ask_questions.tsv")
FOLDS = 8
SIMULATED_QUESTIONS = 160  # of each kind, for each index
SAMPLED_COMPONENTS = 600
UNUSED_CHANCE = 0.3  # an API's chance to be asked about is this, plus about the number of files that use it
L2_PENALTY = 3.0
SMOOTHING, MIN_COUNT = 10, 0.01

Labelled = Sequence[tuple[str, Sequence[str]]]


def with_topics(assistant: Assistant, questions: Labelled) -> Assistant:
    pairs = []
    for text, answers in questions:
        keys = [callee_key(name) for name in answers if CONVENTIONS.is_known_library(root(name))]
        topics = set(topic_keys(np.array(keys, np.uint64)).tolist())
        pairs.append((assistant.read(text).terms.tolist(), topics))
    table = assistant.model.table.plus(translation.train(pairs, smoothing=SMOOTHING, min_count=MIN_COUNT))
    return replace(assistant, model=replace(assistant.model, table=table))


def simulated(inventory: Inventory) -> Labelled:
    """Questions about the projects' own APIs, in the words of their docstrings or of their names."""
    namesakes = np.bincount(inventory.groups)
    chances = ((np.expm1(inventory.breadth) ** 2 + UNUSED_CHANCE) / namesakes)[inventory.groups]
    order = np.argsort(inventory.components.tiebreaks)
    keys = np.random.default_rng(0).exponential(size=len(order)) / chances[order]
    drawn = map(inventory.component, order[np.argsort(keys)].tolist())
    own = (each for each in drawn if not CONVENTIONS.is_known_library(root(each.module)))
    sample = list(islice(own, SAMPLED_COMPONENTS))
    questions = simulate_questions(sample, SIMULATED_QUESTIONS) + by_name(sample)[:SIMULATED_QUESTIONS]
    return [(text, [name]) for text, name in questions]


def by_name(components: Sequence[Component]) -> list[tuple[str, str]]:
    """A name's words, one about its setting, and one from another API's name."""
    rng = random.Random(0)
    named = [each for each in components if words(each.name) and not each.traits & Trait.PRIVATE]
    questions = []
    for each in named:
        setting = rng.choice(words(f"{each.owner or each.module} {each.summary}") or [""])
        stray = rng.choice(words(rng.choice(named).name))
        questions.append((" ".join([*words(each.name), setting, stray]), callee_of(each)))
    return questions


def examples(assistant: Assistant, questions: Labelled) -> Iterator[reranking.Example]:
    for text, answers in questions:
        if proposal := assistant.propose(assistant.read(text)):
            right = [callee_of(each) in answers for each in proposal.candidates.components]
            yield reranking.Example(proposal.features, np.array(right))


def tuned(model: Model, inventories: Sequence[Inventory], questions: Labelled) -> Model:
    """Each question is scored with a table that has not seen it, or the reranker would overrate the table."""
    assistant = Assistant(inventories[0], model)
    taught = with_topics(assistant, questions)
    found: list[reranking.Example] = []
    for fold in range(FOLDS):
        others = [each for number, each in enumerate(questions) if number % FOLDS != fold]
        held_out = with_topics(assistant, others)
        for inventory in inventories:
            found += examples(replace(held_out, inventory=inventory), questions[fold::FOLDS])
    for inventory in inventories:
        found += examples(replace(taught, inventory=inventory), simulated(inventory))
    return Model(taught.model.table, reranking.fit(found, model.weights, L2_PENALTY))


def load_questions() -> Labelled:
    rows = (line.split("\t") for line in QUESTIONS.read_text("utf-8").splitlines()[1:])
    return [(question, answers.split()) for question, answers in rows]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("indexes", metavar="INDEX", type=Path, nargs="+")
    parser.add_argument("--model", metavar="FILE", type=Path, default=SHIPPED)
    parser.add_argument("--output", metavar="FILE", type=Path, default=SHIPPED)
    options = parser.parse_args()
    inventories = [Inventory.of(idiomary.open(index).corpus()) for index in options.indexes]
    tuned(Model.load(options.model), inventories, load_questions()).save(options.output)


if __name__ == "__main__":
    main()

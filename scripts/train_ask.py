"""Train the model that `idiomary ask` ships with, from indexes of openly licensed code.

The translation table learns from docstrings and from callers' words. The reranker learns to find, from a
comment, what the code below it calls. Its comments come from folders that neither the table nor the index it
ranks over has seen; the table is then trained again on everything.

The shipped model's indexes are the library corpus, the large corpus, and these wheels, each unpacked into a
repository: arviz==0.23.4 astropy==8.0.3 beets==2.14.1 cherrypy==18.10.0 dask==2026.11.0 feature_engine==1.9.4
geopandas==1.2.1 ipython==9.19.1 nilearn==0.14.1 nltk==3.10.4 pvlib==0.16.1 pyjanitor==0.32.60
scikit_image==0.26.0 scikit_learn==1.9.1 scipy==1.17.1 scrapy==2.20.0 seaborn==0.13.2 sphinx==9.0.4
xarray==2026.9.0 yellowbrick==1.5 yt==4.4.4

`tune_ask.py` then adapts the model to the way in which people ask.

Usage: python scripts/train_ask.py INDEX [MORE_INDEXES_FOR_THE_TABLE...] [--output FILE]
"""

import argparse
import inspect
import pydoc
import random
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

import idiomary
from idiomary.ask import parallel, reranking, translation
from idiomary.ask import words as prose
from idiomary.ask.assistant import Assistant
from idiomary.ask.components import Component, Remark, Trait, callee, callee_key, key, library_keys
from idiomary.ask.indexing import tiebreak
from idiomary.ask.inventory import Inventory
from idiomary.ask.model import SHIPPED, Model
from idiomary.languages.python import documentation
from idiomary.languages.python.conventions import CONVENTIONS
from idiomary.sast.graph import Array
from idiomary.sast.references import last_word, root
from idiomary.store.corpus import Corpus

HELD_OUT_ONE_IN = 5
QUESTIONS_PER_API = 12  # so that the most called APIs do not decide the weights
DESCRIPTIVE_RANK = 20  # a comment describes its call if its words alone rank the call this high
SIMULATED_QUESTIONS = 600
L2_PENALTY = 20.0
SMOOTHING, MIN_COUNT = 30, 1.5
DOCSTRING_REPEATS = 3  # a docstring is the best evidence that there is, but there is only one
OPENING_CHARACTERS = 400
NOT_TO_IMPORT = {"antigravity", "this", "idlelib", "turtle", "turtledemo", "tkinter"}

words = partial(prose.words, stop_words=CONVENTIONS.stop_words)
distinct_terms = partial(prose.distinct_terms, stop_words=CONVENTIONS.stop_words)


class Texts(NamedTuple):
    path: str
    components: list[Component]
    remarks: list[Remark]


def read(corpus: Corpus) -> list[Texts]:
    return [
        Texts(
            file.path,
            [defined.component for defined in file.extraction.components() if file.has_candidates],
            list(file.extraction.remarks()),
        )
        for file in parallel.files(corpus)
    ]


def compiled_components() -> Iterator[Component]:
    """The standard library's and NumPy's docstrings, many of which are in no Python source."""
    warnings.simplefilter("ignore")
    for name in sorted(name[:-2] for name in CONVENTIONS.library_types() if name.endswith("()")):
        if (CONVENTIONS.is_standard(name) or root(name) == "numpy") and root(name) not in NOT_TO_IMPORT:
            found = pydoc.locate(name)
            if found is not None and (text := inspect.getdoc(found)):
                yield Component(root(name), "", last_word(name), "", documentation.summary(text), text)


def train_table(files: list[Texts], compiled: list[Component]) -> translation.TranslationTable:
    """Names' words are learned from all code; keys only for libraries that any project may call."""
    remarks = distinct_remarks(files)
    components = [each for file in files for each in file.components if each.summary] + compiled
    calls = Counter(name for _, callees in remarks for name in callees)
    pairs: list[translation.Sentences] = []
    for text, callees in remarks:
        said = distinct_terms(text)
        pairs.append((said, distinct_terms(" ".join(map(last_word, callees)))))
        if general := [name for name in callees if CONVENTIONS.is_known_library(root(name))]:
            pairs.append((said, list(map(callee_key, callees))))
            pairs.append((said, {library_key(name) for name in general}))
    seen = set()
    for component in components:
        name = callee_of(component)
        if (name, component.summary) in seen:
            continue
        seen.add((name, component.summary))
        said = distinct_terms(component.summary)
        pairs.append((said, distinct_terms(component.name)))
        if CONVENTIONS.is_known_library(root(name)) and not component.traits & Trait.PRIVATE:
            pairs.append((said, [library_key(name)]))
            if calls[name]:
                pairs += [(said | distinct_terms(component.name), [callee_key(name)])] * DOCSTRING_REPEATS
                pairs.append((distinct_terms(component.details[:OPENING_CHARACTERS]), [callee_key(name)]))
    table = translation.train(pairs, smoothing=SMOOTHING, min_count=MIN_COUNT)
    private = np.array(
        [callee_key(name) for name in calls if not CONVENTIONS.is_known_library(root(name))], np.uint64
    )
    return without_sources(table, private)


def without_sources(table: translation.TranslationTable, sources: Array) -> translation.TranslationTable:
    kept = ~np.isin(table.sources, sources)
    starts = np.append(0, np.cumsum(kept))[table.starts]
    return replace(table, starts=starts, sources=table.sources[kept], probabilities=table.probabilities[kept])


def callee_of(component: Component) -> str:
    return callee(root(component.module), component.name)


def library_key(name: str) -> int:
    return int(library_keys(np.array(key(root(name), ""), np.uint64)))


def is_held_out(path: str) -> bool:
    """By folder alone, so that a package's copies in other repositories are held out with it."""
    return tiebreak(path.rpartition("/")[0]) % HELD_OUT_ONE_IN == 0


def without_held_out(corpus: Corpus) -> Inventory:
    """The inventory without the held-out files' remarks. Their definitions stay, as possible answers."""
    inventory = Inventory.of(corpus)
    owners = [
        np.where(list(map(is_held_out, segment.texts.field("path").to_pylist())), -1, owner)
        for segment, owner in zip(corpus.segments, corpus.owners, strict=True)
    ]
    inventory.remarks = type(inventory.remarks)([each.glossary.remarks for each in corpus.segments], owners)
    return inventory


def draw_questions(files: list[Texts], inventory: Inventory) -> list[tuple[str, str]]:
    """Each remark with its rarest callee, since it is seldom about a call as common as `len`."""
    remarks = distinct_remarks(files)
    calls = Counter(name for _, callees in remarks for name in callees)
    texts = defaultdict(list)
    for text, callees in remarks:
        if len(callees) <= 3 and 3 <= len(distinct_terms(text)) <= 12:
            texts[min(callees, key=calls.__getitem__)].append(text)
    rng = random.Random(0)
    general: list[tuple[str, str]] = []
    own: list[tuple[str, str]] = []
    for name, group in texts.items():
        if root(name) and "._" not in name:
            is_shared = inventory.usage.repositories[np.array([callee_key(name)], np.uint64)][0] > 1
            drawn = [(text, name) for text in rng.sample(group, min(len(group), QUESTIONS_PER_API))]
            (general if is_shared and CONVENTIONS.is_known_library(root(name)) else own).extend(drawn)
    return general + rng.sample(own, min(len(own), len(general) // 2))


def simulate_questions(components: Iterable[Component], count: int) -> list[tuple[str, Component]]:
    """A few words from a docstring and a stray one, as from someone who half knows what a function does.

    Comments alone undervalue docstrings, and so an organisation's own functions, because whoever wrote
    a comment had already found the function.
    """
    rng = random.Random(0)
    documented = [each for each in components if not each.traits & Trait.PRIVATE]
    documented = [each for each in documented if len(words(each.summary)) >= 3]
    questions = []
    for component in rng.sample(documented, min(count, len(documented))):
        kept = [word for word in words(component.summary)[:8] if rng.random() < 0.6]
        extra = [
            rng.choice(words(each.details[:OPENING_CHARACTERS] or each.summary))
            for each in (component, rng.choice(documented))
        ]
        questions.append((" ".join(kept + extra), component))
    return questions


def examples(assistant: Assistant, questions: list[tuple[str, str]]) -> Iterator[reranking.Example]:
    """Most comments do not describe what is called. Those would teach the reranker to ignore the words."""
    for text, name in questions:
        if proposal := assistant.propose(assistant.read(text)):
            right = np.array([callee_of(each) == name for each in proposal.candidates.components])
            explained = proposal.features["all explains"]
            if right.any() and (explained > explained[right].max()).sum() < DESCRIPTIVE_RANK:
                yield reranking.Example(proposal.features, right)


def distinct_remarks(files: list[Texts]) -> list[tuple[str, tuple[str, ...]]]:
    return sorted({(text, tuple(callees)) for file in files for text, callees in file.remarks})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("indexes", metavar="INDEX", type=Path, nargs="+")
    parser.add_argument("--output", metavar="FILE", type=Path, default=SHIPPED)
    options = parser.parse_args()
    corpus, *more = (idiomary.open(index).corpus() for index in options.indexes)
    files, compiled = read(corpus), list(compiled_components())
    held_out = [file for file in files if is_held_out(file.path)]
    files += [file for other in more for file in read(other)]
    seen = [file for file in files if not is_held_out(file.path)]
    assistant = Assistant(without_held_out(corpus), Model(train_table(seen, compiled), {}))
    questions = draw_questions(held_out, assistant.inventory)
    components = (each for file in held_out for each in file.components)
    questions += [
        (text, callee_of(each)) for text, each in simulate_questions(components, SIMULATED_QUESTIONS)
    ]
    weights = reranking.fit(list(examples(assistant, questions)), {}, L2_PENALTY)
    Model(train_table(files, compiled), weights).save(options.output)


if __name__ == "__main__":
    main()

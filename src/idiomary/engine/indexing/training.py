"""Train a model on an index, and judge it on repositories that it has not seen."""

from collections.abc import Collection
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from idiomary.engine.indexing.updating import Progress
from idiomary.engine.names.finding import find
from idiomary.errors import InvalidRequest, needs_extra
from idiomary.idioms.guided.training_data import naming_pairs, pattern_pairs
from idiomary.languages import LANGUAGES
from idiomary.neural.model import Model
from idiomary.neural.pairs import TrainingPairs, mark
from idiomary.store.corpus import Corpus
from idiomary.store.snapshot import Snapshot

_MIN_USES = 12  # An API with fewer uses gives too few pairs to learn from.
_MAX_BATCHES_PER_API = 3  # This keeps the commonest APIs from crowding out the rest.
_BATCHES_PER_NAMING_BATCH = 12  # A few batches hold bare labels against calls of anything.
_HELD_OUT_SHARE = 5  # One repository in this many is kept for testing.
_TEST_APIS = 300


@dataclass(frozen=True)
class Training:
    encoder: str = "ibm-granite/granite-embedding-small-english-r2"
    held_out: Collection[str] = ()  # by default, a fifth of the repositories
    apis: int = 1000  # the most widely called ones of each language are learned from
    epochs: int = 1
    seed: int = 0
    start: str = ""  # a model to go on from, which then takes the place of the encoder


def train(snapshot: Snapshot, settings: Training, device: str, progress: Progress) -> Model:
    if settings.apis < 1 or settings.epochs < 1 or settings.seed < 0:
        raise InvalidRequest("the numbers of APIs and epochs must be positive, and the seed not negative")
    with needs_extra("torch"):
        from idiomary.neural import training
    random, names = np.random.default_rng(settings.seed), snapshot.repositories
    held_out = sorted(
        settings.held_out or random.permutation(names)[: len(names) // _HELD_OUT_SHARE or 1].tolist()
    )
    start = Model.load(Path(settings.start)) if settings.start else settings.encoder
    batches: list[TrainingPairs] = []
    tests: dict[str, list[TrainingPairs]] = {}
    for language in LANGUAGES.values():
        taught = Corpus(snapshot, set(names) - set(held_out), language)
        own = _batches(taught, settings.apis, random, progress, patterns=64, sites=96, wandering=0.2)
        batches += own
        batches += [
            naming_pairs(taught, random, sites=64) for _ in range(len(own) // _BATCHES_PER_NAMING_BATCH)
        ]
        if found := grown_patterns(Corpus(snapshot, held_out, language), random, progress):
            tests[language.name] = found
    if not batches or not tests:
        raise InvalidRequest(
            f"training needs two repositories, each with an API that is called {_MIN_USES} times or more"
        )
    model = training.train(
        batches,
        start,
        epochs=settings.epochs,
        seed=settings.seed,
        device=device,
        progress=progress,
    )
    card = asdict(replace(settings, held_out=held_out, start=getattr(start, "checksum", ""))) | {
        "batches": len(batches),
        "marks": asdict(mark(model, [pairs for each in tests.values() for pairs in each])),
        "marks_by_language": {name: asdict(mark(model, each)) for name, each in tests.items()},
    }
    return replace(model, card=card)


def grown_patterns(corpus: Corpus, random: np.random.Generator, progress: Progress) -> list[TrainingPairs]:
    """What a model is judged on: ten patterns of each widely called API, against its sample of sites."""
    return _batches(corpus, _TEST_APIS, random, progress, patterns=10, sites=384)


def _batches(
    corpus: Corpus, apis: int, random: np.random.Generator, progress: Progress, **sizes: Any
) -> list[TrainingPairs]:
    names = corpus.most_called(apis)
    batches: list[TrainingPairs] = []
    for done, name in enumerate(names, 1):
        progress("Growing patterns", done, len(names))
        try:
            uses = find(corpus, name)[1]
        except InvalidRequest:  # not every label is a name that can be typed
            continue
        if uses.total < _MIN_USES:
            continue
        # An API with many uses has more to teach than one batch holds.
        repeats = min(1 + uses.total // sizes["sites"] // 2, _MAX_BATCHES_PER_API)
        batches += filter(None, (pattern_pairs(uses, random, **sizes) for _ in range(repeats)))
    return batches

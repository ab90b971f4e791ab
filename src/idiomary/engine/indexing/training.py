"""Train a model on an index, and judge it on repositories that it has not seen."""

from collections.abc import Collection
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from idiomary.engine.indexing.updating import Progress
from idiomary.engine.names.finding import find
from idiomary.errors import InvalidRequest, needs_extra
from idiomary.idioms.guided.training_data import naming_pairs, pattern_pairs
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
    apis: int = 1000  # the most widely called ones are learned from
    epochs: int = 1
    seed: int = 0


def train(snapshot: Snapshot, settings: Training, device: str, progress: Progress) -> Model:
    if settings.apis < 1 or settings.epochs < 1 or settings.seed < 0:
        raise InvalidRequest("the numbers of APIs and epochs must be positive, and the seed not negative")
    with needs_extra("torch"):
        from idiomary.neural import training
    random, names = np.random.default_rng(settings.seed), snapshot.repositories
    held_out = sorted(
        settings.held_out or random.permutation(names)[: len(names) // _HELD_OUT_SHARE or 1].tolist()
    )
    taught, tested = Corpus(snapshot, set(names) - set(held_out)), Corpus(snapshot, held_out)
    batches = _batches(taught, settings.apis, random, progress, patterns=64, sites=96, wandering=0.2)
    tests = grown_patterns(tested, random, progress)
    if not batches or not tests:
        raise InvalidRequest(
            f"training needs two repositories, each with an API that is called {_MIN_USES} times or more"
        )
    batches += [
        naming_pairs(taught, random, sites=64) for _ in range(len(batches) // _BATCHES_PER_NAMING_BATCH)
    ]
    model = training.train(
        batches,
        settings.encoder,
        epochs=settings.epochs,
        seed=settings.seed,
        device=device,
        progress=progress,
    )
    card = asdict(replace(settings, held_out=held_out)) | {
        "batches": len(batches),
        "marks": asdict(mark(model, tests)),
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
        uses = find(corpus, name)[1]
        if uses.total < _MIN_USES:
            continue
        # An API with many uses has more to teach than one batch holds.
        repeats = min(1 + uses.total // sizes["sites"] // 2, _MAX_BATCHES_PER_API)
        batches += filter(None, (pattern_pairs(uses, random, **sizes) for _ in range(repeats)))
    return batches

"""Train the monotone network. Matches have no energy by construction, so training only pushes misses out."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from idiomary.neural import DIMENSIONS
from idiomary.neural.encoder import encode
from idiomary.neural.forest import EDGE_TYPES, EVERYTHING, MAX_DEPTH, OWN_LABEL
from idiomary.neural.labels import HASH_ROWS, TokenTable, tokens
from idiomary.neural.model import TOP, Model
from idiomary.neural.network import Network, Paths
from idiomary.neural.pairs import TrainingPairs, pair_energies
from idiomary.sast.graph import Array

MAX_TOKENS = 6000  # With the hash rows, this many keep the model's file at 2 MB.

# The untrained weights. Their values, and the margins below, are in steps of an embedding's byte.
HASH_SPREAD, WORD_SPREAD, EDGE_SPREAD = 10.0, 6.0, 8.0  # These are standard deviations.
START = 110.0  # Paths start near the middle of a byte's range, with room on both sides.
FALL = 3.0  # Each edge lowers a path by this much, so that far nodes hide near ones less often.
OWN_DIMENSIONS = 8  # A call's own label starts with these to itself, so that nothing round it can hide it.
_ABOVE_ALL = 40 * TOP  # This fills an embedding whatever is added to it, and still fits 16 bits.

# The loss.
SOFTNESS = 4.0  # The maximum and the hinge are smoothed over this width, so that near ties have a slope.
MARGIN = 3.0  # A miss should stand out by this much in its best dimension.
MISS_MARGIN = 15.0  # Each missing part should add this much to the root of the energy.
MAX_GRADED_MISS = 4  # Larger misses need no larger margin.
MARGIN_WEIGHT = 0.1  # Avoiding false matches matters more than grading the misses.

# The optimiser.
# Labels learn slowly, since unseen ones share their hash rows: at 0.3, long runs lose 0.05 of precision.
LABEL_RATE, EDGE_RATE = 0.1, 0.3
GOING_ON = 0.1  # A trained model learns at this share of those rates: at 1, every language lost precision.
BATCHES_PER_STEP = 2
WARM_UP = 0.1  # The rates rise during this share of the steps.

THRESHOLD_BATCHES = 300  # The threshold for near matches is learned from about this many.


def train(
    batches: Sequence[TrainingPairs],
    start: Model | str,
    *,
    epochs: int,
    seed: int,
    device: str,
    progress: Callable[[str, int, int], None],
) -> Model:
    """`start` is a model to go on from, or the name of the encoder that a new one's words start from."""
    if isinstance(start, Model):
        known, network = start.tokens, Network.of(start).to(device)
    else:
        seen = (label for each in batches for label in each.forest.vocabulary)
        counts = Counter(token for label in seen for token in set(tokens(label)))
        known = sorted(counts, key=lambda token: (-counts[token], token))[:MAX_TOKENS]
        progress("Encoding labels", 0, len(known))
        network = _untrained(encode(known, start, device=device), torch.Generator().manual_seed(seed)).to(
            device
        )
    table = TokenTable(known)
    groups = [{"params": [network.labels]}, {"params": [network.edges, network.ends]}]
    optimiser = torch.optim.Adam(groups, fused=True)
    steps = epochs * len(batches) // BATCHES_PER_STEP
    rates = [rate * (GOING_ON if isinstance(start, Model) else 1) for rate in (LABEL_RATE, EDGE_RATE)]
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, rates, total_steps=steps + 1, pct_start=WARM_UP)
    random = np.random.default_rng(seed)
    order = np.concatenate([random.permutation(len(batches)) for _ in range(epochs)])
    for step in range(steps):
        optimiser.zero_grad()
        for index in order[step * BATCHES_PER_STEP : (step + 1) * BATCHES_PER_STEP]:
            paths = Paths(batches[index].forest, table, device)
            misses = torch.as_tensor(batches[index].misses, device=device)
            _loss(network(paths), misses).backward()  # type: ignore[no-untyped-call]
        optimiser.step()
        schedule.step()
        progress("Training", step + 1, steps)
    weights = (
        each.detach().round().to(torch.int16).cpu().numpy()
        for each in (network.labels, network.edges, network.ends)
    )
    labels, edges, ends = weights
    edges[0, EVERYTHING] = _ABOVE_ALL
    model = Model(labels, edges, ends, known, near=0)
    if isinstance(start, Model):  # Its energies have barely moved.
        return replace(model, near=start.near)
    return replace(model, near=_threshold(model, batches[:: max(len(batches) // THRESHOLD_BATCHES, 1)]))


def _untrained(meanings: Array, generator: torch.Generator) -> Network:
    """Words start from the encoder's vectors, on their principal axes; everything else from noise."""

    def noise(*shape: int) -> Tensor:
        return torch.randn(*shape, DIMENSIONS, generator=generator)

    centred = torch.as_tensor(meanings - meanings.mean(axis=0))
    principal = centred @ torch.linalg.svd(centred, full_matrices=False).Vh[:DIMENSIONS].T
    words = principal @ torch.linalg.qr(noise(DIMENSIONS)).Q[: principal.shape[1]]
    labels = torch.cat([HASH_SPREAD * noise(HASH_ROWS), 0 * noise(1), WORD_SPREAD * words / words.std()])
    edges = EDGE_SPREAD * noise(MAX_DEPTH, EDGE_TYPES) - FALL
    edges[0] += START
    edges[0, OWN_LABEL, :OWN_DIMENSIONS] += START / 2
    edges[0, OWN_LABEL, OWN_DIMENSIONS:] -= START
    edges[0, EVERYTHING] = _ABOVE_ALL
    return Network(labels, edges, torch.zeros_like(edges))


def _loss(vectors: Tensor, misses: Tensor) -> Tensor:
    """The max-margin loss, with a margin that grows with the miss, and a smooth count of false matches."""
    patterns, sites = vectors[: len(misses)], vectors[len(misses) :]
    gaps = patterns.clamp(max=TOP)[:, None] - sites.clamp(0, TOP)[None]
    # The hinge is flat for a miss that is wholly covered. Its best dimension still has a slope, if dimensions
    # that are tied, because the same path leads both, are left out.
    best = SOFTNESS * torch.logsumexp(gaps.masked_fill(gaps.abs() < 1e-3, -TOP) / SOFTNESS, dim=2)
    is_miss = misses > 0
    false_matches = torch.nn.functional.softplus((MARGIN - best) / SOFTNESS).where(is_miss, 0).sum(dim=1)
    imprecision = torch.log1p(false_matches / ((~is_miss).sum(dim=1) + 1)).mean()
    distance = (gaps.relu().square().sum(dim=2) + 1).sqrt()
    margin = (1 - distance / (MISS_MARGIN * misses.clamp(1, MAX_GRADED_MISS))).relu().where(is_miss, 0)
    return imprecision + MARGIN_WEIGHT * margin.mean() + (patterns - TOP).relu().mean()


def _threshold(model: Model, batches: Sequence[TrainingPairs]) -> int:
    """The energy that best separates sites that lack one part of a pattern from those that lack more."""
    energy = np.concatenate([pair_energies(model, each).ravel() for each in batches])
    misses = np.concatenate([each.misses.ravel() for each in batches])
    order = np.argsort(energy, kind="stable")
    return int(energy[order[np.cumsum(np.where(misses[order] <= 1, 1, -1)).argmax()]])

"""Train the paper's model on triples of walks, and have it judge others."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from benchmarks.neural.paper import PADDING, Neighbourhoods, PaperModel, energy
from benchmarks.neural.walks import MAX_SIZE, Triple
from idiomary.sast.graph import Array

BATCH = 64  # triples, so twice as many pairs
LEARNING_RATE = 3e-3


@dataclass(frozen=True)
class Packed:
    """Triples x (target, positive, negative) x the shapes of a neighbourhood."""

    labels: Tensor
    adjacency: Tensor

    def energies(self, model: PaperModel, rows: Tensor) -> Tensor:
        """For each row, that of its positive and that of its negative."""
        graphs = Neighbourhoods(self.labels[rows].flatten(0, 1), self.adjacency[rows].flatten(0, 1))
        embeddings = model(graphs).unflatten(0, (-1, 3))
        return energy(embeddings[:, 1:], embeddings[:, :1])


def pack(triples: Sequence[Triple], attribute: str, numbers: dict[str, int]) -> Packed:
    """Nodes are labelled by their programs' `attribute`. New texts are added to `numbers`."""
    labels = np.full((len(triples), 3, MAX_SIZE), PADDING, np.int32)
    adjacency = np.zeros((*labels.shape, MAX_SIZE), np.bool_)
    for row, (program, *walks) in enumerate(triples):
        texts = getattr(program, attribute)
        for column, walk in enumerate(walks):
            labels[row, column, : len(walk)] = [
                numbers.setdefault(texts[node], len(numbers)) for node in walk
            ]
            places = {node: place for place, node in enumerate(walk)}
            cells = [
                places[node] * MAX_SIZE + places[other]
                for node in walk
                for other in program.edges[node]
                if other in places
            ]
            adjacency[row, column].put(cells, True)
    return Packed(torch.from_numpy(labels), torch.from_numpy(adjacency))


def train(model: PaperModel, packed: Packed, steps: int) -> None:
    groups = [[], []]
    for name, weights in model.named_parameters():
        groups[name.startswith("classifier")].append(weights)
    optimiser = torch.optim.Adam([{"params": group} for group in groups], fused=True)
    # The classifier has a moving threshold to follow, and needs the quicker steps.
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, [LEARNING_RATE, 10 * LEARNING_RATE], steps, pct_start=0.1
    )
    is_subgraph = torch.tensor([True, False]).repeat(BATCH)
    for _ in range(steps):
        energies = packed.energies(model, torch.randint(len(packed.labels), (BATCH,)))
        optimiser.zero_grad()
        model.loss(energies.flatten(), is_subgraph).backward()
        torch.nn.utils.clip_grad_norm_(groups[0], 1.0)
        optimiser.step()
        schedule.step()


@torch.inference_mode()
def judge(model: PaperModel, packed: Packed) -> Array:
    """For each triple, whether its positive and its negative are taken for subgraphs."""
    energies = torch.cat(
        [packed.energies(model, rows) for rows in torch.arange(len(packed.labels)).split(BATCH)]
    )
    return model.predict(energies.flatten()).view(-1, 2).numpy()

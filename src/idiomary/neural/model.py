"""A trained order embedding, and its use on a CPU without torch.

The network (`network.py`) is monotone by construction. In logarithms, each path from a call gets the sum of
its edges' and labels' features, each rotated by the edges above it; a tree's embedding is the maximum over
its paths. More paths can only raise it. Weights are integers, so every device gives the very same bytes.
"""

import json
from dataclasses import dataclass, field
from functools import cached_property
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy
from xxhash import xxh3_64

from idiomary.compiled import kernel
from idiomary.errors import ModelError
from idiomary.neural import DIMENSIONS
from idiomary.neural.forest import EDGE_TYPES, MAX_DEPTH, Forest
from idiomary.neural.labels import TokenTable
from idiomary.neural.policy import POLICY
from idiomary.sast.graph import Array

SHIPPED = Path(str(files(__package__) / "model.safetensors"))
TOP = 255
# How far each type of edge rotates what lies below it, so that a label counts apart on each path.
ROTATIONS = (np.arange(EDGE_TYPES) * 11 + 5) % DIMENSIONS


@dataclass(frozen=True)
class Model:
    labels: Array  # rows of the token table x DIMENSIONS
    edges: Array  # MAX_DEPTH x EDGE_TYPES x DIMENSIONS
    ends: Array  # the same shape: added to a path that ends there, and not to longer ones
    tokens: list[str]
    near: int  # the learned threshold: an energy up to this is a near match
    card: dict[str, Any] = field(default_factory=dict)  # how it was trained

    @cached_property
    def name(self) -> str:
        """The checksum of everything that affects an embedding or a match."""
        return xxh3_64(f"{self.checksum} {POLICY}".encode()).hexdigest()

    @cached_property
    def checksum(self) -> str:
        """The checksum of the model alone, so that its file outlives a change of policy."""
        digest = xxh3_64(json.dumps([self.tokens, self.near]).encode())
        for weights in (self.labels, self.edges, self.ends):
            digest.update(np.ascontiguousarray(weights, "<i2").tobytes())
        return digest.hexdigest()

    @cached_property
    def table(self) -> TokenTable:
        return TokenTable(self.tokens)

    @cached_property
    def _doubled(self) -> tuple[Array, Array]:
        """Rows written twice over, so that any rotation of one is a slice."""
        return np.tile(self.edges, 2), np.tile(self.ends, 2)

    def embed(self, forest: Forest) -> Array:
        features = np.tile(self.labels[self.table.parts(forest.vocabulary)].sum(axis=1, dtype=np.int16), 2)
        return _embed(forest.starts, forest.depths, forest.edges, forest.labels, features, *self._doubled)

    def save(self, path: Path) -> None:
        details = {"name": self.checksum, "tokens": self.tokens, "near": self.near, "card": self.card}
        weights = {"labels": self.labels, "edges": self.edges, "ends": self.ends}
        path.touch(0o600)  # Its tokens come from the code that it was trained on.
        path.write_bytes(safetensors.numpy.save(weights, metadata={"idiomary": json.dumps(details)}))

    @classmethod
    def load(cls, path: Path) -> "Model":
        try:
            with safetensors.safe_open(path, "numpy") as file:
                details = json.loads(file.metadata()["idiomary"])
                checksum = details.pop("name")
                model = cls(*map(file.get_tensor, ("labels", "edges", "ends")), **details)
        except FileNotFoundError:
            raise ModelError(f"there is no model at {path}") from None
        except (safetensors.SafetensorError, OSError, ValueError, KeyError, TypeError) as error:
            raise ModelError(f"{path} is damaged, or is not an Idiomary model") from error
        shapes = model.labels.shape, model.edges.shape, model.ends.shape
        if shapes != ((model.table.size, DIMENSIONS), *[(MAX_DEPTH, EDGE_TYPES, DIMENSIONS)] * 2):
            raise ModelError(f"the model at {path} does not have the shape that this release uses")
        if model.checksum != checksum:
            raise ModelError(f"the model at {path} is damaged: it fails its checksum")
        return model


def energies(queries: Array, targets: Array) -> Array:
    """The formula itself, for a few vectors. `comparison` is for many."""
    return np.asarray(np.square(np.maximum(queries[:, None].astype(np.int32) - targets, 0)).sum(axis=2))


@kernel
def _embed(
    starts: Array, depths: Array, edges: Array, labels: Array, features: Array, steps: Array, ends: Array
) -> Array:
    vectors = np.empty((len(starts) - 1, DIMENSIONS), np.uint8)
    sums, rotations = np.zeros((MAX_DEPTH + 1, DIMENSIONS), np.int16), np.zeros(MAX_DEPTH + 1, np.int64)
    highest = np.empty(DIMENSIONS, np.int16)
    for tree in range(len(vectors)):
        highest[:] = 0
        for node in range(starts[tree], starts[tree + 1]):
            depth, edge = np.int64(depths[node]), edges[node]
            above = np.uint64(rotations[depth])
            rotations[depth + 1] = (rotations[depth] + ROTATIONS[edge]) % DIMENSIONS
            below, label = np.uint64(rotations[depth + 1]), labels[node]
            for dimension in range(np.uint64(DIMENSIONS)):
                total = np.int16(
                    sums[depth, dimension]
                    + steps[depth, edge, above + dimension]
                    + features[label, below + dimension]
                )
                sums[depth + 1, dimension] = total
                highest[dimension] = max(
                    highest[dimension], np.int16(total + ends[depth, edge, above + dimension])
                )
        for dimension in range(DIMENSIONS):
            vectors[tree, dimension] = min(highest[dimension], TOP)
    return vectors

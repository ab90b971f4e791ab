"""The monotone order-embedding network, for training and for GPUs. `model.py` describes it."""

import numpy as np
import torch
from torch import Tensor, nn
from torch_geometric.nn import MessagePassing, global_max_pool

from idiomary.neural import DIMENSIONS
from idiomary.neural.forest import MAX_DEPTH, Forest
from idiomary.neural.labels import TokenTable
from idiomary.neural.model import ROTATIONS, TOP, Model


class Paths:
    """A forest with equal paths merged, since trees of one API have most of theirs in common."""

    def __init__(self, forest: Forest, table: TokenTable, device: str = "cpu") -> None:
        path_of_node = np.zeros(len(forest.depths), np.int64)
        levels, count = [], 0
        above, rotations = np.zeros(1, np.int64), np.zeros(1, np.int64)
        for depth in range(MAX_DEPTH):
            nodes = np.flatnonzero(forest.depths == depth)
            parents = (
                path_of_node[above[np.searchsorted(above, nodes) - 1]] - count + len(rotations)
                if depth
                else np.zeros_like(nodes)
            )
            keys, numbers = np.unique(
                parents << 40 | forest.labels[nodes].astype(np.int64) << 8 | forest.edges[nodes],
                return_inverse=True,
            )
            parent, label, edge = keys >> 40, keys >> 8 & 0xFFFFFFFF, keys & 0xFF
            levels.append(
                (parent, label, edge, rotations[parent], (rotations[parent] + ROTATIONS[edge]) % DIMENSIONS)
            )
            path_of_node[nodes] = numbers + count
            above, rotations, count = nodes, levels[-1][-1], count + len(keys)
        trees = np.repeat(np.arange(len(forest)), np.diff(forest.starts))
        members = np.unique(trees << 32 | path_of_node)

        def tensor(array: np.typing.ArrayLike) -> Tensor:
            return torch.as_tensor(array, dtype=torch.int64, device=device)

        self.size = len(forest)
        self.parents = [tensor(level[0]) for level in levels]
        self.depths = tensor(np.repeat(np.arange(MAX_DEPTH), [len(level[0]) for level in levels]))
        self.labels, self.edges, self.above, self.below = (
            tensor(np.concatenate(column)) for column in list(zip(*levels, strict=True))[1:]
        )
        self.parts = tensor(table.parts(forest.vocabulary))
        self.trees, self.members = tensor(members >> 32), tensor(members & 0xFFFFFFFF)


class _Extend(MessagePassing):  # type: ignore[misc]
    """One layer: each path receives its parent's state, and adds the features of its last edge and node."""

    def forward(self, state: Tensor, parents: Tensor, features: Tensor) -> Tensor:
        edges = torch.stack([parents, torch.arange(len(parents), device=parents.device)])
        return features + self.propagate(edges, x=(state, None), size=(len(state), len(parents)))  # type: ignore[no-any-return]


class Network(nn.Module):
    def __init__(self, labels: Tensor, edges: Tensor, ends: Tensor) -> None:
        super().__init__()
        self.labels, self.edges, self.ends = nn.Parameter(labels), nn.Parameter(edges), nn.Parameter(ends)
        self.extend = _Extend(aggr="sum")

    def forward(self, paths: Paths) -> Tensor:
        """Embeddings before they are clipped to a byte's range."""
        labels = nn.functional.embedding_bag(paths.parts, self.labels, mode="sum")
        kinds = paths.depths * self.edges.shape[1] + paths.edges
        features = _rotated(labels, paths.labels, paths.below) + _rotated(
            self.edges.flatten(0, 1), kinds, paths.above
        )
        states = [features.new_zeros(1, DIMENSIONS)]
        for parents, level in zip(
            paths.parents, torch.split(features, [len(each) for each in paths.parents]), strict=True
        ):
            states.append(self.extend(states[-1], parents, level))
        codes = torch.cat(states[1:]) + _rotated(self.ends.flatten(0, 1), kinds, paths.above)
        return global_max_pool(codes.index_select(0, paths.members), paths.trees, paths.size)  # type: ignore[no-any-return]

    @classmethod
    def of(cls, model: Model) -> "Network":
        return cls(
            *(torch.tensor(each, dtype=torch.float32) for each in (model.labels, model.edges, model.ends))
        )

    @torch.inference_mode()
    def embed(self, forest: Forest, table: TokenTable) -> np.typing.NDArray[np.uint8]:
        paths = Paths(forest, table, str(self.labels.device))
        return np.asarray(self(paths).clamp(0, TOP).to(torch.uint8).cpu())


def _rotated(table: Tensor, rows: Tensor, rotations: Tensor) -> Tensor:
    columns = (rotations[:, None] + torch.arange(DIMENSIONS, device=table.device)) % DIMENSIONS
    return table.index_select(0, rows).gather(1, columns)

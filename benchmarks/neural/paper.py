"""The order embedding as CodeScholar's paper has it (section 2.3), for comparison with the monotone model.

A GNN embeds an anchored neighbourhood from its nodes' labels, degrees, clustering coefficients and PageRanks.
Nothing makes a subgraph's vector lie below its supergraph's but the max-margin loss, and a small classifier
learns the threshold on the energy.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch_geometric.nn import SAGEConv, global_add_pool
from torch_geometric.utils import dense_to_sparse

PADDING = -1
MARGIN = 1.0
_DAMPING = 0.85
_RANK_STEPS = 30
_POOL_SCALE = 0.2  # keeps a sum over some twenty nodes near the size of the anchor's own state


class Neighbourhoods(NamedTuple):
    """A batch of small connected graphs, padded to one size. Node 0 of each is its anchor."""

    labels: Tensor  # graphs x nodes, with PADDING after the last node
    adjacency: Tensor  # graphs x nodes x nodes, boolean and symmetric


def structure(graphs: Neighbourhoods) -> Tensor:
    """For each node: whether it is the anchor, its degree, its clustering coefficient and its PageRank."""
    adjacency, present = graphs.adjacency.float(), (graphs.labels != PADDING).float()
    anchor = torch.zeros_like(present)
    anchor[:, 0] = 1
    degree = adjacency.sum(dim=2)
    clustering = (adjacency @ adjacency * adjacency).sum(dim=2) / (degree * (degree - 1)).clamp(min=1)
    steps = _DAMPING * adjacency / degree.clamp(min=1)[:, :, None]
    rank = uniform = (present / present.sum(dim=1, keepdim=True))[:, None]
    for _ in range(_RANK_STEPS):
        rank = torch.baddbmm(uniform, rank, steps, beta=1 - _DAMPING)
    return torch.stack([anchor, degree, clustering, rank[:, 0]], dim=2)


def energy(queries: Tensor, targets: Tensor) -> Tensor:
    """How far each query is from lying below its target (equation 3)."""
    return (queries - targets).relu().square().sum(dim=-1)


def margin_loss(energies: Tensor, is_subgraph: Tensor) -> Tensor:
    """Equation 2, as a mean."""
    return torch.where(is_subgraph, energies, (MARGIN - energies).relu()).mean()


class PaperModel(nn.Module):
    def __init__(self, label_features: nn.Module, width: int, layers: int = 7) -> None:
        """`label_features` turns label numbers into vectors of `width`, which is an embedding's too."""
        super().__init__()
        self.label_features, self.structure_features = label_features, nn.Linear(4, width)
        self.convolutions = nn.ModuleList(SAGEConv(width, width, aggr="sum") for _ in range(layers))
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(layers))
        self.readout = nn.Sequential(nn.Linear(2 * width, 2 * width), nn.ReLU(), nn.Linear(2 * width, width))
        self.classifier = nn.Sequential(nn.Linear(1, 16), nn.Tanh(), nn.Linear(16, 2), nn.LogSoftmax(dim=-1))

    def forward(self, graphs: Neighbourhoods) -> Tensor:
        present = graphs.labels != PADDING
        edges, _ = dense_to_sparse(graphs.adjacency, present)
        owners, positions = present.nonzero().T
        labels, label_of_node = torch.unique(graphs.labels[present], return_inverse=True)
        state = self.label_features(labels)[label_of_node] + self.structure_features(
            structure(graphs)[present]
        )
        for convolution, norm in zip(self.convolutions, self.norms, strict=True):
            state = state + convolution(norm(state).relu(), edges) / len(self.convolutions)
        whole = global_add_pool(state.relu(), owners) * _POOL_SCALE
        embeddings: Tensor = self.readout(torch.cat([state[positions == 0], whole], dim=1))
        return embeddings

    def loss(self, energies: Tensor, is_subgraph: Tensor) -> Tensor:
        """The classifier learns beside the embedding, and has no say in it."""
        likelihoods = self.classifier(energies.detach()[:, None])
        return margin_loss(energies, is_subgraph) + nn.functional.nll_loss(likelihoods, is_subgraph.long())

    def predict(self, energies: Tensor) -> Tensor:
        """Whether each query is a subgraph of its target (equation 4)."""
        likelihoods: Tensor = self.classifier(energies[:, None])
        return likelihoods.argmax(dim=1).bool()

"""What the model embeds: trees of labelled paths, each leading away from one call."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from idiomary.sast.graph import Array

EDGE_TYPES = 64
MAX_DEPTH = 7  # Longer paths are left out, of queries and targets alike.
# Two types of edge are not the graph's.
OWN_LABEL = EDGE_TYPES - 1  # This leads from a call to its own label, which a pattern leaves open.
EVERYTHING = EDGE_TYPES - 2  # This stands for too many paths to list, and fills the embedding.
HOLE = ""  # A node with this label stands for any node.


@dataclass(frozen=True)
class Forest:
    """Trees in preorder, without their roots: a node at depth 0 hangs from the call itself."""

    starts: Array  # where each tree's nodes begin, and where the last one's end
    depths: Array
    edges: Array  # the type of the edge from each node's parent
    labels: Array  # positions in `vocabulary`
    vocabulary: Sequence[str]

    def __len__(self) -> int:
        return len(self.starts) - 1

    @classmethod
    def joined(cls, forests: Sequence["Forest"]) -> "Forest":
        numbers: dict[str, int] = {}
        labels = [
            np.array([numbers.setdefault(text, len(numbers)) for text in forest.vocabulary], np.int32)[
                forest.labels
            ]
            for forest in forests
        ]
        return cls(
            starts=np.append(0, np.cumsum(np.concatenate([np.diff(forest.starts) for forest in forests]))),
            depths=np.concatenate([forest.depths for forest in forests]),
            edges=np.concatenate([forest.edges for forest in forests]),
            labels=np.concatenate(labels),
            vocabulary=list(numbers),
        )

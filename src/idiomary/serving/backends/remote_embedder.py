"""Forests on the wire, and the embedder that sends them there."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from idiomary.errors import InvalidRequest
from idiomary.neural import DIMENSIONS
from idiomary.neural.forest import EDGE_TYPES, MAX_DEPTH, Forest
from idiomary.rpc.arrays import packed, unpacked
from idiomary.rpc.channels import Peer
from idiomary.rpc.v1.embedder_pb2 import EmbedRequest
from idiomary.sast.graph import Array
from idiomary.serving.backends.model_calls import call_model

# This is about 3 MB, so a search's request never waits long behind one of the indexer's.
_NODES_PER_REQUEST = 500_000


@dataclass(frozen=True)
class RemoteEmbedder:
    peer: Peer

    def embed(self, model: str, forest: Forest) -> Array:
        vectors = b"".join(self._embed(model, part) for part in _parts(forest))
        return unpacked(vectors, "u1", DIMENSIONS)

    def _embed(self, model: str, forest: Forest) -> bytes:
        used, labels = np.unique(forest.labels, return_inverse=True)
        response = call_model(
            self.peer,
            "embedder",
            "Embed",
            model=model,
            starts=packed(forest.starts, "<i8"),
            depths=packed(forest.depths, "u1"),
            edges=packed(forest.edges, "u1"),
            labels=packed(labels, "<i4"),
            vocabulary=[forest.vocabulary[label] for label in used.tolist()],
        )
        return bytes(response.vectors)


def forest_of(request: EmbedRequest) -> Forest:
    """The model's kernel checks nothing, so everything is checked here."""
    starts, labels = unpacked(request.starts, "<i8"), unpacked(request.labels, "<i4")
    depths, edges = unpacked(request.depths, "u1"), unpacked(request.edges, "u1")
    if not len(depths) == len(edges) == len(labels):
        raise InvalidRequest("depths, edges and labels must each have one entry for each node")
    if not len(starts) or starts[0] or starts[-1] != len(depths) or (starts[1:] < starts[:-1]).any():
        raise InvalidRequest("starts must rise from 0 to the number of nodes")
    deepest = np.append(0, np.minimum(depths, MAX_DEPTH - 2) + 1)
    deepest[starts] = 0
    if (depths > deepest[:-1]).any():
        raise InvalidRequest(f"each tree must be in preorder, and less than {MAX_DEPTH} deep")
    if (edges >= EDGE_TYPES).any() or (labels.view("<u4") >= len(request.vocabulary)).any():
        raise InvalidRequest("an edge's type or a label is out of range")
    return Forest(starts, depths, edges, labels, list(request.vocabulary))


def _parts(forest: Forest) -> Iterator[Forest]:
    first = 0
    while first < len(forest):
        last = max(int(forest.starts.searchsorted(forest.starts[first] + _NODES_PER_REQUEST)) - 1, first + 1)
        nodes = slice(forest.starts[first], forest.starts[last])
        columns = {name: getattr(forest, name)[nodes] for name in ("depths", "edges", "labels")}
        yield replace(forest, starts=forest.starts[first : last + 1] - nodes.start, **columns)
        first = last

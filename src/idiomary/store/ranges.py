"""Where each node lies in its source, coded so that it compresses to about a byte for each node.

Only what the nodes do not predict is kept. A node usually starts just after the node before it ends, if that
is a leaf, or else just after it starts; and its length is about the one in its record. The differences are
grouped by kind of node, their signs are moved to the lowest bit, and bytes of equal weight are put together.
"""

import numpy as np

from idiomary.sast.graph import Array


def pack_ranges(ranges: Array, nodes: Array) -> bytes:
    rest = ranges.astype("<i4")
    rest[:, 1] -= ranges[:, 0]
    rest[1:, 0] -= ranges[:-1, 0] + _leaf_lengths(rest[:, 1], nodes)
    rest[:, 1] -= nodes["length"]
    rest = rest.take(_by_kind(nodes), 0)
    coded: Array = (rest << 1) ^ (rest >> 31)
    return coded.view(np.uint8).T.tobytes()


def unpack_ranges(packed: bytes, nodes: Array) -> Array:
    coded = np.frombuffer(packed, np.uint8).reshape(8, -1).T.copy().view("<i4")
    ranges = np.empty_like(coded)
    ranges.view("<i8")[_by_kind(nodes), 0] = ((coded >> 1) ^ -(coded & 1)).view("<i8")[:, 0]
    ranges[:, 1] += nodes["length"]
    ranges[1:, 0] += _leaf_lengths(ranges[:, 1], nodes)
    np.cumsum(ranges[:, 0], out=ranges[:, 0])
    ranges[:, 1] += ranges[:, 0]
    return ranges


def _leaf_lengths(lengths: Array, nodes: Array) -> Array:
    """For all nodes but the last; 0 for one that has children."""
    return np.where(nodes["parent"][1:] == 1, 0, lengths[:-1])


def _by_kind(nodes: Array) -> Array:
    return nodes["kind"].argsort(kind="stable")

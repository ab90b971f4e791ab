"""The paper's sampling of queries and targets by random breadth-first walks (section 2.3.2).

A target is a walk from a random node. Its positive query is a smaller walk from the same node, inside the
target. Its negative query, of the same size, is a walk from another node of the same program. The paper takes
that to be no subgraph, though code repeats itself and it sometimes is one; `is_subgraph` tells.
"""

import random
from collections import Counter
from collections.abc import Container, Mapping, Sequence
from typing import NamedTuple

from benchmarks.neural.programs import Program

MIN_SIZE, MAX_SIZE = 5, 24

Walk = list[int]  # nodes, the anchor first; each later one is next to an earlier one


class Triple(NamedTuple):
    program: Program
    target: Walk
    positive: Walk
    negative: Walk


def draw_triple(
    program: Program,
    anchors: Sequence[int],
    rng: random.Random,
    reach: Mapping[int, Container[int]] | None = None,
) -> Triple | None:
    """`reach` limits the walks from each anchor to some nodes. None if that leaves too few."""
    first, second = rng.sample(anchors, 2)
    target = walk(program, first, rng.randint(MIN_SIZE + 1, MAX_SIZE), rng, reach and reach[first])
    if len(target) <= MIN_SIZE:
        return None
    size = rng.randrange(MIN_SIZE, len(target))
    negative = walk(program, second, size, rng, reach and reach[second])
    return (
        Triple(program, target, walk(program, first, size, rng, set(target)), negative)
        if len(negative) == size
        else None
    )


def walk(program: Program, anchor: int, size: int, rng: random.Random, inside: Container[int] | None) -> Walk:
    nodes, frontier, seen = [], [anchor], {anchor}
    while frontier and len(nodes) < size:
        nodes.append(frontier.pop(rng.randrange(len(frontier))))
        new = [
            node
            for node in program.edges[nodes[-1]]
            if node not in seen and (inside is None or node in inside)
        ]
        frontier += new
        seen.update(new)
    return nodes


def is_subgraph(program: Program, query: Walk, target: Walk) -> bool:
    """Whether the query maps one to one into the target, anchor to anchor, keeping labels and edges."""
    edges, labels = program.edges, program.labels

    def extend(images: Walk) -> bool:
        if len(images) == len(query):
            return True
        node = query[len(images)]
        needed = [
            (image, edges[node][old]) for old, image in zip(query, images, strict=False) if old in edges[node]
        ]
        return any(
            extend([*images, option])
            for option in (target if images else target[:1])
            if labels[option] == labels[node]
            and option not in images
            and all(edges[option].get(image) == role for image, role in needed)
        )

    # Counting labels first spares the search most of its dead ends.
    return Counter(labels[node] for node in query) <= Counter(labels[node] for node in target) and extend([])

"""Functions drawn from an index, each as two graphs: Python's `ast` and our SAST."""

import ast
import random
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import islice

import numpy as np

from benchmarks.usage.corpus import parse
from idiomary.idioms.patterns import links
from idiomary.sast import kinds
from idiomary.store.corpus import Corpus
from idiomary.store.segment import Segment

MIN_NODES, MAX_NODES = 24, 1000  # of a SAST


@dataclass
class Program:
    """Edges can be walked both ways. Their roles, and full labels, decide what truly is a subgraph."""

    kinds: list[str] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    edges: list[dict[int, tuple[object, bool]]] = field(default_factory=list)  # role, and whether forwards

    def add(self, kind: str, label: str) -> int:
        self.kinds.append(kind)
        self.labels.append(label)
        self.edges.append({})
        return len(self.edges) - 1

    def join(self, origin: int, target: int, role: object) -> None:
        self.edges[origin][target], self.edges[target][origin] = (role, True), (role, False)


@dataclass(frozen=True)
class Function:
    segment: Segment
    unit: int
    tree: Program
    sast: Program  # numbered from the unit's root


def draw_functions(corpus: Corpus, repositories: Collection[str], count: int, seed: int) -> list[Function]:
    """Distinct functions, drawn in a way that does not depend on how the index is stored."""
    wanted = [corpus.snapshot.repositories.index(name) for name in repositories]
    units = {}
    for segment, owners in zip(corpus.segments, corpus.owners, strict=True):
        sizes = np.diff(segment.unit_bounds)
        fit = np.isin(owners[segment.units["file"]], wanted) & (sizes >= MIN_NODES) & (sizes <= MAX_NODES)
        units |= {int(segment.units["fingerprint"][unit]): (segment, unit) for unit in np.flatnonzero(fit)}
    order = random.Random(seed).sample(sorted(units), len(units))
    return list(islice(filter(None, (_function(*units[key]) for key in order)), count))


def _function(segment: Segment, unit: int) -> Function | None:
    file = segment.units["file"][unit]
    graph, root = segment.graph(file), segment.unit_bounds[unit] - segment.first_nodes[file]
    text, start = graph.text(root), graph.span(root)[0]
    if not start or not text.startswith(("def ", "async def ")):
        return None
    margin = graph.source[graph.source.rfind(b"\n", 0, start) + 1 : start].decode()
    body = parse(f"if True:\n{margin}{text}" if margin else text).body
    if not body:
        return None
    return Function(segment, unit, _tree(body[0].body[0] if margin else body[0]), _sast(segment, unit))


def _tree(function: ast.AST) -> Program:
    program, pending = Program(), [(function, 0, "")]
    for node, parent, role in pending:
        values = [value for _, value in ast.iter_fields(node) if not isinstance(value, ast.AST | list)]
        number = program.add(type(node).__name__, f"{type(node).__name__}{values}")
        if number:
            program.join(parent, number, role)
        pending += [(child, number, name) for name, child in _children(node)]
    return program


def _children(node: ast.AST) -> Iterator[tuple[str, ast.AST]]:
    for name, value in ast.iter_fields(node):
        for child in value if isinstance(value, list) else [value]:
            if isinstance(child, ast.AST):
                yield name, child


def _sast(segment: Segment, unit: int) -> Program:
    """The syntax tree, with an edge from each read of a variable to its binding."""
    program, nodes = Program(), segment.nodes[segment.unit_bounds[unit] : segment.unit_bounds[unit + 1]]
    labels = segment.labels.take(segment.label_ids.searchsorted(nodes["label"])).to_pylist()
    for label, (parent, kind, slot) in zip(labels, nodes[["parent", "kind", "slot"]].tolist(), strict=True):
        if number := program.add(str(kind), label):
            program.join(number - parent, number, slot)
    root = int(segment.unit_bounds[unit])
    for read in np.flatnonzero(nodes["kind"] == kinds.VARIABLE).tolist():
        binding = links.follow(segment.nodes, root + read, links.DEFINITION, links.NONE) - root
        if 0 <= binding < len(nodes):
            program.join(binding, read, "flow")
    return program

"""Which nodes of an excerpt have their words marked, whatever the language."""

from collections import defaultdict
from collections.abc import Set

from idiomary.sast import kinds, labels, slots
from idiomary.sast.graph import Graph
from idiomary.sast.labels import label_id

_NAMELESS_KINDS = frozenset(
    [kinds.VARIABLE, kinds.COLLECTION, kinds.TEMPLATE, kinds.STATEMENT, kinds.BLOCK, kinds.UNIT]
)
_UNNAMED = {label_id(labels.BOUND), label_id(labels.LONG_LITERAL)}


class Marks:
    def __init__(self, graph: Graph, marked: Set[int]) -> None:
        self._graph = graph
        self.nodes = {*marked, *(graph.twin(node) for node in marked if graph.kind(node) == kinds.DEFINITION)}
        # Where nothing else has a name, a variable is itself the API, as `self._mode` can be.
        self._has_variables = all(graph.kind(node) in _NAMELESS_KINDS for node in marked)
        # Each node of the pattern or above it, with its children that are too.
        self.kept: dict[int, set[int]] = defaultdict(set)
        for node in self.nodes:
            is_new = node not in self.kept
            self.kept.setdefault(node, set())
            while is_new and graph.slot(node) > slots.CLAUSE:
                child, node = node, graph.parent(node)
                is_new = node not in self.kept
                self.kept[node].add(child)

    def has_words(self, node: int) -> bool:
        """Whether a node is in the pattern, and its text is what other uses share with it."""
        if node not in self.nodes:
            return False
        kind = self._graph.kind(node)
        if kind == kinds.VARIABLE:
            return self._has_variables
        return kind != kinds.TEMPLATE and self._graph.label(node) not in _UNNAMED

    def has_name(self, unit: int) -> bool:
        """Whether the name of a function or a class is part of the pattern."""
        graph = self._graph
        if graph.kind(unit) != kinds.UNIT:
            return False
        return graph.twin(unit) in self.nodes and graph.label(graph.twin(unit)) != graph.label(unit)

    def core(self, statement: int) -> tuple[int, int]:
        """The least expression that holds all of a statement's pattern, and how deep it lies."""
        core, node, depth = statement, statement, 0
        while node not in self.nodes and len(self.kept.get(node, ())) == 1:
            (node,), depth = self.kept[node], depth + 1
            core = core if self._graph.kind(node) in (kinds.KEYWORD, kinds.FRAGMENT) else node
        return core, depth

"""The names that a piece of code leaves to its surroundings."""

from idiomary.sast import kinds, slots
from idiomary.sast.graph import Analysis, Graph, Use, UseKind


def unbound_in(analysis: Analysis) -> dict[str, list[Use]]:
    """The names that the code never binds, each with the calls that start from it."""
    graph, calls = analysis.graph, {call.node: call for call in analysis.calls}
    nodes = range(len(graph.nodes))
    bound = {graph.text(node) for node in nodes if graph.kind(node) == kinds.BINDING}
    found: dict[str, list[Use]] = {}
    for node in nodes:
        name = graph.text(node) if graph.kind(node) == kinds.VARIABLE else ""
        if name.isidentifier() and name not in bound:
            top = _applied_to(graph, node)
            if top != node and graph.kind(top) == kinds.CALL:
                found.setdefault(name, []).append(calls.get(top) or Use(top, name, "", "", UseKind.CALL))
    return found


def _applied_to(graph: Graph, node: int) -> int:
    """The first node above that is applied to this one and is no attribute, such as the call in `a.b.c()`."""
    while graph.slot(node) == slots.RECEIVER:
        node = graph.parent(node)
        if graph.kind(node) != kinds.ATTRIBUTE:
            break
    return node

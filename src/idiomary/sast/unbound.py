"""The names that a piece of code leaves to its surroundings."""

from idiomary.sast import kinds, slots
from idiomary.sast.graph import Analysis, Use, UseKind


def unbound_in(analysis: Analysis) -> dict[str, list[Use]]:
    """The names that the code never binds, each with the calls that start from it."""
    graph, calls = analysis.graph, {call.node: call for call in analysis.calls}
    nodes = range(len(graph.nodes))
    bound = {graph.text(node) for node in nodes if graph.kind(node) == kinds.BINDING}
    found: dict[str, list[Use]] = {}
    for node in nodes:
        if (
            graph.kind(node) == kinds.VARIABLE
            and (name := graph.text(node)).isidentifier()
            and name not in bound
        ):
            top = node
            while (
                graph.slot(top) == slots.RECEIVER and graph.kind(top := graph.parent(top)) == kinds.ATTRIBUTE
            ):
                pass
            if top != node and graph.kind(top) == kinds.CALL:
                found.setdefault(name, []).append(calls.get(top) or Use(top, name, "", "", UseKind.CALL))
    return found

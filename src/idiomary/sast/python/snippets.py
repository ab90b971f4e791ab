"""What a piece of code leaves to its surroundings."""

from idiomary.sast import kinds, slots
from idiomary.sast.python.modules import analyse


def unbound_names(code: str) -> dict[str, bool]:
    """The names that calls start from and that the code never binds, and whether each is itself called."""
    analysis = analyse(code, "snippet")
    graph = analysis.graph
    nodes = range(len(graph.nodes))
    bound = {graph.text(node) for node in nodes if graph.kind(node) == kinds.BINDING}
    found: dict[str, bool] = {}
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
                found[name] = graph.source[graph.span(node)[1] :].lstrip().startswith(b"(")
    return found


def import_statement(name: str, target: str) -> str:
    module, _, word = target.rpartition(".")
    return f"from {module} import {word} as {name}" if module else f"import {word} as {name}"

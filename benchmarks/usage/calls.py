"""The calls of a file, each with its name, its statement and its function."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from benchmarks.usage import syntax
from benchmarks.usage.names import Kind, Names


class Site(NamedTuple):
    kind: Kind
    name: str
    call: ast.Call
    statement: ast.stmt
    function: int | None  # The first line of the function around the call.


def find_sites(tree: ast.Module) -> list[Site]:
    """Statement after statement, in source order."""
    return list(_sites(tree.body, Names(tree), None, set()))


def _sites(block: list[ast.stmt], names: Names, function: int | None, variables: set[str]) -> Iterator[Site]:
    for statement in block:
        nodes = [node for part in syntax.header(statement) for node in ast.walk(part)]
        for call in nodes:
            if isinstance(call, ast.Call):
                yield Site(*names.resolve(call.func, variables), call, statement, function)
        if isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef):
            parameters = {node.arg for node in nodes if isinstance(node, ast.arg)}
            yield from _sites(statement.body, names, statement.lineno, parameters)
        elif isinstance(statement, ast.ClassDef):
            yield from _sites(statement.body, names, None, set())
        else:
            variables.update(
                node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
            )
            for inner in syntax.blocks(statement):
                yield from _sites(inner, names, function, variables)

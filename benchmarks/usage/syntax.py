"""Splits a statement into its own expressions (its header, if it is compound) and the blocks under it."""

import ast
from collections.abc import Iterator


def blocks(statement: ast.stmt) -> list[list[ast.stmt]]:
    """The blocks directly under a statement, in source order."""
    clauses = [statement, *getattr(statement, "handlers", ()), *getattr(statement, "cases", ())]
    found = [getattr(clause, "body", None) for clause in clauses]
    found += [getattr(statement, "orelse", None), getattr(statement, "finalbody", None)]
    return [block for block in found if block]


def header(statement: ast.stmt) -> list[ast.AST]:
    """The children of a statement that lie outside its blocks."""
    nested = (ast.stmt, ast.ExceptHandler, ast.match_case)
    return [child for child in ast.iter_child_nodes(statement) if not isinstance(child, nested)]


def imports(block: list[ast.stmt]) -> Iterator[ast.Import | ast.ImportFrom]:
    """The import statements at any depth."""
    for statement in block:
        if isinstance(statement, ast.Import | ast.ImportFrom):
            yield statement
        for inner in blocks(statement):
            yield from imports(inner)

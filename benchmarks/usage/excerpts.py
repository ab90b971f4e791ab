"""Cuts lines out of a file, rounded to whole statements so that they parse.

A compound statement keeps its header only if that is among the lines; otherwise its chosen statements stand
alone. The excerpt comes with all of the file's imports.
"""

import ast
import copy
from collections.abc import Set

from benchmarks.usage import syntax
from benchmarks.usage.scoring import Example


def excerpt(tree: ast.Module, lines: Set[int]) -> Example:
    code = ast.unparse(ast.Module(_cut(tree.body, lines), []))
    return Example(code, [ast.unparse(statement) for statement in syntax.imports(tree.body)])


def _cut(block: list[ast.stmt], lines: Set[int]) -> list[ast.stmt]:
    kept: list[ast.stmt] = []
    for statement in block:
        first = min(node.lineno for node in [statement, *getattr(statement, "decorator_list", ())])
        last = statement.end_lineno or first
        if syntax.is_inert(statement) or not any(first <= line <= last for line in lines):
            continue
        blocks = syntax.blocks(statement)
        if not blocks:
            kept.append(statement)
            continue
        header = range(first, max(statement.lineno + 1, blocks[0][0].lineno))
        if isinstance(statement, ast.Try | ast.TryStar) or lines.isdisjoint(header):
            kept += [inner for block in blocks for inner in _cut(block, lines)]
        else:
            kept.append(_cut_blocks(statement, lines))
    return kept


def _cut_blocks(statement: ast.stmt, lines: Set[int]) -> ast.stmt:
    statement = copy.copy(statement)
    if hasattr(statement, "body"):
        statement.body = _cut(statement.body, lines) or [ast.Expr(ast.Constant(...))]
    if hasattr(statement, "orelse"):
        statement.orelse = _cut(statement.orelse, lines)
    return statement

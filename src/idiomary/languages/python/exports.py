"""Read a module's `__all__`, where that needs no running."""

import ast

from idiomary.languages.python.interpreter import syntax_tree
from idiomary.sast.grammar import Syntax


def exported_names(source: bytes, module: Syntax) -> list[str] | None:
    """None unless every statement that mentions `__all__` sets or extends it with written strings."""
    names: list[str] | None = None
    position = source.find(b"__all__")
    while position >= 0:
        statement = module.first_child_for_byte(position)
        if statement is None:  # in the part of a broken file that could not be parsed
            return None
        if statement.type != "comment":
            is_subject = position == statement.start_byte
            tree = syntax_tree(source[position : statement.end_byte].decode()) if is_subject else None
            names = _after(tree.body[0], names) if tree else None
            if names is None:
                return None
        position = source.find(b"__all__", statement.end_byte)
    return names


def _after(statement: ast.stmt, names: list[str] | None) -> list[str] | None:
    match statement:
        case ast.Assign([ast.Name("__all__")], value) | ast.AnnAssign(ast.Name("__all__"), value=value):
            names = []
        case ast.AugAssign(ast.Name("__all__"), ast.Add(), value):
            pass
        case _:
            return None
    if names is None or not isinstance(value, ast.List | ast.Tuple):
        return None
    added = [
        each.value for each in value.elts if isinstance(each, ast.Constant) and isinstance(each.value, str)
    ]
    return names + added if len(added) == len(value.elts) else None

"""Names what is called, by one table of the imports anywhere in a file.

There are no types and no re-exports: a method on anything but an imported name is just ".name".
"""

import ast
import builtins
from collections.abc import Container
from enum import Enum, auto

from benchmarks.usage import syntax


class Kind(Enum):
    IMPORTED = auto()  # By an absolute import, so the name means the same in every repository.
    BUILTIN = auto()
    METHOD = auto()
    LOCAL = auto()  # Defined in the file, held in a variable, or imported relatively.


class Names:
    def __init__(self, tree: ast.Module) -> None:
        self._imports: dict[str, str] = {}
        for statement in syntax.imports(tree.body):
            for alias in statement.names:
                if isinstance(statement, ast.ImportFrom):
                    module = "." * statement.level + (statement.module or "")
                    self._imports[alias.asname or alias.name] = f"{module}.{alias.name}"
                elif alias.asname:
                    self._imports[alias.asname] = alias.name
                else:
                    package = alias.name.partition(".")[0]
                    self._imports[package] = package

    def resolve(self, node: ast.expr, variables: Container[str] = ()) -> tuple[Kind, str]:
        """What an expression names, where `variables` hide imports and builtins."""
        if isinstance(node, ast.Attribute):
            kind, owner = self.resolve(node.value, variables)
            return (kind, f"{owner}.{node.attr}") if kind is Kind.IMPORTED else (Kind.METHOD, f".{node.attr}")
        if not isinstance(node, ast.Name) or node.id in variables:
            return Kind.LOCAL, getattr(node, "id", "")
        if name := self._imports.get(node.id):
            return (Kind.LOCAL, node.id) if name.startswith(".") else (Kind.IMPORTED, name)
        return Kind.BUILTIN if hasattr(builtins, node.id) else Kind.LOCAL, node.id

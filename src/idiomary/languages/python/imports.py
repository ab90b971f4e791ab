"""Bind the names that imports bring. An import is a statement with no parts.

A broken import binds nothing: the parser would mend `from a.lambda import b` into one of `a.b`.
"""

import keyword
from itertools import accumulate

from idiomary.languages.python.parsing import handles
from idiomary.languages.python.scopes import Scope
from idiomary.languages.python.statements import StatementWalker
from idiomary.sast import kinds
from idiomary.sast.grammar import Syntax, parts
from idiomary.sast.graph import Import
from idiomary.sast.references import root
from idiomary.sast.scopes import Binding

_KEYWORDS = frozenset(keyword.kwlist)


class ImportWalker(StatementWalker):
    def __init__(self, source: bytes, scope: Scope, package: str) -> None:
        super().__init__(source, scope)
        self.package = package

    def alias(self, name: str, target: str) -> None:
        """Record what a name stands for, and that the target's first name is a top-level module."""
        self.aliases.update([(name, target), (root(target), root(target))])

    def bind_name(self, name: str, target: str, statement: str, spelling: str = "") -> None:
        scope = self.scope
        scope.bind(name, Binding(target, static=True))
        if statement and _can_be_written(f"{spelling or name}.{target}"):
            span = scope.module.span if name in scope.globals else scope.span
            self.imports.append(Import(spelling or name, target, statement, *span))

    def _imported(self, name: Syntax) -> tuple[str, str]:
        """A name in an import statement, and its alias if it has one."""
        if name.type == "aliased_import":
            original, *_, alias = parts(name)
            return self._imported(original)[0], self.text(alias)
        return ".".join(map(self.text, parts(name))), ""

    @handles("import_statement")
    def _import(self, syntax: Syntax, parent: int, slot: int) -> str:
        if syntax.has_error:
            return ""
        self.add(syntax, parent, slot, kinds.STATEMENT, "import #")
        for module, alias in map(self._imported, parts(syntax)):
            self.modules.update(accumulate(module.split("."), "{}.{}".format))
            if alias:
                self.bind_name(alias, module, f"import {module} as {alias}")
                self.alias(alias, module)
            else:
                self.bind_name(root(module), root(module), f"import {module}", spelling=module)
                self.alias(root(module), root(module))
        return ""

    @handles("import_from_statement")
    def _import_from(self, syntax: Syntax, parent: int, slot: int) -> str:
        if syntax.has_error:
            return ""
        self.add(syntax, parent, slot, kinds.STATEMENT, "import #")
        source, *names = parts(syntax)
        module = self._absolute("".join(self.text(source).replace("\\", "").split()))
        for part in names:
            if part.type == "wildcard_import":
                if module and module not in self.scope.module.stars:
                    self.scope.module.stars.append(module)
                    if _can_be_written(module):
                        self.imports.append(Import("*", module, f"from {module} import *", *self.scope.span))
                continue
            name, alias = self._imported(part)
            target = f"{module}.{name}".lstrip(".")
            statement = f"from {module} import {name}" if module else f"import {name}"
            renamed = alias and alias != name
            self.bind_name(alias or name, target, f"{statement} as {alias}" if renamed else statement)
            self.alias(alias or name, target)
        return ""

    def _absolute(self, module: str) -> str:
        name = module.lstrip(".")
        if level := len(module) - len(name):
            package = self.package.split(".")
            return ".".join(filter(None, [*package[: max(len(package) - level + 1, 0)], name]))
        return name


def _can_be_written(name: str) -> bool:
    """A folder may be called `lambda`, and Python 2 had modules called `async`."""
    return _KEYWORDS.isdisjoint(name.split("."))

"""Bind the names that imports bring.

An import binds the name in its package's own clause, which the file does not show. Nearly always that is the
end of the path. Where it is not, or two paths end alike, resolution settles which package a name means.
"""

import re
from collections import Counter

from idiomary.languages.braces.walker import BraceWalker, Dialect, handles
from idiomary.languages.go.conventions import CONVENTIONS
from idiomary.languages.go.packages import likely_names
from idiomary.languages.go.resolution import PACKAGE
from idiomary.languages.go.scopes import Scope
from idiomary.sast import kinds
from idiomary.sast.grammar import Syntax, parts
from idiomary.sast.graph import Import
from idiomary.sast.scopes import Binding

_PATH = re.compile(r"[\w~-]+(?:[./][\w~-]+)*")
_QUALIFIER = re.compile(rb"(?<![\w.\"/-])([a-z_]\w*+)\.[A-Z]")
_MAX_CHECKED = 200  # imports, each of which may take a search of the whole file
_MAX_DOUBTFUL = 8  # imports; a file with more has imports that it does not use


class ImportWalker(BraceWalker[Scope]):
    def __init__(self, dialect: Dialect, source: bytes, scope: Scope) -> None:
        super().__init__(dialect, source, scope)
        self.library = CONVENTIONS.library_types()
        self._unnamed: list[str] = []

    @handles("package_clause")
    def package(self, syntax: Syntax, parent: int, slot: int) -> str:
        name, path = self.text(parts(syntax)[-1]), self.scope.module.name
        self.outline.values[f"{path}.{PACKAGE}.{name}"] = []
        if name.isidentifier() and name != "main" and not name.endswith("_test"):
            self.aliases.add((name, path))
        return ""

    @handles("import_declaration")
    def import_declaration(self, syntax: Syntax, parent: int, slot: int) -> str:
        self.add(syntax, parent, slot, kinds.STATEMENT, "import #")
        for part in parts(syntax):
            for each in parts(part) if part.type == "import_spec_list" else [part]:
                if each.type == "import_spec" and not each.has_error:
                    self._import(each)
        return ""

    def _import(self, syntax: Syntax) -> None:
        path = self.text(syntax.child_by_field_name("path"))[1:-1]
        name = self.text(written) if (written := syntax.child_by_field_name("name")) else ""
        if not _PATH.fullmatch(path) or name == "_":
            return
        if name == ".":
            self.scope.dot_imports.append(path)
            self.imports.append(Import("*", path, f'import . "{path}"', *self.scope.span))
        elif name:
            self._bind_package(name, path, f'import {name} "{path}"')
        elif path in CONVENTIONS.standard_libraries:
            self._bind_package(likely_names(path)[0], path, f'import "{path}"')
        else:
            self._unnamed.append(path)

    def _bind_package(self, name: str, path: str, statement: str) -> None:
        self.scope.bind(name, Binding(path, static=True))
        self.modules.add(path)
        self.aliases.add((name, path))
        self.imports.append(Import(name, path, statement, *self.scope.span))

    def name_packages(self) -> None:
        """Bind the imports that have no name of their own, once all are known. Each must be used."""
        scope, paths, self._unnamed = self.scope, self._unnamed, []
        guesses = {path: likely_names(path)[0] for path in paths[_MAX_CHECKED:]}
        guesses |= {path: self._likely_name(path) for path in paths[:_MAX_CHECKED]}
        counts, doubtful = Counter(guesses.values()), []
        for path, name in guesses.items():
            if name and counts[name] == 1:
                self._bind_package(name, path, f'import "{path}"')
            else:
                doubtful.append(path)
        if not 0 < len(doubtful) <= _MAX_DOUBTFUL:
            return
        scope.has_open_names = True
        choice = f"{PACKAGE}[{','.join([scope.name, *doubtful])}]"
        for name in sorted(
            {each.decode() for each in _QUALIFIER.findall(self.source)} - scope.bindings.keys()
        ):
            scope.bind(name, Binding(f"{choice}.{name}", static=True))
            spelled = [path for path in doubtful if len(name) > 2 and name in re.sub(r"\W", "", path)]
            if len(spelled) == 1:
                self.aliases.add((name, spelled[0]))
                self.imports.append(Import(name, spelled[0], f'import "{spelled[0]}"', *scope.span))

    def _likely_name(self, path: str) -> str:
        free = (name for name in likely_names(path) if name not in self.scope.bindings)
        return next((name for name in free if self._qualifies(name.encode() + b".")), "")

    def _qualifies(self, prefix: bytes) -> bool:
        at = self.source.find(prefix)
        while at > 0 and not _QUALIFIER.match(self.source, at):
            at = self.source.find(prefix, at + 1)
        return at > 0

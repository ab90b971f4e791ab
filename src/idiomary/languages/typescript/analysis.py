"""Analyse one file. JavaScript is read with the grammar of TSX, which holds all of it."""

import re
from collections.abc import Mapping
from functools import cache, partial

import tree_sitter_typescript

from idiomary.languages.braces.walker import Dialect
from idiomary.languages.typescript.builtins import DEFAULT
from idiomary.languages.typescript.files.paths import DECLARATIONS, TYPESCRIPT
from idiomary.languages.typescript.repairs import repair, surely_needs_repair, without_tag_types
from idiomary.languages.typescript.walker.exports import ExportWalker
from idiomary.languages.typescript.walker.jsdoc import Tag, declaring_comments, tags_in
from idiomary.languages.typescript.walker.scopes import Scope, type_key
from idiomary.sast.grammar import Syntax
from idiomary.sast.graph import Analysis, Import
from idiomary.sast.references import last_word
from idiomary.sast.scopes import Binding
from idiomary.sast.typed import notation
from idiomary.sources import NO_TARGETS

_TYPE_IMPORT = re.compile(r"""@import\s+([^"'@]+?)\s+from\s+["']([^"']+)["']""")
_IMPORTED = re.compile(r"([\w$]+|\*)(?:\s+as\s+([\w$]+))?")
_OWN_EXPORTS = re.compile(r"^builtins\.(module\.)?exports(?=\.)")
_COMPILED = re.compile(rb"\n//# sourceMappingURL=")


def analyse(text: str, module: str, path: str = "", targets: Mapping[str, str] = NO_TARGETS) -> Analysis:
    source, is_typescript = text.encode(), path.endswith(TYPESCRIPT)
    has_jsx = path.endswith("x") or not is_typescript
    dialect = dialect_of(has_jsx=has_jsx)
    parsed = without_tag_types(source) if is_typescript or not path else source
    if not has_jsx and surely_needs_repair(source):  # This saves a parse that would fail.
        parsed = repair(parsed)
    tree = dialect.read(
        parsed, "TypeScript" if is_typescript else "JavaScript", partial(repair, has_jsx=has_jsx)
    )
    walker = _FileWalker(dialect, source, Scope(module, None, (0, len(source))), targets)
    walker.is_javascript = not is_typescript
    walker.is_ambient = path.endswith(DECLARATIONS)
    walker.outdated = _COMPILED.search(source) is not None
    return walker.analysis(tree)


@cache
def dialect_of(*, has_jsx: bool) -> Dialect:
    grammar = tree_sitter_typescript.language_tsx if has_jsx else tree_sitter_typescript.language_typescript
    dialect = Dialect(grammar(), _FileWalker, indexed="object", member="property")
    dialect.inferred |= dialect.kinds("generator_function", "array")
    return dialect


class _FileWalker(ExportWalker):
    is_ambient = False

    def module(self, tree: Syntax) -> None:
        comments = list(declaring_comments(self.source)) if self.is_javascript else []
        for comment in comments:
            self._bind_documented(comment)
        self.statements(tree.named_children, 0)
        for comment in comments:
            self._declare_documented(tags_in(comment))
        self.walk_pending()
        self._publish()
        if b"exports." in self.source:
            for uses in (self.calls, self.other_uses):
                uses[:] = [
                    (node, word, _OWN_EXPORTS.sub(self.scope.name, path), receiver, kind)
                    for node, word, path, receiver, kind in uses
                ]

    def _publish(self) -> None:
        """Say which definitions are the module's own, and how the others are imported."""
        module, values = self.scope.name, self.outline.values
        if not self.exported and not self.outline.stars:  # a script, whose names are global
            return
        if not self.outline.stars and not self.is_ambient:
            self.outline.exports = sorted(self.exported - {DEFAULT})
        public = {f"{module}.{word}" for word in self.exported}
        public.update(origin for name in list(public) for origin in values.get(name, ()))
        for number, definition in enumerate(self.definitions):
            top = ".".join([module, definition.name[len(module) + 1 :].partition(".")[0]])
            if top not in public and not self.is_ambient:
                self.definitions[number] = definition._replace(is_private=True)
        default = "".join(values.get(f"{module}.{DEFAULT}", ()))
        for name in sorted(public):
            word = last_word(name)
            if name == f"{module}.{word}" and word != DEFAULT and (word in self.exported or name == default):
                clause = f"{{ {word} }}" if word in self.exported else word
                self.imports.append(Import(word, name, f'import {clause} from "{module}";', *self.scope.span))

    # Types that comments declare

    def _bind_documented(self, comment: str) -> None:
        for clause, specifier in _TYPE_IMPORT.findall(comment):
            module, (whole, _, named) = self.module_named(specifier), clause.partition("{")
            targets = {alias or name: module for name, alias in _IMPORTED.findall(whole)}
            targets |= {alias or name: f"{module}.{name}" for name, alias in _IMPORTED.findall(named)}
            for word, target in targets.items():
                for key in (word, type_key(word)):
                    self.scope.bind(key, Binding(target.removesuffix(f".{DEFAULT}"), static=True))
        for tag in tags_in(comment):
            if tag.kind in ("typedef", "callback") and tag.name:
                self.scope.define(tag.name, is_value=False, is_type=True)

    def _declare_documented(self, tags: list[Tag]) -> None:
        outer, name, rest = self.scope.variables, "", tags
        variables = self.type_variables(None, 0, tags)
        for position, tag in enumerate(tags):
            if tag.kind not in ("typedef", "callback") or not tag.name:
                continue
            name, rest = f"{self.scope.name}.{tag.name}", tags[position + 1 :]
            rest = rest[
                : next((at for at, each in enumerate(rest) if each.kind in ("typedef", "callback")), None)
            ]
            fields = [each for each in rest if each.kind == "property" and "." not in each.name]
            if fields:
                self.declare_type(name, [], variables)
                for field in fields:
                    self.hold(f"{name}.{field.name}", self.documented_type(field.type))
            elif name not in self.outline.types:
                parameters = [self.documented_type(each.type) for each in rest if each.kind == "param"]
                function = notation.function(self.tagged_type(rest, "returns"), parameters)
                meaning = function if tag.kind == "callback" else self.documented_type(tag.type)
                notation.declare_alias(self.outline, name, meaning, variables)
        self.scope.variables = outer

"""Bind what a module imports, in ES modules and in CommonJS.

A module's own name stands for its default export, so `import x from "m"`, `import * as x from "m"` and
`require("m")` all give the reference `m`.
"""

import re
from typing import NamedTuple

from idiomary.languages.braces.walker import handles
from idiomary.languages.typescript.builtins import DEFAULT, NAMESPACE, PROMISE
from idiomary.languages.typescript.conventions import NODE_MODULES
from idiomary.languages.typescript.walker.declarations import DeclarationWalker
from idiomary.languages.typescript.walker.scopes import type_key
from idiomary.languages.typescript.walker.types import WORD
from idiomary.sast import kinds
from idiomary.sast.grammar import Syntax, parts
from idiomary.sast.graph import Import
from idiomary.sast.scopes import Binding
from idiomary.sast.typed.notation import instance, member

IMPORT = "import #"

_LOADED = re.compile(
    rb"""(?P<call>require|(?:await )?import)\(\s*["'`](?P<specifier>[^"'`$\n]+)["'`]\s*\)"""
    rb"(?P<default>\.default\b)?(?P<words>(?:\.[\w$]+)*)"
)
_MAX_PATTERN = 2000  # bytes before the `require` of a declaration


class Loaded(NamedTuple):
    """An expression such as `require("m").a` or `await import("m")`."""

    reference: str
    text: str  # as any file could write it


class ImportWalker(DeclarationWalker):
    def bind_import(self, word: str, target: str, statement: str) -> None:
        if not WORD.fullmatch(word):  # in broken code
            return
        binding = Binding(target := target.removesuffix(f".{DEFAULT}"), static=True)
        self.scope.bind(word, binding)
        self.scope.bind(type_key(word), binding)
        self.aliases.add((word, target))
        self.imports.append(Import(word, target, statement, *self.scope.span))
        if target in NODE_MODULES:
            self.modules.add(target)

    @handles("import_statement")
    def _import(self, syntax: Syntax, parent: int, slot: int) -> str:
        self.add(syntax, parent, slot, kinds.STATEMENT, IMPORT)
        clause = next(iter(parts(syntax)), syntax)
        written = syntax.child_by_field_name("source") or clause.child_by_field_name("source")
        if not written:
            return ""
        module = self.module_named(specifier := self.text(written)[1:-1])
        start = "import type" if self.source.startswith(b"import type ", syntax.start_byte) else "import"
        end = f'from "{self.targets.get(specifier, specifier)}";'
        for part in parts(clause):
            if (kind := part.type) == "identifier":
                self.bind_import(word := self.text(part), module, f"{start} {word} {end}")
            elif kind == "namespace_import":
                self.bind_import(word := self.text(part.children[-1]), module, f"{start} * as {word} {end}")
                self.modules.add(module)
            elif kind == "named_imports":
                for each in parts(part):
                    if (names := parts(each)) and (name := self.member_word(names[0])):
                        statement = f"{start} {{ {self.text(each)} }} {end}"
                        self.bind_import(self.text(names[-1]), f"{module}.{name}", statement)
        return ""

    @handles("import_alias")
    def _import_alias(self, syntax: Syntax, parent: int, slot: int) -> str:
        self.add(self.whole(syntax), parent, slot, kinds.STATEMENT, IMPORT)
        names = [self.text(each) for each in parts(syntax)]
        head, dot, rest = "".join(names[-1].split()).partition(".")
        target = self.scope.find(type_key(head)).origin + dot + rest
        self.bind_import(names[0], target, self.text(syntax))
        self.hold(member(self.scope.name, names[0]), target)
        return ""

    def loaded(self, syntax: Syntax | None) -> Loaded | None:
        if not (found := syntax and _LOADED.fullmatch(self.source, *syntax.byte_range)):
            return None
        specifier = found["specifier"].decode()
        text = found[0].decode().replace(specifier, self.targets.get(specifier, specifier), 1)
        return Loaded(self.module_named(specifier) + found["words"].decode(), text)

    def declaration(self, syntax: Syntax, parent: int, slot: int) -> str:
        start, end = syntax.byte_range
        head = self.source[start : min(end, start + _MAX_PATTERN)]
        if self.wrapper or (b"require(" not in head and b"await import(" not in head):
            return super().declaration(syntax, parent, slot)
        declarators = parts(syntax)
        loaded = [
            found for each in declarators if (found := self.loaded(each.child_by_field_id(self.fields.value)))
        ]
        if len(loaded) < len(declarators) or any(each.text.startswith("import") for each in loaded):
            return super().declaration(syntax, parent, slot)
        self.add(syntax, parent, slot, kinds.STATEMENT, IMPORT)
        for declarator, (reference, text) in zip(declarators, loaded, strict=True):
            self._bind_loaded(declarator.child(0), reference, "const ", f" = {text};")
        return ""

    def _bind_loaded(self, pattern: Syntax, target: str, before: str, after: str) -> None:
        """`before` and `after` make a statement of the pattern."""
        if not pattern.child_count:
            self.bind_import(word := self.text(pattern), target, before + word + after)
        for part in parts(pattern) if pattern.type == "object_pattern" else ():
            key, *rest = parts(part) or [part]
            word = self.member_word(key)
            inner, start = (rest[-1], f"{{ {word}: ") if part.type == "pair_pattern" else (key, "{ ")
            self._bind_loaded(inner, f"{target}.{word}" if word else target, before + start, " }" + after)

    def call_expression(self, syntax: Syntax, parent: int, slot: int) -> str:
        if not (
            self.source.startswith((b"require(", b"import("), syntax.start_byte)
            and (found := self.loaded(syntax))
        ):
            return super().call_expression(syntax, parent, slot)
        if found.text.startswith("import"):
            self.add(syntax, parent, slot, kinds.OPERATOR, IMPORT)
            return instance(PROMISE, member(found.reference, NAMESPACE))
        self.add(syntax, parent, slot, kinds.NAME, found.reference)
        return found.reference

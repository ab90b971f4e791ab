"""Bind what a module imports, and note what it exports, in ES modules and in CommonJS.

A module's own name stands for its default export, so `import x from "m"`, `import * as x from "m"` and
`require("m")` all give the reference `m`.
"""

import re
from collections.abc import Mapping

from idiomary.languages.braces.walker import Dialect, handles
from idiomary.languages.typescript.builtins import DEFAULT, NAMESPACE, PROMISE
from idiomary.languages.typescript.conventions import NODE_MODULES
from idiomary.languages.typescript.walker.declarations import DeclarationWalker
from idiomary.languages.typescript.walker.scopes import Scope, type_key
from idiomary.languages.typescript.walker.types import WORD
from idiomary.sast import kinds, labels, slots
from idiomary.sast.grammar import Syntax, parts
from idiomary.sast.graph import Import
from idiomary.sast.references import last_word
from idiomary.sast.scopes import Binding
from idiomary.sast.typed.notation import instance

_LOADED = re.compile(rb"""(?:require|(?:await\s+)?import)\(\s*["'`]([^"'`$\n]+)["'`]\s*\)((?:\.[\w$]+)*)""")
_ASSIGNED = re.compile(rb"(module\.exports|[\w$]+)(\.prototype)?(?:\.([\w$]+))?")
_EXPORTS = (b"module.exports", b"exports")


class ModuleWalker(DeclarationWalker):
    def __init__(self, dialect: Dialect, source: bytes, scope: Scope, targets: Mapping[str, str]) -> None:
        super().__init__(dialect, source, scope, targets)
        self.exported: set[str] = set()  # the words that others may import

    # Imports

    def bind_import(self, word: str, target: str, statement: str) -> None:
        target = target.removesuffix(f".{DEFAULT}")
        binding = Binding(target, static=True)
        self.scope.bind(word, binding)
        self.scope.bind(type_key(word), binding)
        self.aliases.add((word, target))
        self.imports.append(Import(word, target, statement, *self.scope.span))
        if target in NODE_MODULES:
            self.modules.add(target)

    def _source_of(self, written: Syntax) -> tuple[str, str]:
        """A module's name, and a specifier for it that holds in any file."""
        specifier = self.text(written)[1:-1]
        module = self.module_named(specifier)
        return module, module if specifier in self.targets else specifier

    @handles("import_statement")
    def _import(self, syntax: Syntax, parent: int, slot: int) -> str:
        self.add(syntax, parent, slot, kinds.STATEMENT, "import #")
        clause = next(iter(parts(syntax)), syntax)
        written = syntax.child_by_field_name("source") or clause.child_by_field_name("source")
        if not written or clause == written:
            return ""
        module, specifier = self._source_of(written)
        is_type = self.source.startswith(b"import type ", syntax.start_byte)
        start, end = "import type" if is_type else "import", f'from "{specifier}";'
        for part in parts(clause):
            if (kind := part.type) == "identifier":
                self.bind_import(word := self.text(part), module, f"{start} {word} {end}")
            elif kind == "namespace_import":
                self.bind_import(word := self.text(parts(part)[-1]), module, f"{start} * as {word} {end}")
                self.modules.add(module)
            elif kind == "named_imports":
                for each in parts(part):
                    if (names := parts(each)) and (name := self.member_word(names[0])):
                        statement = f"{start} {{ {self.text(each)} }} {end}"
                        self.bind_import(self.text(names[-1]), f"{module}.{name}", statement)
        return ""

    @handles("import_alias")
    def _import_alias(self, syntax: Syntax, parent: int, slot: int) -> str:
        self.add(self.whole(syntax), parent, slot, kinds.STATEMENT, "import #")
        word, written = (self.text(each) for each in (syntax.named_children[0], syntax.named_children[-1]))
        head, dot, rest = "".join(written.split()).partition(".")
        self.bind_import(
            word, target := self.scope.find(type_key(head)).origin + dot + rest, self.text(syntax)
        )
        self.hold(f"{self.scope.name}.{word}", target)
        return ""

    def _loaded(self, syntax: Syntax | None) -> tuple[str, str] | None:
        """For `require("m").a` or `await import("m")`, its reference and a way to write it anywhere."""
        found = _LOADED.fullmatch(self.source, *syntax.byte_range) if syntax else None
        if not found:
            return None
        specifier, words = found[1].decode(), found[2].decode()
        module = self.module_named(specifier)
        written = (
            found[0].decode().replace(specifier, module, 1)
            if specifier in self.targets
            else found[0].decode()
        )
        return module + words.removeprefix(
            f".{DEFAULT}" if f"{words}.".startswith(f".{DEFAULT}.") else ""
        ), written

    def declaration(self, syntax: Syntax, parent: int, slot: int) -> str:
        start, end = syntax.byte_range
        if self.wrapper or not _LOADED.search(self.source, start, min(end, start + 2000)):
            return super().declaration(syntax, parent, slot)
        declarators = parts(syntax)
        loaded = [self._loaded(each.child_by_field_id(self.fields.value)) for each in declarators]
        if not all(each and not each[1].startswith("import") for each in loaded):
            return super().declaration(syntax, parent, slot)
        self.add(syntax, parent, slot, kinds.STATEMENT, "import #")
        for declarator, found in zip(declarators, filter(None, loaded), strict=True):
            self._bind_loaded(declarator.child(0), found[0], f"const {{}} = {found[1]};")
        return ""

    def _bind_loaded(self, pattern: Syntax, target: str, statement: str) -> None:
        """`statement` has braces where the pattern goes."""
        if pattern.type != "object_pattern":
            if WORD.fullmatch(word := self.text(pattern)):
                self.bind_import(word, target, statement.replace("{}", word, 1))
            return
        for part in parts(pattern):
            key, *rest = parts(part) or [part]
            is_pair, word = part.type == "pair_pattern", self.member_word(key)
            inner = statement.replace("{}", f"{{ {word}: {{}} }}" if is_pair else "{ {} }", 1)
            self._bind_loaded(rest[-1] if is_pair else key, f"{target}.{word}" if word else target, inner)

    def call_expression(self, syntax: Syntax, parent: int, slot: int) -> str:
        if self.source.startswith((b"require(", b"import("), syntax.start_byte) and (
            found := self._loaded(syntax)
        ):
            if found[1].startswith("import"):
                self.add(syntax, parent, slot, kinds.OPERATOR, "import #")
                return instance(PROMISE, f"{found[0]}.{NAMESPACE}")
            self.add(syntax, parent, slot, kinds.NAME, found[0])
            return found[0]
        return super().call_expression(syntax, parent, slot)

    # Exports

    def export(self, word: str, target: str) -> None:
        module = self.scope.name
        if word and target != module:
            self.hold(f"{module}.{word}", target)
            if not self.scope.parent:
                self.exported.add(word)
            if target and "(" not in target and target != f"{module}.{word}":
                self.aliases.add((last_word(module) if word == DEFAULT else word, target))

    def _meaning(self, word: str) -> str:
        """A name's value, or else its type."""
        binding = (
            self.scope.bindings.get(word) or self.scope.bindings.get(type_key(word)) or self.scope.find(word)
        )
        return binding.name or binding.origin

    @handles("export_statement")
    def _export(self, syntax: Syntax, parent: int, slot: int) -> str:
        if declaration := syntax.child_by_field_name("declaration"):
            words, known, self.wrapper = (
                self.hoisted.pop(declaration.start_byte, []),
                len(self.outline.values),
                syntax,
            )
            self.walk(declaration, parent, slot)
            self.wrapper = None
            words = words or [last_word(name) for name in list(self.outline.values)[known:]]
            if self.source[syntax.start_byte : declaration.start_byte].rstrip().endswith(b"default"):
                self.export(DEFAULT, self._meaning(words[0]) if words else "")
            elif not self.scope.parent:
                self.exported.update(words)
            return ""
        children, written = parts(syntax), syntax.child_by_field_name("source")
        if not written and children and children[-1].type != "export_clause":
            if not self.source.startswith(b"export as ", syntax.start_byte):
                self._export_default(syntax, children[-1], parent)
            return ""
        self.add(syntax, parent, slot, kinds.STATEMENT, "import #")
        module, listed = self._source_of(written)[0] if written else "", children[0] if children else syntax
        if listed.type == "export_clause":
            for names in filter(None, map(parts, parts(listed))):
                word = self.member_word(names[0])
                target = f"{module}.{word}".removesuffix(f".{DEFAULT}") if module else self._meaning(word)
                self.export(self.member_word(names[-1]), target)
        elif listed.type == "namespace_export":
            self.export(self.member_word(listed.children[-1]), f"{module}.{NAMESPACE}")
        elif module and not self.scope.parent:
            self.outline.stars.append(module)
        return ""

    def _export_default(self, whole: Syntax, value: Syntax, parent: int, *, is_module: bool = False) -> None:
        """What has no name gets that of its file. With `is_module`, an object's members are the exports."""
        scope, own = self.scope, value.child_by_field_id(self.fields.name)
        word = self.text(own) if own else re.sub(r"[^\w$]+", "_", scope.name.rpartition("/")[2])
        is_taken = word in scope.bindings or f"{scope.name}.{word}" in self.outline.values
        name = f"{scope.name}.{DEFAULT if is_taken else word}"
        if not self.define_value(whole, value, parent, name):
            node = self.add(whole, parent, slots.BODY, kinds.STATEMENT, "export #")
            if is_module and value.type == "object":
                self.named_value(value, node, slots.VALUE, scope.name)
                keys = (self.key_and_value(each)[0] for each in parts(value))
                for key in filter(None, (self.member_word(key) for key in keys if key)):
                    self.export(
                        key, "".join(self.outline.values.get(f"{scope.name}.{key}", [f"{scope.name}.{key}"]))
                    )
                return
            origin = self.named_value(value, node, slots.VALUE, name)
            if value.kind_id in self.dialect.identifiers:
                name = self._meaning(self.text(value))
            elif is_taken and re.search(rf"\({re.escape(word)}[,)]", self.text(value)):
                name = self._meaning(word)  # `memo(Button)` is the button, to those who use it
            elif self._loaded(value):
                self.outline.stars.append(name := origin)
            else:
                self.hold(name, origin)
        self.export(DEFAULT, name)

    def assignment(self, syntax: Syntax, parent: int, slot: int) -> str:
        """At the top of a file, `exports.a = b` and `A.prototype.b = c` are declarations."""
        scope, value = self.scope, syntax.child_by_field_id(self.fields.right)
        target = syntax.child_by_field_id(self.fields.left)
        is_top = not scope.parent and not scope.blocks and syntax.type == "assignment_expression"
        found = (
            _ASSIGNED.fullmatch(self.source, *target.byte_range) if is_top and slot == slots.BODY else None
        )
        while (
            found and value.type == "assignment_expression" and self.text(value.child(0)).encode() in _EXPORTS
        ):
            value = value.child_by_field_id(self.fields.right)
        if found and found[0] in _EXPORTS:
            self._export_default(syntax, value, parent, is_module=True)
            return ""
        owner = found and (scope.name if found[1] in _EXPORTS else self._meaning(found[1].decode()))
        if not (found and owner and f"{owner}.".startswith(f"{scope.name}.") and (found[2] or found[3])):
            return super().assignment(syntax, parent, slot)
        name = f"{owner}.{found[3].decode()}" if found[3] else owner
        if found[2]:
            self.declare_type(owner)
        if not self.define_value(syntax, value, parent, name, this=instance(owner) if found[2] else owner):
            node = self.add(syntax, parent, slot, kinds.STATEMENT, labels.ASSIGNMENT)
            origin = self.named_value(value, node, slots.VALUE, name)
            self.add(target, node, slots.TARGET, kinds.BINDING, labels.BOUND)
            if found[3] and origin and name not in self.outline.values:
                (self.export(last_word(name), origin) if owner == scope.name else self.hold(name, origin))
        if owner == scope.name:
            self.exported.add(last_word(name))
        return ""

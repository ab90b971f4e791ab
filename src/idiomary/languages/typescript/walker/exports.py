"""Note what a module exports, in ES modules and in CommonJS."""

import re
from collections.abc import Mapping
from itertools import islice

from idiomary.languages.braces.walker import Dialect, handles
from idiomary.languages.typescript.builtins import DEFAULT, NAMESPACE
from idiomary.languages.typescript.walker.functions import Declaration
from idiomary.languages.typescript.walker.imports import IMPORT, ImportWalker
from idiomary.languages.typescript.walker.scopes import Scope, type_key
from idiomary.sast import kinds, labels, slots
from idiomary.sast.grammar import Syntax, parts
from idiomary.sast.references import last_word
from idiomary.sast.typed.notation import instance, member

_EXPORTS = ("module.exports", "exports")
_MEMBER = re.compile(r"(?P<owner>module\.exports|[\w$]+)(?P<prototype>\.prototype)?(?:\.(?P<word>[\w$]+))?")


class ExportWalker(ImportWalker):
    def __init__(self, dialect: Dialect, source: bytes, scope: Scope, targets: Mapping[str, str]) -> None:
        super().__init__(dialect, source, scope, targets)
        self.exported: set[str] = set()  # the words that other modules may import

    def _export(self, word: str, target: str) -> None:
        scope = self.scope
        if not word or target == scope.name:
            return
        self.hold(name := f"{scope.name}.{word}", target)
        if not scope.parent:
            self.exported.add(word)
        if target not in ("", name) and "(" not in target and "<" not in target:
            self.aliases.add((last_word(scope.name) if word == DEFAULT else word, target))

    def _meaning(self, word: str) -> str:
        """A name's value, or else its type."""
        scope = self.scope
        binding = scope.bindings.get(word) or scope.bindings.get(type_key(word)) or scope.find(word)
        return binding.name or binding.origin

    @handles("export_statement")
    def _export_statement(self, syntax: Syntax, parent: int, slot: int) -> str:
        children, field = parts(syntax), syntax.child_by_field_name
        if declaration := field("declaration"):
            self._export_declaration(syntax, declaration, parent, slot)
        elif field("source") or not children or children[-1].type == "export_clause":
            self.add(syntax, parent, slot, kinds.STATEMENT, IMPORT)
            self._export_names(children[0] if children else syntax, field("source"))
        elif not self.source.startswith(b"export as ", syntax.start_byte):
            self._export_default(syntax, children[-1], parent)
        return ""

    def _export_declaration(self, whole: Syntax, declaration: Syntax, parent: int, slot: int) -> None:
        values, self.wrapper = self.outline.values, whole
        known = len(values)
        self.walk(declaration, parent, slot)
        self.wrapper = None
        words = [word for word, _ in self.declared(declaration)]
        if self.source[whole.start_byte : declaration.start_byte].rstrip().endswith(b"default"):
            self._export(DEFAULT, self._meaning(words[0]) if words else "")
        elif not self.scope.parent:  # Only the outline knows what a pattern has declared.
            self.exported.update(words or map(last_word, islice(reversed(values), len(values) - known)))

    def _export_names(self, listed: Syntax, source: Syntax | None) -> None:
        module = self.module_named(self.text(source)[1:-1]) if source else ""
        if listed.type == "export_clause":
            for names in filter(None, map(parts, parts(listed))):
                word = self.member_word(names[0]) or DEFAULT
                target = member(module, word).removesuffix(f".{DEFAULT}") or self._meaning(word)
                self._export(self.member_word(names[-1]), target)
        elif listed.type == "namespace_export":
            self._export(self.member_word(listed.children[-1]), member(module, NAMESPACE))
        elif module and not self.scope.parent:
            self.outline.stars.append(module)

    def _export_default(self, whole: Syntax, value: Syntax, parent: int) -> None:
        """What has no name gets that of its file, if that is free."""
        scope, own = self.scope, value.child_by_field_id(self.fields.name)
        word = self.text(own) if own else re.sub(r"[^\w$]+", "_", scope.name.rpartition("/")[2])
        is_taken = word in scope.bindings or f"{scope.name}.{word}" in self.outline.values
        name = f"{scope.name}.{DEFAULT if is_taken else word}"
        if self.define_value(Declaration(whole.byte_range, parent, slots.BODY, name), value):
            if own and not is_taken:
                scope.define(word, is_type=True)
        else:
            origin = self.named_value(
                value, self.add(whole, parent, slots.BODY, kinds.STATEMENT, "export #"), name
            )
            if value.kind_id in self.dialect.identifiers:
                name = self._meaning(self.text(value))
            elif is_taken and re.search(rf"\({re.escape(word)}[,)]", self.text(value)):
                name = self._meaning(word)  # `memo(Button)` is the button, to those who use it.
            elif self.loaded(value):
                self.outline.stars.append(name := origin)
            else:
                self.hold(name, origin)
        self._export(DEFAULT, name)

    # CommonJS

    def assignment(self, syntax: Syntax, parent: int, slot: int) -> str:
        """At the top of a file, `exports.a = b` and `A.prototype.b = c` are declarations."""
        scope = self.scope
        if scope.parent or scope.blocks or syntax.type != "assignment_expression":
            return super().assignment(syntax, parent, slot)
        target, value = map(syntax.child_by_field_id, (self.fields.left, self.fields.right))
        while value.type == "assignment_expression" and self.text(value.child(0)) in _EXPORTS:
            value = value.child_by_field_id(self.fields.right)
        if (written := self.text(target)) in _EXPORTS and slot != slots.BODY:  # `var app = exports = {}`
            variable = syntax.parent.child_by_field_id(self.fields.name)
            self._export(DEFAULT, self._meaning(self.text(variable)) if variable else "")
            return self.walk(value, parent, slot)
        if written in _EXPORTS and value.type == "object":
            self._export_members(syntax, value, parent)
        elif written in _EXPORTS:
            self._export_default(syntax, value, parent)
        elif not (slot == slots.BODY and self._define_member(syntax, written, value, parent)):
            return super().assignment(syntax, parent, slot)
        return ""

    def _export_members(self, whole: Syntax, value: Syntax, parent: int) -> None:
        module = self.scope.name
        self.named_value(value, self.add(whole, parent, slots.BODY, kinds.STATEMENT, "export #"), module)
        for key, _ in map(self.key_and_value, parts(value)):
            if word := key and self.member_word(key):
                self._export(word, "".join(self.outline.values.get(f"{module}.{word}", [f"{module}.{word}"])))

    def _define_member(self, whole: Syntax, target: str, value: Syntax, parent: int) -> bool:
        """Say whether the target is a member of something that this module defines."""
        module, found = self.scope.name, _MEMBER.fullmatch(target)
        if not found or not (found["word"] or found["prototype"]):
            return False
        owner = module if found["owner"] in _EXPORTS else self._meaning(found["owner"])
        if not f"{owner}.".startswith(f"{module}."):
            return False
        name = member(owner, found["word"]) if found["word"] else owner
        if found["prototype"]:
            self.declare_type(owner)
        this = instance(owner) if found["prototype"] else owner
        origin = name
        if not self.define_value(Declaration(whole.byte_range, parent, slots.BODY, name), value, this):
            node = self.add(whole, parent, slots.BODY, kinds.STATEMENT, labels.ASSIGNMENT)
            origin = self.named_value(value, node, name)
            self.add(whole.child(0), node, slots.TARGET, kinds.BINDING, labels.BOUND)
        if owner == module:
            self._export(found["word"], origin or name)
        elif found["word"]:
            self.hold(name, origin)
        return True

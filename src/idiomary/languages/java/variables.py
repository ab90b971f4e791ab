"""Turn variables, fields and patterns into nodes. A field is the same variable with and without `this`."""

import re

from idiomary.languages.braces.walker import handles
from idiomary.languages.java.definitions import DefinitionWalker
from idiomary.sast import kinds, labels, slots
from idiomary.sast.grammar import Syntax, parts
from idiomary.sast.references import ITEM
from idiomary.sast.scopes import Binding
from idiomary.sast.typed.notation import instance, member

# A class under its package. `config.DEFAULT` is more likely a field.
_QUALIFIED = re.compile(rb"([a-z]\w*+)(?:(?>\.[a-z_]\w*+)++\.[A-Z]|\.[A-Z]\w*[a-z])\w*+")


class VariableWalker(DefinitionWalker):
    @handles("local_variable_declaration", "field_declaration", "constant_declaration")
    def declaration(self, syntax: Syntax, parent: int, slot: int) -> str:
        scope, fields = self.scope, self.fields
        node = self.add(syntax, parent, slot, kinds.STATEMENT, labels.ASSIGNMENT)
        self.annotate(modifiers := self.modifiers(syntax), node)
        common = self.written_type(syntax.child_by_field_id(fields.type), node)
        for declarator in syntax.children_by_field_name("declarator"):
            name, value = declarator.child(0), declarator.child_by_field_id(fields.value)
            type_ = self.with_dimensions(common, declarator)
            held = scope.erased(type_)
            if is_field := scope.is_class and not scope.blocks:
                scope.bindings[word := self.text(name)] = Binding(held)
            origin = self.walk_as(held, value, node, slots.VALUE) if value else ""
            self.declare(name, node, slots.TARGET, held or origin)
            if is_field:
                self.outline.values[f"{scope.name}.{word}"] = [scope.declared(type_)] if type_ else []
                if scope.imports.has_lombok and "static" not in modifiers.keywords:
                    self.generate(word, scope.declared(type_), self.annotation_names(modifiers))
                if value:  # otherwise the first method that assigns it says how it is made
                    scope.members["." + word] = scope.bindings[word]
        return ""

    def _field_step(self, word: str) -> str:
        """`.x`, if a bare `x` in a method is a field that its own class declares."""
        scope = self.scope
        is_field = (
            scope.is_function
            and word not in scope.bindings
            and scope.classes
            and word in scope.classes[0].bindings
        )
        return "." + word if is_field else ""

    @handles("identifier")
    def variable(self, syntax: Syntax, parent: int, slot: int) -> str:
        start, end = syntax.byte_range
        word = self.source[start:end].decode()
        if (binding := self.scope.bindings.get(word)) is None:
            if step := self._field_step(word):
                return self.read(self.own_member(step), syntax, parent, slot)
        elif binding.ring >= 0 and not binding.name:  # the commonest case
            self.rows.append((kinds.VARIABLE, slot, labels.LOCAL, parent, start, end, binding.ring))
            return binding.origin
        return self.identifier(syntax, parent, slot)

    def own_member(self, step: str) -> Binding:
        scope = self.scope
        binding = scope.bindings.get(step) or scope.outer_reads.get(step)
        if binding is None and scope.classes and (field := scope.classes[0].bindings.get(step[1:])):
            binding = scope.outer_reads[step] = Binding(field.origin, name=field.name)
        return binding or super().own_member(step)

    def assign(self, target: Syntax, parent: int, slot: int, origin: str) -> None:
        step = self._field_step(self.text(target)) if target.kind_id in self.dialect.identifiers else ""
        super().assign(target, parent, slot, origin)
        if step:
            self.scope.rebind(step, self.scope.bindings[step[1:]])

    def member_access(self, syntax: Syntax, parent: int, slot: int) -> str:
        owner, last = syntax.child(0), syntax.child_by_field_id(self.fields.member)
        word = self.text(last)
        if word == "this":  # `Outer.this`
            self.add(syntax, parent, slot, kinds.VARIABLE, labels.LOCAL)
            return instance(self.class_named(owner.child_by_field_id(self.fields.member) or owner))
        match = word[:1].isupper() and _QUALIFIED.fullmatch(self.source, *syntax.byte_range)
        if match and not self.scope.declares(match[1].decode()):
            return self.name(syntax, parent, slot, match[0].decode())
        return self.member(syntax, owner, word, parent, slot)

    @handles("enhanced_for_statement")
    def for_each(self, syntax: Syntax, parent: int, slot: int) -> str:
        fields, field = self.fields, syntax.child_by_field_id
        node = self.open_header(syntax, parent, slot, labels.FOR)
        item = member(self.walk(field(fields.value), node, slots.VALUE), ITEM[1:])
        declared = self.with_dimensions(self.type_of(field(fields.type), node), syntax)
        self.declare(field(fields.name), node, slots.TARGET, declared or item)
        return self.finish_block(syntax, node)

    def caught(self, clause: Syntax, node: int) -> None:
        parameter = next(part for part in clause.named_children if part.type == "catch_formal_parameter")
        written = next(part for part in parameter.named_children if part.type == "catch_type")
        types = [self.scope.erased(self.written_type(each, node, slots.VALUE)) for each in parts(written)]
        # Of several classes, only what they share can be used, and that is nearly always `Throwable`'s.
        held = types[0] if len(types) == 1 else "java.lang.Throwable()"
        self.declare(parameter.child(parameter.child_count - 1), node, slots.TARGET, held)

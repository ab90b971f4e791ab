"""Turn calls, `new`, method references and lambdas into nodes."""

from idiomary.languages.braces.walker import handles
from idiomary.languages.java.resolution import array_of
from idiomary.languages.java.variables import VariableWalker
from idiomary.sast import kinds, slots
from idiomary.sast.grammar import Syntax, parts
from idiomary.sast.references import SUPER, last_word
from idiomary.sast.typed import notation
from idiomary.sast.typed.notation import NEW, member, type_name
from idiomary.sast.walking import CALL, REFERENCE


class CallWalker(VariableWalker):
    @handles("method_invocation")
    def invocation(self, syntax: Syntax, parent: int, slot: int) -> str:
        fields, field = self.fields, syntax.child_by_field_id
        owner, name, arguments = (
            field(fields.object),
            field(fields.name),
            field(fields.arguments).named_children,
        )
        (start, end), node = name.byte_range, len(self.rows)
        word, wanted = self.source[start:end].decode(), self.wanted(syntax)
        if owner is None and word in ("super", "this"):
            return self._delegation(syntax, word, arguments, parent, slot)
        if owner is None:
            reference, is_static = self.scope.method_named(word)
            self.add(syntax, parent, slot, kinds.CALL, f"{reference if is_static else '#.' + word}(#)")
            self.calls.append((node, word, reference, "", CALL))
        elif syntax.named_child_count == 3:
            return self.call_member(syntax, owner, word, arguments, parent, slot)
        else:
            self.add(syntax, parent, slot, kinds.CALL, f"#.{word}(#)")
            origin, is_static = self.receiver(owner, node)
            if any(part.type == "super" for part in parts(syntax)[1:]):  # `Interface.super.run()`
                origin, is_static = (
                    origin + "()" + SUPER * any(origin == each.name for each in self.scope.classes),
                    False,
                )
            reference = member(origin, word)
            if is_static:
                self.rows[node] = (kinds.CALL, slot, reference + "(#)", *self.rows[node][3:])
            self.calls.append((node, word, reference, "" if is_static else self.variable_name(owner), CALL))
            if types := syntax.child_by_field_name("type_arguments"):
                reference = notation.specialised(
                    reference, list(map(self.scope.erased, self.type_arguments(types, node)))
                )
        return notation.call(reference, self.arguments(arguments, node, reference, wanted))

    @handles("explicit_constructor_invocation")
    def constructor_invocation(self, syntax: Syntax, parent: int, slot: int) -> str:
        word = syntax.child_by_field_name("constructor").type
        arguments = syntax.child_by_field_id(self.fields.arguments).named_children
        return self._delegation(syntax, word, arguments, parent, slot)

    def _delegation(self, syntax: Syntax, word: str, arguments: list[Syntax], parent: int, slot: int) -> str:
        """`this(...)` and `super(...)` call a class, as `new` does."""
        own = next(iter(self.scope.classes), self.scope)
        called = own.name if word == "this" else type_name(own.superclass)
        node = self.open_call(syntax, parent, slot, called, word + "(#)")
        self.arguments(arguments, node, member(called, NEW))
        return ""

    @handles("super")
    def super_instance(self, syntax: Syntax, parent: int, slot: int) -> str:
        self.add(syntax, parent, slot, kinds.VARIABLE, "super")
        return self.scope.classes[0].name + "()" + SUPER if self.scope.classes else ""

    @handles("object_creation_expression")
    def creation(self, syntax: Syntax, parent: int, slot: int) -> str:
        written, wanted = syntax.child_by_field_id(self.fields.type), self.wanted(syntax)
        node = self.add(syntax, parent, slot, kinds.CALL, "")
        if (first := syntax.child(0)).is_named:  # `outer.new Inner()`
            name = member(self.walk(first, node, slots.RECEIVER), self.text(written).partition("<")[0])
        else:
            name = self.class_named(written)
        self.rows[node] = (
            kinds.CALL,
            slot,
            f"{'#.new' if first.is_named else name}(#)",
            *self.rows[node][3:],
        )
        self.calls.append((node, last_word(name), name, "", CALL))
        is_generic = written.type == "generic_type"
        types = (
            list(map(self.scope.erased, self.type_arguments(written.children[-1], node)))
            if is_generic
            else []
        )
        constructor = notation.specialised(member(name, NEW), types)
        given = syntax.child_by_field_id(self.fields.arguments)
        arguments = self.arguments(given.named_children, node, constructor, wanted)
        if (last := syntax.child(syntax.child_count - 1)).type == "class_body":
            return self.anonymous_class(last, node, notation.instance(name, *types))
        return (
            notation.call(constructor, arguments)
            if is_generic and not types
            else notation.instance(name, *types)
        )

    @handles("array_creation_expression")
    def array_creation(self, syntax: Syntax, parent: int, slot: int) -> str:
        node = self.add(syntax, parent, slot, kinds.COLLECTION, "new #[#]")
        type_ = self.type_of(syntax.child_by_field_id(self.fields.type), node)
        for part in syntax.children_by_field_name("dimensions"):
            self.collapse(part, node, slots.FIRST)
            for _ in range(sum(each.type == "[" for each in part.children)):
                type_ = array_of(type_)
        if value := syntax.child_by_field_id(self.fields.value):
            self.walk(value, node, slots.VALUE)
        return type_

    @handles("method_reference")
    def method_reference(self, syntax: Syntax, parent: int, slot: int) -> str:
        owner, word = syntax.child(0), self.text(syntax.child(syntax.child_count - 1))
        node = self.add(syntax, parent, slot, kinds.ATTRIBUTE, "#::" + word)
        origin, is_static = self.receiver(owner, node)
        if is_static:
            self.rows[node] = (kinds.NAME, slot, f"{origin}::{word}", *self.rows[node][3:])
        if word == "new":
            return member(origin, NEW)
        reference = member(origin, word)
        self.other_uses.append(
            (node, word, reference, "" if is_static else self.variable_name(owner), REFERENCE)
        )
        return reference

    def parameters(self, function: Syntax, node: int, wanted: str) -> list[str]:
        written = function.child_by_field_name("parameters")
        if written.type == "formal_parameters":
            named = [
                (name, self.scope.erased(type_)) for name, type_ in self.formal_parameters(function, node)
            ]
        else:
            named = [(name, "") for name in (parts(written) or [written]) if name.type == "identifier"]
        origins = [type_ or notation.parameter(wanted, position) for position, (_, type_) in enumerate(named)]
        for (name, _), origin in zip(named, origins, strict=True):
            self.declare(name, node, slots.TARGET, origin)
        return origins

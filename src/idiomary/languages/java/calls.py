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

_LAMBDA_REACH = 2000  # bytes. Looking further would take the square of the depth of nested calls


class CallWalker(VariableWalker):
    @handles("method_invocation")
    def invocation(self, syntax: Syntax, parent: int, slot: int) -> str:
        *before, name, given = syntax.named_children
        if len(before) > 1 or name.is_extra or (before and before[0].is_extra):
            name = syntax.child_by_field_id(self.fields.name)
            before = [each for each in before if not each.is_extra and each != name]
        rows, node, (start, end) = self.rows, len(self.rows), name.byte_range
        word, wanted = self.source[start:end].decode(), self.wanted(syntax)
        if not before and word in ("super", "this"):
            return self._delegation(syntax, word, given, parent, slot)
        start, end = syntax.byte_range
        rows.append((kinds.CALL, slot, f"#.{word}(#)", parent, start, end, -1))
        if before:
            origin, is_static = self.receiver(before[0], node)
            if len(before) > 1 and before[1].type == "super":  # `Interface.super.run()`
                is_outer = any(origin == each.name for each in self.scope.classes)
                origin, is_static = origin + ("()" + SUPER if is_outer else "()"), False
            reference = member(origin, word)
        else:
            reference, is_static = self.scope.method_named(word)
        if is_static:
            self.relabel(node, kinds.CALL, reference + "(#)")
        receiver = self.variable_name(before[0]) if before and not is_static else ""
        self.calls.append((node, word, reference, receiver, CALL))
        if len(before) > 1 and before[-1].type == "type_arguments":
            reference = notation.specialised(reference, self._types(before[-1], node))
        arguments = self.passed(given, node, reference, wanted)
        return "" if slot == slots.BODY else notation.call(reference, arguments)

    def passed(self, given: Syntax, node: int, callee: str, wanted: str = "") -> list[str]:
        """Add a list of arguments. Only a lambda, at whatever depth, needs to know what is expected."""
        if not (written := given.named_children):
            return []
        start, end = given.byte_range
        has_lambda = self.source.find(b"->", start, min(end, start + _LAMBDA_REACH)) >= 0
        return self.arguments(
            written, node, callee if has_lambda or end - start > _LAMBDA_REACH else "", wanted
        )

    def _types(self, written: Syntax, node: int) -> list[str]:
        return list(map(self.scope.erased, self.type_arguments(written, node)))

    @handles("explicit_constructor_invocation")
    def constructor_invocation(self, syntax: Syntax, parent: int, slot: int) -> str:
        word = syntax.child_by_field_name("constructor").type
        return self._delegation(syntax, word, syntax.child_by_field_id(self.fields.arguments), parent, slot)

    def _delegation(self, syntax: Syntax, word: str, given: Syntax, parent: int, slot: int) -> str:
        """`this(...)` and `super(...)` call a class, as `new` does."""
        own = next(iter(self.scope.classes), self.scope)
        called = own.name if word == "this" else type_name(own.superclass)
        node = self.open_call(syntax, parent, slot, called, word + "(#)")
        self.passed(given, node, member(called, NEW))
        return ""

    @handles("super")
    def super_instance(self, syntax: Syntax, parent: int, slot: int) -> str:
        self.add(syntax, parent, slot, kinds.VARIABLE, "super")
        return self.scope.classes[0].name + "()" + SUPER if self.scope.classes else ""

    @handles("object_creation_expression")
    def creation(self, syntax: Syntax, parent: int, slot: int) -> str:
        written, wanted = syntax.child_by_field_id(self.fields.type), self.wanted(syntax)
        node = self.add(syntax, parent, slot, kinds.CALL, "#.new(#)")
        if (first := syntax.child(0)).is_named:  # `outer.new Inner()`
            name = member(self.walk(first, node, slots.RECEIVER), last_word(self.class_named(written)))
        else:
            self.relabel(node, kinds.CALL, (name := self.class_named(written)) + "(#)")
        self.calls.append((node, last_word(name), name, "", CALL))
        is_generic = written.type == "generic_type"
        types = self._types(written.children[-1], node) if is_generic else []
        constructor = notation.specialised(member(name, NEW), types)
        arguments = self.passed(syntax.child_by_field_id(self.fields.arguments), node, constructor, wanted)
        if (last := syntax.child(syntax.child_count - 1)).type == "class_body":
            return self.anonymous_class(last, node, notation.instance(name, *types))
        if is_generic and not types:
            return notation.call(constructor, arguments)
        return notation.instance(name, *types)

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
            self.relabel(node, kinds.NAME, f"{origin}::{word}")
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

"""Turn written types into nodes, and say which type each is. A handler returns an instance of it."""

from typing import NamedTuple

from xxhash import xxh64_hexdigest

from idiomary.languages.braces.walker import handles
from idiomary.languages.go.conventions import BASIC_TYPES
from idiomary.languages.go.imports import ImportWalker
from idiomary.languages.go.resolution import CHANNEL, MAP, SLICE
from idiomary.sast import slots
from idiomary.sast.grammar import Syntax, parts
from idiomary.sast.references import last_word
from idiomary.sast.typed import notation
from idiomary.sast.typed.notation import REST, TUPLE, instance
from idiomary.sast.walking import SUBCLASS

NO_RESULT = instance(TUPLE)
_CONTAINERS = {"map_type": MAP, "channel_type": CHANNEL}


class Signature(NamedTuple):
    parameters: list[str]
    result: str
    variables: list[tuple[Syntax, str]]  # the parameters and results that have names, with their types


class TypeWalker(ImportWalker):
    def type_of(self, syntax: Syntax, parent: int) -> str:
        kind: int = syntax.kind_id
        return self.handlers[kind](self, syntax, parent, slots.SIGNATURE)

    @handles("type_identifier")
    def type_name(self, syntax: Syntax, parent: int, slot: int) -> str:
        start, end = syntax.byte_range
        name = self.source[start:end].decode()
        if name in BASIC_TYPES:
            return ""
        if name in self.scope.type_variables:
            return self.scope.type_variables[name]
        return self._named_type(self.identifier(syntax, parent, slot))

    @handles("pointer_type")
    def pointer_type(self, syntax: Syntax, parent: int, slot: int) -> str:
        return self.walk(syntax.children[-1], parent, slot)

    @handles("qualified_type")
    def qualified_type(self, syntax: Syntax, parent: int, slot: int) -> str:
        package, word = syntax.child(0), self.text(syntax.child_by_field_id(self.fields.name))
        if (binding := self.scope.read(self.text(package))).static:
            return self.name(syntax, parent, slot, f"{binding.origin}.{word}") + "()"
        return self.member(syntax, package, word, parent, slot)  # the grammar takes `a.b[c](d)` for a type

    @handles("package_identifier")
    def package_name(self, syntax: Syntax, parent: int, slot: int) -> str:
        return self.identifier(syntax, parent, slot)

    @staticmethod
    def _named_type(reference: str) -> str:
        return reference if reference.endswith("()") else instance(reference)

    @handles("generic_type")
    def generic_type(self, syntax: Syntax, parent: int, slot: int) -> str:
        base = self.walk(syntax.child(0), parent, slot)
        written = parts(syntax.child_by_field_name("type_arguments"))
        return instance(notation.type_name(base), *[self.type_of(each, parent) for each in written])

    @handles("slice_type", "array_type", "implicit_length_array_type", *_CONTAINERS)
    def container_type(self, syntax: Syntax, parent: int, slot: int) -> str:
        container = _CONTAINERS.get(syntax.type, SLICE)
        inside = [self.type_of(each, parent) for each in parts(syntax)]
        return instance(container, *inside[-2 if container == MAP else -1 :])

    @handles("type_elem", "type_constraint")
    def union(self, syntax: Syntax, parent: int, slot: int) -> str:
        options = [self.walk(each, parent, slot) for each in parts(syntax)]
        return options[0] if len(options) == 1 else ""

    @handles("function_type")
    def function_type(self, syntax: Syntax, parent: int, slot: int) -> str:
        parameters, result, _ = self.signature(syntax, parent)
        return notation.function(result, parameters)

    def signature(self, function: Syntax, parent: int) -> Signature:
        variables: list[tuple[Syntax, str]] = []
        parameters = self._parameter_list(function.child_by_field_name("parameters"), parent, variables)
        if not (written := function.child_by_field_name("result")):
            return Signature(parameters, NO_RESULT, variables)
        if written.type != "parameter_list":
            return Signature(parameters, self.type_of(written, parent), variables)
        results = self._parameter_list(written, parent, variables)
        return Signature(
            parameters, results[0] if len(results) == 1 else instance(TUPLE, *results), variables
        )

    def _parameter_list(self, syntax: Syntax, parent: int, variables: list[tuple[Syntax, str]]) -> list[str]:
        types, fields = [], self.fields
        for parameter in syntax.named_children:
            if not (written := parameter.child_by_field_id(fields.type)):
                continue
            held = passed = self.type_of(written, parent)
            if parameter.type == "variadic_parameter_declaration":
                held, passed = instance(SLICE, held), instance(REST, held)
            names = parameter.children_by_field_id(fields.name)
            variables += [(name, held) for name in names]
            types += [passed] * (len(names) or 1)
        return types

    @handles("struct_type", "interface_type")
    def anonymous_type(self, syntax: Syntax, parent: int, slot: int) -> str:
        """A type without a name is declared under one that is made from its text."""
        if not (members := self.members_of(syntax)):
            return ""
        name = f"{self.scope.module.name}.<{xxh64_hexdigest(self.source[slice(*syntax.byte_range)])[:10]}>"
        notation.declare_class(self.outline, name, self.embedded(members, name, parent, slots.SIGNATURE))
        for member in members:
            if member.type == "method_elem":
                word = self.text(member.child_by_field_id(self.fields.name))
                self.outline.functions[f"{name}.{word}"] = self.function_type(member, parent, slot)
            elif words := member.children_by_field_id(self.fields.name):
                held = self.type_of(member.child_by_field_id(self.fields.type), parent)
                self.outline.values.update({f"{name}.{self.text(word)}": [held] for word in words if held})
        return name + "()"

    def members_of(self, syntax: Syntax) -> list[Syntax]:
        """Of a struct or an interface."""
        members = parts(syntax.children[-1] if syntax.type == "struct_type" else syntax)
        return [member for member in members if not member.is_error]

    def embedded(self, members: list[Syntax], owner: str, parent: int, slot: int) -> list[str]:
        """Add the types that are embedded among these members, and return them."""
        bases = []
        for member in members:
            if member.child_by_field_id(self.fields.name):
                continue
            written = member.child_by_field_id(self.fields.type)
            if base := self.base(written or member, parent, slot):
                bases.append(base)
                if written:  # it is a field too
                    self.outline.values[f"{owner}.{last_word(notation.type_name(base))}"] = [base]
        return bases

    def base(self, syntax: Syntax, parent: int, slot: int) -> str:
        """Add a type that another one embeds or implements."""
        first = len(self.other_uses)
        base = self.walk(syntax, parent, slot)
        if first < len(self.other_uses) and not base.startswith("<"):
            self.other_uses[first] = (*self.other_uses[first][:-1], SUBCLASS)
        return base

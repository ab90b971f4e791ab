"""Turn names into nodes: where they are bound and read. A static dotted name becomes one node."""

from collections.abc import Sequence

from idiomary.languages.python.containers import DICT, LIST, element_of
from idiomary.languages.python.parsing import HANDLERS, VALUE, field_id, handles, kind_id
from idiomary.languages.python.scopes import Scope
from idiomary.sast import kinds, naming, slots
from idiomary.sast.grammar import Syntax, parts
from idiomary.sast.labels import TUPLE
from idiomary.sast.references import SUPER, class_of, either, generic
from idiomary.sast.scopes import Binding
from idiomary.sast.walking import OVERRIDE

IDENTIFIER, ATTRIBUTE, LIST_SPLAT = map(kind_id, ("identifier", "attribute", "list_splat"))
OBJECT, MEMBER = map(field_id, ("object", "attribute"))
_SUBSCRIPT = kind_id("subscript")
_UNPACKING = {kind_id(name) for name in ("pattern_list", "tuple_pattern", "list_pattern", "tuple", "list")}
_STARRED_TARGET = {kind_id(name) for name in ("list_splat_pattern", "list_splat")}


handles("identifier")(naming.NameWalker.identifier)


class NameWalker(naming.NameWalker[Scope]):
    def __init__(self, source: bytes, scope: Scope) -> None:
        super().__init__(HANDLERS, source, scope)
        self.attributes: dict[str, list[str]] = {}  # what methods assign to their instance

    def assign(self, target: Syntax, parent: int, slot: int, origin: str, items: Sequence[str] = ()) -> None:
        """Add an assignment's target, and bind the names in it. `items` are those of a written tuple."""
        kind, scope = target.kind_id, self.scope
        if kind == IDENTIFIER:
            name = self.text(target)
            if scope.has_bases:
                self.override(name, len(self.rows))
            if name in scope.annotated:
                origin = either(scope.annotated[name], origin)
            self.bind(name, target, parent, slot, origin)
        elif kind == ATTRIBUTE and (member := self._instance_member(target)):
            self.bind("." + member, target, parent, slot, origin)
            scope.bindings["." + member].name = self.member_name("." + member)
            self._keep_attribute(member, origin)
        elif kind == _SUBSCRIPT:
            self.walk(target, parent, slot)
            if origin:
                self.fill(target.child_by_field_id(VALUE), generic(DICT, "", origin))
        elif kind in _UNPACKING:
            node = self.add(target, parent, slot, kinds.COLLECTION, TUPLE)
            elements = parts(target)
            for index, element in enumerate(elements):
                item = items[index] if len(items) == len(elements) else element_of(origin, index)
                self.assign(element, node, min(slots.FIRST + index, slots.LAST), item)
                if element.kind_id in _STARRED_TARGET:  # the positions after it are unknown
                    origin = ""
        elif kind in _STARRED_TARGET:
            self.assign(parts(target)[0], parent, slot, generic(LIST))
        else:
            self.walk(target, parent, slot)

    def override(self, name: str, node: int) -> None:
        """Add a member of a class that has bases, unless it is defined again, as by a setter."""
        if name not in self.scope.bindings:
            self.other_uses.append((node, name, f"{self.scope.name}(){SUPER}.{name}", "", OVERRIDE))

    def variable(self, syntax: Syntax) -> Binding | None:
        """The binding of `x` or of `self.x`."""
        kind = syntax.kind_id
        if kind == ATTRIBUTE and (member := self._instance_member(syntax)):
            return self.own_member("." + member)
        binding = self.scope.read(self.text(syntax)) if kind == IDENTIFIER else None
        return None if binding is None or binding.static else binding

    def fill(self, container: Syntax, filled: str) -> None:
        """Note what is put into a variable, if that is known to be the same class of container."""
        if not (binding := self.variable(container)):
            return
        held, owner = binding.origin, self.scope.owner
        member = self._instance_member(container) if container.kind_id == ATTRIBUTE else ""
        if owner and member and held == binding.name:
            held = owner.members.get("." + member, binding).origin
        if held.endswith("()") and class_of(held) == class_of(filled):
            if held == binding.origin:
                binding.origin = either(held, filled)
            if member:
                self._keep_attribute(member, filled)

    def _keep_attribute(self, member: str, origin: str) -> None:
        if self.scope.owner:
            self.attributes.setdefault(f"{self.scope.owner.name}.{member}", []).append(origin)

    def _instance_member(self, attribute: Syntax) -> str:
        """The `x` of `self.x`, which is treated as a variable."""
        owner = attribute.child_by_field_id(OBJECT)
        if owner.kind_id == IDENTIFIER and self.text(owner) == self.scope.instance:
            return self.text(attribute.child_by_field_id(MEMBER))
        return ""

    def _holds_value(self, step: str, attribute: Syntax) -> bool:
        """Whether `self.x` is something that a method has assigned, and so no method itself."""
        scope = self.scope
        is_assigned = step in scope.bindings or bool(scope.owner and step in scope.owner.members)
        return is_assigned and bool(self.member_name(step) and self._instance_member(attribute))

    def variable_name(self, owner: Syntax) -> str:
        """The `df` of `df.loc` and of `self.df.loc`."""
        if (kind := owner.kind_id) == ATTRIBUTE:
            return self.text(owner.child_by_field_id(MEMBER))
        return self.text(owner) if kind == IDENTIFIER else ""

    def receiver(self, syntax: Syntax, parent: int) -> tuple[str, bool]:
        if syntax.kind_id == LIST_SPLAT:  # the grammar reads `[*m.f()]` as `[(*m).f()]`
            syntax = parts(syntax)[0]
        return naming.NameWalker.receiver(self, syntax, parent)

    @handles("attribute")
    def _attribute(self, syntax: Syntax, parent: int, slot: int) -> str:
        owner = syntax.child_by_field_id(OBJECT)
        return self.member(syntax, owner, self.text(syntax.child_by_field_id(MEMBER)), parent, slot)


def parameter_names(parameter: Syntax) -> list[Syntax]:
    """The identifiers that a parameter binds: none for `*` and `/`, several for a Python 2 tuple."""
    if parameter.kind_id == IDENTIFIER:
        return [parameter]
    if parameter.child_count and (first := parameter.child(0)).kind_id == IDENTIFIER:
        return [first]
    inner = parts(parameter) if parameter.kind_id in _UNPACKING else parts(parameter)[:1]
    return [name for part in inner for name in parameter_names(part)]

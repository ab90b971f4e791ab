"""Turn names into nodes: where they are bound, read and called. A static dotted name becomes one node."""

from collections.abc import Sequence

from idiomary.languages.python.annotations import described_by
from idiomary.languages.python.parsing import HANDLERS, NAME, VALUE, field_id, handles, kind_id
from idiomary.languages.python.scopes import Scope
from idiomary.sast import kinds, slots
from idiomary.sast.grammar import Syntax, parts
from idiomary.sast.labels import LOCAL, TUPLE, UNNAMED_CALL
from idiomary.sast.references import RECEIVER, extend, last_word
from idiomary.sast.scopes import Binding
from idiomary.sast.walking import CALL, REFERENCE, Walker

_LIKE_THEIR_ARGUMENT = {"contextlib.closing", "copy.copy", "copy.deepcopy"}

_IDENTIFIER, _ATTRIBUTE, _COMMENT, _CONTINUATION = map(
    kind_id, ("identifier", "attribute", "comment", "line_continuation")
)
_KEYWORD_ARGUMENT, _GENERATOR, _LIST_SPLAT, _DICTIONARY_SPLAT = map(
    kind_id, ("keyword_argument", "generator_expression", "list_splat", "dictionary_splat")
)
# The grammar may read `[*{}.keys()]` as `[(*{}.keys)()]`.
_ROUND_CALLEE = {kind_id("parenthesized_expression"), _LIST_SPLAT}
_UNPACKING = {kind_id(name) for name in ("pattern_list", "tuple_pattern", "list_pattern", "tuple", "list")}
_STARRED_TARGET = {kind_id(name) for name in ("list_splat_pattern", "list_splat")}
_FUNCTION, _ARGUMENTS, _OBJECT, _MEMBER = map(field_id, ("function", "arguments", "object", "attribute"))


class NameWalker(Walker[Scope]):
    def __init__(self, source: bytes, scope: Scope) -> None:
        super().__init__(HANDLERS, source, scope)
        self.modules: set[str] = set()  # what `import` has named, and so is no API
        self.attributes: dict[str, list[str]] = {}  # what methods assign to their instance

    def assign(self, target: Syntax, parent: int, slot: int, origin: str, items: Sequence[str] = ()) -> None:
        """Add an assignment's target, and bind the names in it. `items` are those of a written tuple."""
        kind = target.kind_id
        if kind == _IDENTIFIER:
            self.bind(self.text(target), target, parent, slot, origin)
        elif kind == _ATTRIBUTE and (member := self._instance_member(target)):
            self.bind("." + member, target, parent, slot, origin)
            self.scope.bindings["." + member].name = self._member_name("." + member)
            if self.scope.owner:
                self.attributes.setdefault(f"{self.scope.owner.name}.{member}", []).append(origin)
        elif kind in _UNPACKING:
            node = self.add(target, parent, slot, kinds.COLLECTION, TUPLE)
            elements = parts(target)
            for index, element in enumerate(elements):
                if len(items) == len(elements):
                    item = items[index]
                else:
                    item = extend(origin, f".{index}") if origin.endswith("()") else ""
                self.assign(element, node, min(slots.FIRST + index, slots.LAST), item)
                if element.kind_id in _STARRED_TARGET:  # the positions after it are unknown
                    origin = ""
        elif kind in _STARRED_TARGET:
            self.assign(parts(target)[0], parent, slot, "builtins.list()")
        else:
            self.walk(target, parent, slot)

    def _instance_member(self, attribute: Syntax) -> str:
        """The `x` of `self.x`, which is treated as a variable."""
        owner = attribute.child_by_field_id(_OBJECT)
        if owner.kind_id == _IDENTIFIER and self.text(owner) == self.scope.instance:
            return self.text(attribute.child_by_field_id(_MEMBER))
        return ""

    def _member_name(self, step: str) -> str:
        return extend(self.scope.read(self.scope.instance).origin, step)

    def _holds_value(self, step: str, attribute: Syntax) -> bool:
        """Whether `self.x` is something that a method has assigned, and so no method itself."""
        scope = self.scope
        is_assigned = step in scope.bindings or bool(scope.owner and step in scope.owner.members)
        return is_assigned and bool(self._member_name(step) and self._instance_member(attribute))

    def _variable_name(self, owner: Syntax) -> str:
        """The `df` of `df.loc` and of `self.df.loc`."""
        name = last_word(self.text(owner)).strip() if owner.kind_id in (_IDENTIFIER, _ATTRIBUTE) else ""
        return name if name.isidentifier() else ""

    def _receiver(self, syntax: Syntax, parent: int) -> tuple[str, bool]:
        """Walk what stands before a dot. A static name adds no node, so its uses go to the parent."""
        if (kind := syntax.kind_id) == _LIST_SPLAT:  # the grammar reads `[*m.f()]` as `[(*m).f()]`
            kind = (syntax := parts(syntax)[0]).kind_id
        origin = HANDLERS[kind](self, syntax, parent, slots.RECEIVER)
        static = len(self.rows) == parent + 2 and self.rows[-1][0] == kinds.NAME
        if static:
            self.rows.pop()
            uses, index = self.other_uses, len(self.other_uses)
            while index and uses[index := index - 1][0] > parent:
                uses[index] = (parent, *uses[index][1:])
        return origin, static

    @handles("identifier")
    def _identifier(self, syntax: Syntax, parent: int, slot: int) -> str:
        start, end = syntax.byte_range
        name = self.source[start:end].decode()
        binding = self.scope.read(name)
        if binding.static:
            if (origin := binding.origin) not in self.modules:
                self.other_uses.append((len(self.rows), last_word(origin), origin, "", REFERENCE))
            self.rows.append((kinds.NAME, slot, origin, parent, start, end, -1))
        elif name == self.scope.instance:  # a ring through `self` would connect everything in a method
            self.rows.append((kinds.VARIABLE, slot, LOCAL, parent, start, end, -1))
        else:
            self.read(binding, syntax, parent, slot)
        return binding.origin

    @handles("attribute")
    def _attribute(self, syntax: Syntax, parent: int, slot: int) -> str:
        owner = syntax.child_by_field_id(_OBJECT)
        step = "." + self.text(syntax.child_by_field_id(_MEMBER))
        scope = self.scope
        if scope.instance and owner.kind_id == _IDENTIFIER and self.text(owner) == scope.instance:
            binding = scope.bindings.get(step) or scope.outer_reads.get(step)
            if binding is None:
                name = self._member_name(step)
                binding = scope.outer_reads[step] = Binding(name, name=name)
            return self.read(binding, syntax, parent, slot)
        node = self.add(syntax, parent, slot, kinds.ATTRIBUTE, "#" + step)
        origin, static = self._receiver(owner, node)
        if static:
            self.rows.pop()
            self.add(syntax, parent, slot, kinds.NAME, origin + step)
        if (reference := extend(origin, step)) not in self.modules:
            receiver = "" if static else self._variable_name(owner)
            self.other_uses.append((node, step[1:], reference, receiver, REFERENCE))
        return reference

    @handles("call")
    def _call(self, syntax: Syntax, parent: int, slot: int) -> str:
        node, (start, end) = len(self.rows), syntax.byte_range
        self.rows.append((kinds.CALL, slot, UNNAMED_CALL, parent, start, end, -1))
        callee = syntax.child_by_field_id(_FUNCTION)
        while (kind := callee.kind_id) in _ROUND_CALLEE:
            callee = parts(callee)[0]
        if kind == _ATTRIBUTE:
            owner = callee.child_by_field_id(_OBJECT)
            word = self.text(callee.child_by_field_id(_MEMBER))
            origin, static = self._receiver(owner, node)
            reference = f"{origin}.{word}" if static else extend(origin, "." + word)
            label = f"{reference}(#)" if static else f"#.{word}(#)"
            receiver = "" if static else self._variable_name(owner)
            self.calls.append((node, word, reference, receiver, CALL))
            if receiver and receiver == self.scope.instance and self._holds_value("." + word, callee):
                del self.rows[node + 1 :]  # `self.layer(x)` calls a variable, and is a read of it
                self.walk(callee, node, slots.RECEIVER)
                self.other_uses.pop()
                label = UNNAMED_CALL
        else:
            reference, static = self._receiver(callee, node)
            label = f"{reference}(#)" if static else UNNAMED_CALL
            # After `join = os.path.join`, the variable is as good as the name.
            if static or ("()" not in reference and reference.endswith("." + self.text(callee))):
                self.calls.append((node, last_word(reference), reference, "", CALL))
            if static and reference not in self.modules:
                self.other_uses.pop()  # the name is called, and not merely referred to
        self.rows[node] = (kinds.CALL, slot, label, parent, start, end, -1)
        arguments = syntax.child_by_field_id(_ARGUMENTS)
        last = self._arguments(arguments, node)
        if reference in _LIKE_THEIR_ARGUMENT:
            return last if len(parts(arguments)) == 1 else ""
        if reference == "typing.cast" and (written := parts(arguments)):
            return described_by(self.text(written[0]), self.scope).removeprefix(RECEIVER)
        if reference == "builtins.super":
            return extend(self.scope.owner.base, "()") if self.scope.owner else ""
        return extend(reference, "()")

    def _arguments(self, syntax: Syntax, call: int) -> str:
        """Add a call's arguments, and return a reference to the last positional one."""
        position, origin = slots.FIRST, ""
        if syntax.kind_id == _GENERATOR:
            generator = len(self.rows)
            self.walk(syntax, call, position)
            opener, *_, closer = syntax.children  # these are the call's; in broken code, one may be empty
            inside = opener.end_byte, closer.start_byte
            self.rows[generator] = (*self.rows[generator][:4], *inside, -1)
            return origin
        for argument in syntax.named_children:
            kind = argument.kind_id
            if kind == _KEYWORD_ARGUMENT:
                name = self.text(argument.child_by_field_id(NAME))
                keyword = self.add(argument, call, slots.KEYWORD, kinds.KEYWORD, name + "=#")
                self.walk(argument.child_by_field_id(VALUE), keyword, slots.VALUE)
            elif kind == _DICTIONARY_SPLAT:
                self.walk(argument, call, slots.KEYWORD)
            elif kind != _COMMENT and kind != _CONTINUATION:
                origin = HANDLERS[kind](self, argument, call, position)
                position += position < slots.LAST
        return origin


def parameter_names(parameter: Syntax) -> list[Syntax]:
    """The identifiers that a parameter binds: none for `*` and `/`, several for a Python 2 tuple."""
    if parameter.kind_id == _IDENTIFIER:
        return [parameter]
    inner = parts(parameter) if parameter.kind_id in _UNPACKING else parts(parameter)[:1]
    return [name for part in inner for name in parameter_names(part)]

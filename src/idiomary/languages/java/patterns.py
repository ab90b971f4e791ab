"""Turn `instanceof`, `switch` and their patterns into nodes."""

from idiomary.languages.braces.walker import Dialect, handles
from idiomary.languages.java.calls import CallWalker
from idiomary.languages.java.resolution import BOOLEAN, STRING
from idiomary.languages.java.scopes import Scope
from idiomary.sast import kinds, labels, slots
from idiomary.sast.grammar import Syntax, parts
from idiomary.sast.scopes import Binding
from idiomary.sast.typed.notation import first_of, member
from idiomary.sast.walking import REFERENCE


class PatternWalker(CallWalker):
    def __init__(self, dialect: Dialect, source: bytes, scope: Scope) -> None:
        super().__init__(dialect, source, scope)
        self._subject = ""  # of the innermost switch
        # For each variable that a pattern under `!` declares: the offset of the test, its name and binding.
        self._negated: list[tuple[int, str, Binding]] = []

    @handles("instanceof_expression")
    def instance_test(self, syntax: Syntax, parent: int, slot: int) -> str:
        fields, field = self.fields, syntax.child_by_field_id
        node = self.add(syntax, parent, slot, kinds.OPERATOR, "# instanceof #")
        self.walk(field(fields.left), node, slots.FIRST)
        declared = len(self.scope.log)
        if pattern := syntax.child_by_field_name("pattern"):
            self.walk(pattern, node, slots.TARGET)
        else:
            type_ = self.scope.erased(self.written_type(field(fields.right), node, slots.FIRST + 1))
            if name := field(fields.name):
                self.declare(name, node, slots.TARGET, type_)
        if names := [name for name, *_ in self.scope.log[declared:]]:
            start = syntax.start_byte
            if self.source[max(start - 8, 0) : start].replace(b" ", b"").endswith(b"!("):
                self._negated += [(start, name, self.scope.bindings[name]) for name in names]
        return BOOLEAN

    @handles("type_pattern", "record_pattern")
    def pattern(self, syntax: Syntax, parent: int, slot: int, component: str = "") -> str:
        """`component` is what the record round it holds at this position."""
        if len(inner := parts(syntax)) < 2:
            return ""
        written, last = inner[0], inner[-1]
        type_ = self.type_of(written, parent)
        if last.type == "record_pattern_body":
            for position, each in enumerate(parts(last)):
                self.pattern(each, parent, slot, member(type_, f"<{position}>"))
        elif last.type == "identifier":
            self.declare(last, parent, slots.TARGET, type_ or component)
        return ""

    def if_statement(self, syntax: Syntax, parent: int, slot: int) -> str:
        """What `if (!(a instanceof B b)) return;` declares is in scope below it."""
        first = len(self._negated)
        super().if_statement(syntax, parent, slot)
        if len(self._negated) > first:
            end = syntax.child_by_field_id(self.fields.condition).end_byte
            for start, name, binding in self._negated[first:]:
                if start < end:
                    self.scope.bind(name, binding)
            del self._negated[first:]
        return ""

    def switch(self, syntax: Syntax, parent: int, slot: int) -> str:
        node, outer = self.open_header(syntax, parent, slot, labels.MATCH), self._subject
        self._subject = self.walk(syntax.child_by_field_id(self.fields.condition), node, slots.VALUE)
        body = syntax.child_by_field_id(self.fields.body)
        self.header_ends[node] = body.start_byte
        self.walk(body, node, slots.CLAUSE)
        self._subject = outer
        return self.end_block()

    @handles("switch_label")
    def switch_label(self, syntax: Syntax, parent: int, slot: int) -> str:
        """An enum's constant is written without its class."""
        is_enum = self._subject not in ("", STRING) and "." in self._subject
        for part in parts(syntax):
            word = self.text(part) if part.type == "identifier" else ""
            if word == "default":
                continue
            if word and is_enum and not self.scope.declares(word):
                others = self.scope.find(word).origin.rpartition(".")[0]
                reference = member(first_of([self._subject, others] if others else [self._subject]), word)
                self.other_uses.append((len(self.rows), word, reference, "", REFERENCE))
                self.add(part, parent, slot, kinds.NAME, word)
            else:
                self.walk(part, parent, slot)
        return ""

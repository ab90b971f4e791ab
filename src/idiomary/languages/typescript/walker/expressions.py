"""Turn operators, calls, objects, templates and JSX into nodes, and say what each gives."""

from collections.abc import Iterable, Mapping

from idiomary.languages.braces.walker import Dialect, handles
from idiomary.languages.typescript import builtins
from idiomary.languages.typescript.builtins import ARRAY, AWAITED, INDEX, ITEM, NUMBER, STRING
from idiomary.languages.typescript.walker.jsdoc import Tag, tags_before
from idiomary.languages.typescript.walker.scopes import THIS, Scope
from idiomary.languages.typescript.walker.types import TypeWalker
from idiomary.sast import kinds, labels, slots
from idiomary.sast.grammar import Syntax, parts
from idiomary.sast.references import SUPER, last_word
from idiomary.sast.typed import notation
from idiomary.sast.typed.notation import SPREAD, call, instance, member
from idiomary.sast.walking import CALL

_ARITHMETIC = {"-", "*", "/", "%", "**", "&", "|", "^", "<<", ">>", ">>>"}
_CONSTANTS = {"number": NUMBER, "regex": builtins.REGEXP, "true": builtins.BOOLEAN, "false": builtins.BOOLEAN}
_LISTENING = (".on", ".once", ".addListener", ".prependListener")
_MAX_TUPLE = 6
_MAX_RECORD = 300  # characters


class ExpressionWalker(TypeWalker):
    string_type = STRING

    def __init__(self, dialect: Dialect, source: bytes, scope: Scope, targets: Mapping[str, str]) -> None:
        super().__init__(dialect, source, scope, targets)
        self.is_javascript = False  # If so, types are declared in comments.
        self._round_callee = dialect.kinds("await_expression", "unary_expression", "non_null_expression")
        self._template, self._spread = map(dialect.kind_id, ("template_string", "spread_element"))
        self._event: Syntax = None  # the name of the one that is being listened to

    def tags(self, syntax: Syntax) -> list[Tag]:
        return tags_before(self.source, syntax.byte_range[0]) if self.is_javascript else []

    # Operators

    def one_of(self, references: Iterable[str]) -> str:
        """Alternatives nearly always share a type, or are null. The shortest says it most directly."""
        return min(
            filter(None, references), key=lambda each: (not each.endswith("]()"), len(each), each), default=""
        )

    def binary_result(self, operator: str, left: str, right: str) -> str:
        if operator in ("||", "??"):
            return left or right
        if operator == "+":
            return STRING if STRING in (left, right) else left
        return right if operator == "&&" else NUMBER if operator in _ARITHMETIC else ""

    def unary_result(self, operator: str, operand: str) -> str:
        if operator == "...":
            return SPREAD
        if operator == "await" and operand.endswith(f".{builtins.NAMESPACE}]()"):  # `await import("m")`
            return operand[len(builtins.PROMISE) + 1 :].rpartition(".")[0]
        if operator == "await":
            return member(operand, AWAITED)
        return STRING if operator == "typeof" else NUMBER if operator in ("-", "+", "~") else ""

    def element_of(self, container: str, index: Syntax) -> str:
        return member(container, (index.type in ("number", "string") and self.member_word(index)) or INDEX)

    @handles(*_CONSTANTS)
    def _typed_constant(self, syntax: Syntax, parent: int, slot: int) -> str:
        self.constant(syntax, parent, slot)
        type_ = _CONSTANTS[syntax.type]
        return builtins.BIGINT if type_ == NUMBER and self.source[syntax.end_byte - 1] == ord("n") else type_

    def _spread_source(self, syntax: Syntax, parent: int) -> str:
        return self.collapse(
            syntax, self.add(syntax, parent, slots.ELEMENT, kinds.FRAGMENT, "...#"), slots.FIRST
        )

    @handles("ternary_expression")
    def conditional(self, syntax: Syntax, parent: int, slot: int) -> str:
        expected, scope = self.wanted(syntax), self.scope
        node = self.add(syntax, parent, slot, kinds.OPERATOR, "# ? # : #")
        self.walk(condition := syntax.child_by_field_id(self.fields.condition), node, slots.FIRST)
        results, narrowed = [], len(scope.narrowed)
        for place, field in enumerate((self.fields.consequence, self.fields.alternative), 1):
            self.assume(condition, place == 1)
            results.append(self.walk_as(expected, syntax.child_by_field_id(field), node, slots.FIRST + place))
            scope.widen(narrowed)
        return self.one_of(results)

    @handles("sequence_expression")
    def _sequence(self, syntax: Syntax, parent: int, slot: int) -> str:
        return self.positions(parts(syntax), self.add(syntax, parent, slot, kinds.OPERATOR, "#, #"))[-1]

    @handles("as_expression", "satisfies_expression", "type_assertion")
    def _cast(self, syntax: Syntax, parent: int, slot: int) -> str:
        node, (value, *written) = self.add(syntax, parent, slot, kinds.OPERATOR, "# as #"), parts(syntax)
        if (kind := syntax.type) == "type_assertion":
            value, written = written[-1], parts(value)
        type_ = self.scope.erased(self.type_of(written[0], node)) if written else ""
        origin = self.walk_as(type_, value, node, slots.FIRST)
        return type_ if written and kind != "satisfies_expression" else origin

    @handles("parenthesized_expression")
    def _parentheses(self, syntax: Syntax, parent: int, slot: int) -> str:
        if (tags := self.tags(syntax)) and (type_ := self.scope.erased(self.tagged_type(tags, "type"))):
            self.collapse(syntax, self.add(syntax, parent, slot, kinds.OPERATOR, "# as #"), slots.FIRST)
            return type_
        return self.collapse(syntax, parent, slot)

    @handles("instantiation_expression", "non_null_expression")
    def _operand(self, syntax: Syntax, parent: int, slot: int) -> str:
        return self.walk(syntax.child(0), parent, slot)

    @handles("super")
    def _super(self, syntax: Syntax, parent: int, slot: int) -> str:
        self.add(syntax, parent, slot, kinds.VARIABLE, "super")
        return member(self.scope.find(THIS).origin, SUPER[1:])

    @handles("meta_property")
    def _meta(self, syntax: Syntax, parent: int, slot: int) -> str:
        if self.text(syntax) == "import.meta":
            return self.name(syntax, parent, slot, "builtins.import.meta")
        return self.constant(syntax, parent, slot)

    def string(self, syntax: Syntax, parent: int, slot: int) -> str:
        super().string(syntax, parent, slot)
        return self.exact_string(syntax) if syntax is self._event else STRING

    @handles("template_string")
    def _template_string(self, syntax: Syntax, parent: int, slot: int) -> str:
        inside = [each for each in syntax.named_children if each.type == "template_substitution"]
        if not inside:
            return self.string(syntax, parent, slot)
        node = self.add(syntax, parent, slot, kinds.TEMPLATE, "`#`")
        for each in inside:
            self.collapse(each, node, slots.ELEMENT)
        return STRING

    # Collections

    @handles("array")
    def collection(self, syntax: Syntax, parent: int, slot: int) -> str:
        """A short one whose elements may differ in type is a tuple."""
        expected = member(self.wanted(syntax), ITEM)
        node = self.add(syntax, parent, slot, kinds.COLLECTION, "[#]")
        held, is_spread = [], False
        for each in parts(syntax):
            if each.kind_id == self._spread:
                held.append(member(self._spread_source(each, node), ITEM))
                is_spread = True
            else:
                held.append(self.walk_as(expected, each, node, slots.ELEMENT))
        self.fold_table(node)
        if len(held) <= _MAX_TUPLE and len(set(held)) > 1 and not is_spread:
            return instance(notation.TUPLE, *held)
        return instance(ARRAY, next(filter(None, held), ""))

    @handles("object")
    def _object_literal(self, syntax: Syntax, parent: int, slot: int) -> str:
        """Its fields are keywords, so that `fetch(url, { method })` is found as `fetch(method=)`."""
        expected, fields, copied = self.wanted(syntax), {}, ""
        node = self.add(syntax, parent, slot, kinds.COLLECTION, "{#}")
        for each in parts(syntax):
            word, origin = self.field(each, node, expected)
            if word and origin:
                fields[word] = origin
            elif each.kind_id == self._spread:
                copied = copied or origin
        record = notation.record(fields)
        return copied or (record if len(record) < _MAX_RECORD else notation.record({}))

    def key_and_value(self, syntax: Syntax) -> tuple[Syntax | None, Syntax]:
        if (kind := syntax.type) == "pair":
            return syntax.child(0), syntax.child_by_field_id(self.fields.value)
        if kind == "shorthand_property_identifier":
            return syntax, syntax
        return syntax.child_by_field_id(self.fields.name) if kind == "method_definition" else None, syntax

    def field(self, syntax: Syntax, parent: int, expected: str) -> tuple[str, str]:
        """Add one member of an object, and return its name and a reference to its value."""
        key, value = self.key_and_value(syntax)
        if key is None:
            return "", self._spread_source(value, parent)
        word = self.member_word(key)
        node = self.add(syntax, parent, slots.KEYWORD, kinds.KEYWORD, f"{word or '#'}=#")
        if not word and value is not syntax:
            self.walk(key, node, slots.KEY)
        return word, self.walk_as(member(expected, word or INDEX), value, node, slots.VALUE)

    @handles("shorthand_property_identifier")
    def _shorthand(self, syntax: Syntax, parent: int, slot: int) -> str:
        return self.identifier(syntax, parent, slot)

    # Calls

    def call_expression(self, syntax: Syntax, parent: int, slot: int) -> str:
        field, fields, node = syntax.child_by_field_id, self.fields, len(self.rows)
        callee, written = field(fields.function), field(fields.arguments)
        arguments = [written] if written.kind_id == self._template else written.named_children
        if callee.kind_id in self._round_callee:
            return self._misread_call(syntax, callee, arguments, parent, slot)
        result = self.call(syntax, callee, arguments, parent, slot)
        return self._specialised(result, types, node) if (types := field(fields.type_arguments)) else result

    def _misread_call(
        self, syntax: Syntax, callee: Syntax, arguments: list[Syntax], parent: int, slot: int
    ) -> str:
        """The grammar reads `await f<T>(x)` as `(await f)<T>(x)`. This also takes the `!` off a callee."""
        operator = "" if callee.type == "non_null_expression" else callee.child(0).type
        if operator:
            label = f"{operator} #" if operator.isalpha() else f"{operator}#"
            parent, slot = self.add(syntax, parent, slot, kinds.OPERATOR, label), slots.FIRST
        while callee.kind_id in self._round_callee:
            callee = callee.named_children[-1]
        node, result = len(self.rows), self.call(syntax, callee, arguments, parent, slot)
        self.rows[node] = (*self.rows[node][:4], callee.start_byte, *self.rows[node][5:])
        if types := syntax.child_by_field_id(self.fields.type_arguments):
            result = self._specialised(result, types, node)
        goes_on = not operator or syntax.parent.kind_id in self.dialect.members
        return result if goes_on else self.unary_result(operator, result)

    def _specialised(self, result: str, written: Syntax, node: int) -> str:
        """Add a call's type arguments."""
        types = list(map(self.scope.erased, self.types_in(written, node)))
        callee, arguments, _ = notation.read_call(result)
        return result and call(notation.specialised(callee, types), arguments)

    def arguments(self, written: list[Syntax], call: int, callee: str, wanted: str = "") -> list[str]:
        if written and callee.endswith(_LISTENING):
            self._event = written[0]
        return super().arguments(written, call, callee, wanted)

    @handles("new_expression")
    def _new(self, syntax: Syntax, parent: int, slot: int) -> str:
        written = syntax.child_by_field_id(self.fields.arguments)
        node, made = self._constructed(syntax, syntax.child_by_field_name("constructor"), parent, slot)
        callee = member(made, notation.NEW)
        result = call(callee, self.arguments(written.named_children if written else [], node, callee))
        types = self.types_in(syntax.child_by_field_id(self.fields.type_arguments), node)
        return instance(made, *map(self.scope.erased, types)) if types and "(" not in made else result

    def _constructed(self, syntax: Syntax, name: Syntax, parent: int, slot: int) -> tuple[int, str]:
        """Add a `new` or a JSX element. What it names is called, and not merely referred to."""
        node = self.add(syntax, parent, slot, kinds.CALL, labels.UNNAMED_CALL)
        reference, static = self.receiver(name, node)
        if static:
            self.relabel(node, kinds.CALL, reference + "(#)")
        uses = self.other_uses
        if uses and uses[-1][0] == (node if static else node + 1):
            self.calls.append((node, *uses.pop()[1:4], CALL))
        elif static:
            self.calls.append((node, last_word(reference), reference, "", CALL))
        return node, reference

    # JSX

    @handles("jsx_element", "jsx_self_closing_element")
    def _element_of_jsx(self, syntax: Syntax, parent: int, slot: int) -> str:
        tag, *children = syntax.named_children[:-1] if syntax.type == "jsx_element" else [syntax]
        name = tag.child_by_field_id(self.fields.name)
        text = self.text(name) if name else ""
        if "." in text or (text[:1].isidentifier() and not text[0].islower()):
            node, component = self._constructed(syntax, name, parent, slot)
        else:
            node, component = self.add(syntax, parent, slot, kinds.COLLECTION, f"<{text}>"), ""
        properties = notation.expected(component, [""], 0) if component else ""
        for attribute in tag.children_by_field_name("attribute"):
            if attribute.type != "jsx_attribute":
                self.collapse(attribute, node, slots.ELEMENT)
                continue
            key, *values = attribute.named_children
            keyword = self.add(attribute, node, slots.KEYWORD, kinds.KEYWORD, self.text(key) + "=#")
            for value in values:
                inside = parts(value) if value.type == "jsx_expression" else [value]
                for each in inside:
                    self.walk_as(
                        member(properties, self.member_word(key) or INDEX), each, keyword, slots.VALUE
                    )
        for child in children:
            self.walk(child, node, slots.ELEMENT)
        return ""

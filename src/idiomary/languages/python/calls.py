"""Turn calls into nodes, and say what they return as far as one module can tell."""

import re

from idiomary.languages.python.annotations import described_by
from idiomary.languages.python.containers import ALIAS, LIST, RESULTS, SET
from idiomary.languages.python.names import ATTRIBUTE, IDENTIFIER, LIST_SPLAT, MEMBER, OBJECT, NameWalker
from idiomary.languages.python.parameters import Arguments
from idiomary.languages.python.parsing import HANDLERS, NAME, VALUE, field_id, handles, kind_id
from idiomary.languages.python.scopes import Scope
from idiomary.sast import kinds, slots
from idiomary.sast.grammar import Syntax, parts
from idiomary.sast.labels import UNNAMED_CALL
from idiomary.sast.references import EITHER, SUPER, class_of, either, extend, generic, last_word
from idiomary.sast.walking import CALL

_KEYWORD_ARGUMENT, _GENERATOR, _DICTIONARY_SPLAT, _COMMENT, _CONTINUATION = map(
    kind_id, ("keyword_argument", "generator_expression", "dictionary_splat", "comment", "line_continuation")
)
# The grammar may read `[*{}.keys()]` as `[(*{}.keys)()]`.
_ROUND_CALLEE = {kind_id("parenthesized_expression"), LIST_SPLAT}
_FUNCTION, _ARGUMENTS = map(field_id, ("function", "arguments"))
_BINARY_MODE = re.compile(r"""(?:,\s*|mode\s*=\s*)["']([rwax]b)["']""")
_ADDERS = {"append": LIST, "insert": LIST, "add": SET}
_WITH_DEFAULT = {"get", "pop", "setdefault"}
_SPECIAL_WORDS = {*_ADDERS, *_WITH_DEFAULT, "super", "cast", "NewType", "TypeVar", "field", "open"}


class CallWalker(NameWalker):
    def __init__(self, source: bytes, scope: Scope) -> None:
        super().__init__(source, scope)
        self.private_calls: list[tuple[str, Arguments]] = []  # of what other modules are not meant to call
        self.local_functions: set[str] = set()

    @handles("call")
    def _call(self, syntax: Syntax, parent: int, slot: int) -> str:
        rows = self.rows
        node, (start, end) = len(rows), syntax.byte_range
        rows.append((kinds.CALL, slot, UNNAMED_CALL, parent, start, end, -1))
        callee = syntax.child_by_field_id(_FUNCTION)
        while (kind := callee.kind_id) in _ROUND_CALLEE:
            callee = parts(callee)[0]
        if kind == ATTRIBUTE:
            owner = callee.child_by_field_id(OBJECT)
            word = self.text(callee.child_by_field_id(MEMBER))
            origin, static = self.receiver(owner, node)
            if static:
                reference, receiver = f"{origin}.{word}", ""
                label = reference + "(#)"
            else:
                reference, receiver = origin and extend(origin, "." + word), self.variable_name(owner)
                label = f"#.{word}(#)"
            # What a container holds does not change which method this is, and would make its term unique.
            is_generic = not static and origin[-3:] == "]()" and not origin.startswith(EITHER)
            self.calls.append(
                (node, word, f"{class_of(origin)}().{word}" if is_generic else reference, receiver, CALL)
            )
            if receiver and receiver == self.scope.instance and self._holds_value("." + word, callee):
                del rows[node + 1 :]  # `self.layer(x)` calls a variable, and is a read of it
                self.walk(callee, node, slots.RECEIVER)
                self.unrefer(node + 1)
                label = UNNAMED_CALL
        else:
            reference, static = self.receiver(callee, node)
            word, label = last_word(reference), f"{reference}(#)" if static else UNNAMED_CALL
            if static or (kind == IDENTIFIER and self._is_alias(reference, callee)):
                self.calls.append((node, word, reference, "", CALL))
                self.unrefer(node if static else node + 1)
        rows[node] = (kinds.CALL, slot, label, parent, start, end, -1)
        written = syntax.child_by_field_id(_ARGUMENTS)
        positional, keywords = self._arguments(written, node)
        if not reference:
            return ""
        if (word[:1] == "_" and word[-2:] != "__") or reference in self.local_functions:
            self.private_calls.append((reference, Arguments(positional, keywords)))
        if reference in RESULTS and positional:
            return RESULTS[reference](positional)
        if word in _SPECIAL_WORDS:
            special = self._special_result(reference, callee, written, Arguments(positional, keywords))
            if special is not None:
                return special
        return extend(reference, "()")

    def _is_alias(self, reference: str, variable: Syntax) -> bool:
        """After `join = os.path.join`, the variable is as good as the name."""
        return (
            "." in reference
            and "()" not in reference
            and ">" not in reference
            and self.text(variable) != self.scope.instance
        )

    def _special_result(
        self, reference: str, callee: Syntax, written: Syntax, given: Arguments
    ) -> str | None:
        """What a call returns, if that depends on the way in which it is written."""
        word, scope, (positional, keywords) = last_word(reference), self.scope, given
        if reference == "builtins.super":
            class_name = positional[0] if positional else scope.owner.name if scope.owner else ""
            return extend(class_name, "()" + SUPER)
        if reference == "builtins.open" and (mode := _BINARY_MODE.search(self.text(written))):
            return "io.BufferedReader()" if "r" in mode[1] else "io.BufferedWriter()"
        if reference == "dataclasses.field":
            return extend(keywords.get("default_factory", ""), "()") or keywords.get("default", "")
        if reference.startswith(("typing.", "typing_extensions.")):
            if word == "cast" and positional:
                return described_by(self.text(parts(written)[0]), scope)
            if word in ("NewType", "TypeVar"):
                # Other keywords keep their `=`, and so describe nothing.
                bounds = [self.text(part).removeprefix("bound=") for part in parts(written)[1:]]
                return generic(ALIAS, either(*(described_by(bound, scope) for bound in bounds)))
        elif positional and positional[-1] and callee.kind_id == ATTRIBUTE:
            if word in _ADDERS:
                self.fill(callee.child_by_field_id(OBJECT), generic(_ADDERS[word], positional[-1]))
            elif word in _WITH_DEFAULT and len(positional) == 2 and positional[1].startswith("builtins."):
                return either(extend(reference, "()"), positional[1])
        return None

    def _arguments(self, syntax: Syntax, call: int) -> tuple[list[str], dict[str, str]]:
        """Add a call's arguments. Return references to those before any `*`, and to the named ones."""
        position = slots.FIRST
        positional: list[str] = []
        keywords: dict[str, str] = {}
        if syntax.kind_id == _GENERATOR:
            generator = len(self.rows)
            positional.append(self.walk(syntax, call, position))
            opener, *_, closer = syntax.children  # these are the call's; in broken code, one may be empty
            inside = opener.end_byte, closer.start_byte
            self.rows[generator] = (*self.rows[generator][:4], *inside, -1)
            return positional, keywords
        is_counted = True
        for argument in syntax.named_children:
            kind = argument.kind_id
            if kind == _KEYWORD_ARGUMENT:
                name, value = self.text(argument.child_by_field_id(NAME)), argument.child_by_field_id(VALUE)
                keyword, (start, end) = len(self.rows), argument.byte_range
                self.rows.append((kinds.KEYWORD, slots.KEYWORD, name + "=#", call, start, end, -1))
                keywords[name] = HANDLERS[value.kind_id](self, value, keyword, slots.VALUE)
            elif kind == _DICTIONARY_SPLAT:
                self.walk(argument, call, slots.KEYWORD)
            elif kind != _COMMENT and kind != _CONTINUATION:
                origin = HANDLERS[kind](self, argument, call, position)
                position += position < slots.LAST
                if is_counted := is_counted and kind != LIST_SPLAT:
                    positional.append(origin)
        return positional, keywords

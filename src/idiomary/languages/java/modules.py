"""Analyse a whole file: its imports, and the expressions that the other walkers leave."""

from collections.abc import Mapping

import tree_sitter_java

from idiomary.languages.braces.walker import Dialect, handles
from idiomary.languages.java.imports import Imports
from idiomary.languages.java.parsing import repair
from idiomary.languages.java.patterns import PatternWalker
from idiomary.languages.java.resolution import BOOLEAN, INT, NUMBERS, STRING
from idiomary.languages.java.scopes import Scope
from idiomary.sast import kinds, slots
from idiomary.sast.grammar import Syntax, parts
from idiomary.sast.graph import Analysis
from idiomary.sast.typed.notation import first_of
from idiomary.sources import NO_TARGETS

_TESTS = {"==", "!=", "<", "<=", ">", ">=", "&&", "||"}
_PROMOTED = [name + "()" for name in NUMBERS[2:]]
_RANKS = dict.fromkeys(("byte()", "short()", "char()"), 0) | {
    name: rank for rank, name in enumerate(_PROMOTED)
}


def analyse(text: str, module: str, path: str = "", targets: Mapping[str, str] = NO_TARGETS) -> Analysis:
    """Parse one file. Broken code is read as far as it can be."""
    source = text.encode()
    scope = Scope(module, None, (0, len(source)), imports=Imports(module, targets, len(source)))
    return _FileWalker(GRAMMAR, source, scope).analysis(GRAMMAR.read(source, "Java", repair))


class _FileWalker(PatternWalker):
    string_type = STRING

    def module(self, tree: Syntax) -> None:
        imports = self.scope.imports
        for statement in tree.named_children:
            if statement.type == "package_declaration":
                imports.is_named = True
            elif statement.type == "import_declaration":
                marks = {each.type: each for each in statement.children}
                if name := marks.get("scoped_identifier") or marks.get("identifier"):
                    written = "".join(self.text(name).split())
                    imports.add(written, is_static="static" in marks, is_wildcard="asterisk" in marks)
        self.hoist(tree, self.scope)
        super().module(tree)
        self.imports += imports.statements.values()
        self.aliases.update(
            (each.name, each.target) for each in self.imports if not each.target.endswith("*")
        )
        # The scopes that may supply a name differ from file to file, and equal usage must look equal.
        for node, row in enumerate(self.rows):
            if row[2].startswith("<"):
                self.relabel(node, row[0], row[2].rpartition("].")[2])

    @handles("package_declaration", "import_declaration", "module_declaration", "modifiers", "dimensions")
    def skip(self, syntax: Syntax, parent: int, slot: int) -> str:
        return ""

    @handles("cast_expression")
    def cast(self, syntax: Syntax, parent: int, slot: int) -> str:
        node = self.add(syntax, parent, slot, kinds.OPERATOR, "(#) #")
        *written, value = parts(syntax)
        type_ = first_of([self.type_of(each, node) for each in written] or [""])
        self.walk_as(type_, value, node, slots.FIRST)
        return type_

    # The types of these only choose among overloads.

    @handles(*(f"{base}_integer_literal" for base in ("decimal", "hex", "octal", "binary")))
    def integer(self, syntax: Syntax, parent: int, slot: int) -> str:
        self.constant(syntax, parent, slot)
        return "long()" if self.rows[-1][2][-1] in "lL" else INT

    @handles("decimal_floating_point_literal", "hex_floating_point_literal")
    def real(self, syntax: Syntax, parent: int, slot: int) -> str:
        self.constant(syntax, parent, slot)
        return "float()" if self.rows[-1][2][-1] in "fF" else "double()"

    @handles("character_literal")
    def character(self, syntax: Syntax, parent: int, slot: int) -> str:
        self.constant(syntax, parent, slot)
        return "char()"

    @handles("true", "false")
    def truth(self, syntax: Syntax, parent: int, slot: int) -> str:
        self.constant(syntax, parent, slot)
        return BOOLEAN

    def binary_result(self, operator: str, left: str, right: str) -> str:
        if operator in _TESTS:
            return BOOLEAN
        if left in _RANKS and right in _RANKS:
            return _PROMOTED[max(_RANKS[left], _RANKS[right])]
        return super().binary_result(operator, left, right)

    def unary_result(self, operator: str, operand: str) -> str:
        return operand


GRAMMAR = Dialect(tree_sitter_java.language(), _FileWalker, member="field", indexed="array")
# A lambda among a call's arguments may take its types from where that call stands: `collect(toMap(...))`.
GRAMMAR.inferred |= GRAMMAR.kinds("method_invocation", "object_creation_expression")

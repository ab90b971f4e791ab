"""Cut an example from a file: whole statements with their enclosing headers, and the imports they need.

An excerpt always parses. `...` stands for whatever is left out, and nothing else is added.
"""

import ast
from collections.abc import Iterator, Set
from contextlib import suppress

from idiomary.languages.python.conventions import CONVENTIONS
from idiomary.languages.python.interpreter import syntax_tree
from idiomary.languages.python.printing import END_OF_LINE, Printer
from idiomary.sast import kinds, layout, slots
from idiomary.sast.cutting import outline
from idiomary.sast.excerpts import Excerpt
from idiomary.sast.graph import Graph, Import
from idiomary.sast.layout import ELLIPSIS, INDENT, WIDTH, Token
from idiomary.sast.references import root

Line = tuple[int, list[Token]]  # depth of indentation, and tokens

# A statement is printed in the first of these ways that leaves it this short: (limit, terse, width).
_WAYS = ((4 * WIDTH, False, 4 * WIDTH), (WIDTH, False, 3 * WIDTH), (44, False, 3 * WIDTH), (28, True, 0))
_MAX_WRAPPING = 8  # levels of syntax between a statement and the pattern in it
_MAX_STATEMENT_BYTES = 4000


def cut(graph: Graph, statements: Set[int], marked: Set[int], imports: list[Import]) -> Excerpt | None:
    """Print some statements, with some of their nodes marked. None if that is not valid, as with Python 2."""
    for bare in (False, True):
        cutter = _Cutter(graph, statements, marked, bare)
        with suppress(RecursionError):  # code that is hundreds of levels deep is no example
            code, shared = _join(list(cutter.lines()))
            if tree := syntax_tree(code):
                syntax = list(ast.walk(tree))
                needed = _needed_imports(syntax, imports, graph.span(min(marked))[0], cutter.variables())
                return Excerpt(code, shared, needed, _shape(syntax))
    return None


class _Cutter:
    def __init__(self, graph: Graph, statements: Set[int], marked: Set[int], bare: bool) -> None:
        """`bare` prints only the expressions that hold the pattern, not the statements round them."""
        self.graph, self.statements, self.bare = graph, statements, bare
        self.marked = {
            *marked,
            *(graph.twin(node) for node in marked if graph.kind(node) == kinds.DEFINITION),
        }
        self.paths = list(map(self._path, self.marked))
        self.kept = {node for path in self.paths for node in path}

    def _path(self, node: int) -> list[int]:
        """From a node's statement down to it."""
        path = [node]
        while self.graph.slot(node) > slots.CLAUSE:
            path.append(node := self.graph.parent(node))
        return path[::-1]

    def variables(self) -> set[str]:
        """The locals in the statements, which hide imports of the same name."""
        graph, found = self.graph, set()
        for statement in self.statements:
            for node in range(statement + 1, min(len(graph.nodes), statement + _MAX_STATEMENT_BYTES)):
                if graph.slot(node) <= slots.CLAUSE:
                    break
                if graph.kind(node) in (kinds.VARIABLE, kinds.BINDING):
                    found.add(graph.text(node))
        return found

    def lines(self) -> Iterator[Line]:
        for depth, statement in outline(self.graph, self.statements):
            if statement is None:
                yield depth, [ELLIPSIS]
            else:
                yield from self._print(self._core(statement), depth)

    def _core(self, statement: int) -> int:
        """The statement, or the expression that holds the pattern if it is to be shown on its own."""
        graph = self.graph
        paths = [path for path in self.paths if path[0] == statement]
        common = [level[0] for level in zip(*paths, strict=False) if len(set(level)) == 1]
        while common and graph.kind(common[-1]) in (kinds.KEYWORD, kinds.FRAGMENT):
            common.pop()
        if len(common) < 2 or graph.kind(statement) in (kinds.BLOCK, kinds.UNIT):
            return statement
        start, end = graph.span(statement)
        in_string = any(graph.kind(node) == kinds.TEMPLATE and "\n" in graph.text(node) for node in common)
        is_buried = len(common) > _MAX_WRAPPING or end - start > _MAX_STATEMENT_BYTES
        return common[-1] if self.bare or in_string or is_buried else statement

    def _print(self, node: int, depth: int) -> Iterator[Line]:
        for limit, terse, short in _WAYS:
            line = layout.one_line(
                Printer(self.graph, self.marked, self.kept | {node}, limit, terse).tokens(node)
            )
            if layout.width(line) <= short:
                break
        while END_OF_LINE in line:
            end = line.index(END_OF_LINE)
            yield from layout.wrap(line[:end], depth)
            line = line[end + 1 :]
        yield from layout.wrap(line, depth)


def _join(lines: list[Line]) -> tuple[str, list[tuple[int, int]]]:
    code = ""
    shared: list[tuple[int, int]] = []
    for depth, line in lines:
        code += "\n" * bool(code) + INDENT * depth
        for token in line:
            if token.shared:
                continues = shared and code[shared[-1][1] :] in ("", " ", ", ")
                shared.append((shared.pop()[0] if continues else len(code), len(code) + len(token.text)))
            code += token.text
    return code, shared


def _needed_imports(
    syntax: list[ast.AST], imports: list[Import], offset: int, variables: set[str]
) -> list[str]:
    names = set(map(_dotted, syntax)) - {""}
    heads = set(map(root, names)) - variables
    visible = [each for each in imports if each.start <= offset < each.end and root(each.name) in heads]
    statements = set()
    for head in heads:
        options = [each for each in visible if root(each.name) == head]
        if dotted := [each.statement for each in options if "." in each.name and each.name in names]:
            statements.update(dotted)
        elif options:
            # The innermost scope's import wins; of fallbacks, the standard library's, as when resolving.
            standard = [each for each in options if CONVENTIONS.is_standard(each.target)]
            chosen = min(options, key=lambda each: (-each.start, each.name != head, each not in standard))
            statements.add(chosen.statement)
        elif head not in CONVENTIONS.builtins:
            statements.update(each.statement for each in imports if each.name == "*")
    return sorted(statements, key=lambda statement: (statement.startswith("from"), statement))


def _dotted(node: ast.AST) -> str:
    if isinstance(node, ast.Attribute):
        return (owner := _dotted(node.value)) and f"{owner}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else ""


def _shape(syntax: list[ast.AST]) -> str:
    """The node types, attributes, keywords, numbers and called names, level by level."""
    parts: list[object] = []
    for node in syntax:
        parts.append(type(node).__name__)
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
            parts.append(node.func.id)
        elif isinstance(node, ast.Attribute | ast.keyword):
            parts.append(node.attr if isinstance(node, ast.Attribute) else node.arg)
        elif isinstance(node, ast.Constant) and not isinstance(node.value, str):
            parts.append(node.value)
    return repr(parts)

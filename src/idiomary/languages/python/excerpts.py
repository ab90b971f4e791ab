"""Cut an example from a file: whole statements with their enclosing headers, and the imports they need.

An excerpt always parses. `...` stands for whatever is left out, and nothing else is added.
"""

import ast
import re
from collections.abc import Iterator, Sequence, Set
from contextlib import suppress

from idiomary.languages.python.conventions import CONVENTIONS
from idiomary.languages.python.interpreter import syntax_tree
from idiomary.languages.python.printing import END_OF_LINE, Printer
from idiomary.sast import kinds, layout, slots
from idiomary.sast.excerpts import Excerpt
from idiomary.sast.graph import Graph, Import, label_id
from idiomary.sast.layout import ELLIPSIS, INDENT, WIDTH, Token
from idiomary.sast.references import root

Line = tuple[int, list[Token]]  # depth of indentation, and tokens

# A statement is printed in the first of these ways that leaves it this short: (limit, terse, width).
_WAYS = ((WIDTH, False, WIDTH), (44, False, 2 * WIDTH), (28, False, 2 * WIDTH), (28, True, 0))
_MAX_WRAPPING = 8  # levels of syntax between a statement and the pattern in it
_MAX_SIGNATURE_LINES = 8
_TRY, _MATCH = label_id("try #:"), label_id("match #:")
_BLANK = re.compile(rb"(?>[\s;]|#[^\n]*)*+")  # possessive, or a row of `#` takes exponential time


def cut(graph: Graph, trees: Sequence[Set[int]], imports: list[Import]) -> Excerpt | None:
    """Print the code round the nodes of a pattern's trees. None if it is not valid, as with Python 2."""
    for bare in (False, True):
        cutter = _Cutter(graph, trees, bare)
        with suppress(RecursionError):  # code that is hundreds of levels deep is no example
            code, shared = _join(list(cutter.lines()))
            if tree := syntax_tree(code):
                syntax = list(ast.walk(tree))
                needed = _needed_imports(syntax, imports, graph.span(min(trees[0]))[0], cutter.variables())
                return Excerpt(code, shared, needed, _shape(syntax))
    return None


class _Cutter:
    def __init__(self, graph: Graph, trees: Sequence[Set[int]], bare: bool) -> None:
        """`bare` prints only the expressions that hold the pattern, not the statements round them."""
        self.graph, self.bare = graph, bare
        self.pattern = {node for tree in trees for node in tree}
        self.paths = {node: self._path(node) for node in self.pattern}
        self.kept = {node for path in self.paths.values() for node in path}
        tops = {statement for tree in trees for statement in self._outermost(tree)}
        self.top = sorted(top for top in tops if tops.isdisjoint(self._path(top)[:-1]))

    def _outermost(self, tree: Set[int]) -> set[int]:
        """Blocks round all of a tree say nothing about it, but a clause cannot do without its block."""
        slot = self.graph.slot
        statements = [[node for node in self.paths[each] if slot(node) <= slots.CLAUSE] for each in tree]
        depth = sum(len(set(level)) == 1 for level in zip(*(path[:-1] for path in statements), strict=False))
        depth -= any(slot(path[depth]) == slots.CLAUSE for path in statements)
        return {path[depth] for path in statements}

    def _path(self, node: int) -> list[int]:
        path = [node]
        while self.graph.kind(node) != kinds.UNIT:
            path.append(node := self.graph.parent(node))
        return path[::-1]

    def variables(self) -> set[str]:
        """The locals in and round the pattern, which hide imports of the same name."""
        end = max(self.kept) + 1
        while end < len(self.graph.nodes) and self.graph.slot(end) > slots.CLAUSE:  # the statement's rest
            end += 1
        nodes = self.graph.nodes[self.top[0] : end]["kind"]
        found = ((nodes == kinds.VARIABLE) | (nodes == kinds.BINDING)).nonzero()[0] + self.top[0]
        return set(map(self.graph.text, found.tolist()))

    def lines(self) -> Iterator[Line]:
        return self._body(self.top, 0)

    def _body(self, statements: list[int], depth: int) -> Iterator[Line]:
        for previous, statement in zip([None, *statements], statements, strict=False):
            if previous is not None:
                between = self.graph.span(previous)[1], self.graph.span(statement)[0]
                if not _BLANK.fullmatch(self.graph.source, *between):
                    yield depth, [ELLIPSIS]
            yield from self._statement(statement, depth)

    def _statement(self, node: int, depth: int) -> Iterator[Line]:
        graph = self.graph
        is_block = graph.kind(node) in (kinds.BLOCK, kinds.DEFINITION)
        children = graph.children(node) if is_block else []
        body = [child for child in children if graph.slot(child) == slots.BODY and child in self.kept]
        clauses = self._clauses(node, [child for child in children if graph.slot(child) == slots.CLAUSE])
        if not body and not clauses and (core := self._core(node)) is not None:
            yield from self._print(core, depth)
            return
        yield from self._print(node, depth)
        nested = graph.label(node) == _MATCH
        if body:
            if graph.slot(children[children.index(body[0]) - 1]) == slots.BODY and body[0] != children[0]:
                yield depth + 1, [ELLIPSIS]
            yield from self._body(body, depth + 1)
        elif is_block and not nested:
            yield depth + 1, [ELLIPSIS]
        for clause in clauses:
            yield from self._statement(clause, depth + nested)

    def _clauses(self, block: int, clauses: list[int]) -> list[int]:
        """The clauses up to the last one that holds the pattern, and one for a block that needs one."""
        needed = max((index + 1 for index, clause in enumerate(clauses) if clause in self.kept), default=0)
        return clauses[: max(needed, int(self.graph.label(block) in (_TRY, _MATCH)))]

    def _core(self, statement: int) -> int | None:
        """The expression that holds the pattern, if it is to be shown without the statement round it."""
        graph = self.graph
        paths = [path[path.index(statement) :] for path in self.paths.values() if statement in path]
        common = [level[0] for level in zip(*paths, strict=False) if len(set(level)) == 1]
        while common and graph.kind(common[-1]) in (kinds.KEYWORD, kinds.FRAGMENT):
            common.pop()
        in_string = any(graph.kind(node) == kinds.TEMPLATE and "\n" in graph.text(node) for node in common)
        alone = self.bare or in_string or len(common) > _MAX_WRAPPING
        if graph.kind(statement) == kinds.DEFINITION:  # parameters cannot be elided
            alone = alone or len(list(self._print(statement, 0))) > _MAX_SIGNATURE_LINES
        return common[-1] if len(common) > 1 and alone and graph.slot(statement) == slots.BODY else None

    def _print(self, node: int, depth: int) -> Iterator[Line]:
        for limit, terse, short in _WAYS:
            line = layout.one_line(
                Printer(self.graph, self.pattern, self.kept | {node}, limit, terse).tokens(node)
            )
            if layout.width(line) + depth * len(INDENT) <= short:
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

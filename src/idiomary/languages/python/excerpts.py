"""Cut an example from a file: whole statements with their enclosing headers, and the imports they need.

An excerpt always parses. `...` stands for whatever is left out, and no word is added or moved.
"""

import ast
import re
from collections.abc import Iterator, Set
from contextlib import suppress

from idiomary.languages.python.examples import shortening, strings
from idiomary.languages.python.examples.imports import needed_imports
from idiomary.languages.python.examples.printing import Printer
from idiomary.languages.python.examples.tokens import GAP, OPERATORS, lines_of, without_parentheses
from idiomary.languages.python.interpreter import syntax_tree
from idiomary.sast import kinds, labels, layout
from idiomary.sast.cutting import Row, outline
from idiomary.sast.excerpts import MARK, Excerpt, Home, TooLong, unmarked
from idiomary.sast.graph import Graph, Import
from idiomary.sast.labels import label_id
from idiomary.sast.layout import INDENT, WIDTH, Tokens

_MAX_WRAPPING = 24  # levels of syntax between a statement and the pattern in it
_MAX_OTHER_DECORATORS = 3
_UNTIDY = re.compile(rf"[\n\t#{GAP}]|  |[(\[{{] | [)\]}},]|,[^ ]")
_WORD = re.compile(r"\w+")
_FUNCTION = label_id(labels.FUNCTION)
_EXITS = {label_id(labels.RETURN), label_id(labels.RAISE)}


def cut(
    graph: Graph, statements: Set[int], marked: Set[int], imports: list[Import], home: Home | None = None
) -> Excerpt | None:
    """Print some statements, with some of their nodes marked. None if that is not valid, as with Python 2."""
    if 0 in statements:  # only in broken code does a statement need the module as its header
        return None
    printer, rows = Printer(graph, marked), outline(graph, statements)
    for is_wary in (False, True):
        with suppress(RecursionError, TooLong):  # code that is hundreds of levels deep is no example
            code, shared = unmarked("\n".join(_lines(graph, printer, rows, is_wary)))
            if tree := syntax_tree(code):
                free, shape = _survey(tree)
                needed = needed_imports(graph, {*statements, *printer.kept}, free, imports, home)
                return Excerpt(code, shared, needed, shape)
    return None


def _lines(graph: Graph, printer: Printer, rows: list[Row], is_wary: bool) -> Iterator[str]:
    texts = ["..." if node is None else _text(graph, printer, node, is_wary) for _, node in rows]
    for index, ((depth, node), text) in enumerate(zip(rows, texts, strict=True)):
        if node is not None and graph.kind(node) == kinds.LITERAL and strings.opening_of(text)[1]:
            text = strings.first_line(text, WIDTH - len(INDENT) * (depth + 2))
            yield INDENT * depth + text
        elif layout.fits(text, depth) and not _UNTIDY.search(text):
            yield INDENT * depth + text
        else:
            *decorators, tokens = lines_of(text)
            for decorator in _decorators(decorators):
                yield from layout.wrap(decorator, depth, OPERATORS)
            room = WIDTH - len(INDENT) * depth
            if node is not None and graph.label(node) == _FUNCTION:
                tokens = shortening.signature(tokens, room, set(_WORD.findall(" ".join(texts[index + 1 :]))))
            else:
                tokens = without_parentheses(shortening.shortened(tokens, shortening.ROOM), room)
            yield from layout.wrap(tokens, depth, OPERATORS)


def _text(graph: Graph, printer: Printer, statement: int, is_wary: bool) -> str:
    """A statement or, if the pattern is buried in it or it is not valid, the expression with the pattern."""
    core, depth = printer.marks.core(statement)
    if (
        core == statement
        or graph.kind(statement) in (kinds.BLOCK, kinds.UNIT)
        or graph.label(statement) in _EXITS
    ):
        return printer.text(statement)
    if depth <= _MAX_WRAPPING:
        with suppress(TooLong):
            text = printer.text(statement)
            if not is_wary or syntax_tree(unmarked(text)[0]):
                return text
    return printer.text(core)


def _decorators(decorators: list[Tokens]) -> Iterator[Tokens]:
    """Those outside the pattern get one line each, and only the first few do."""
    others, is_gap = 0, False
    for tokens in decorators:
        is_marked = MARK in "".join(tokens)
        others += not is_marked
        was_gap, is_gap = is_gap, not is_marked and others > _MAX_OTHER_DECORATORS
        if not is_gap:
            yield shortening.shortened(tokens, shortening.ROOM if is_marked else WIDTH - 2 * len(INDENT))
        elif not was_gap:
            yield ["@", "..."]


def _survey(tree: ast.Module) -> tuple[set[str], str]:
    """The names that the code reads and neither imports nor defines, and its shape.

    The shape lists the node types, attributes, keywords, numbers and called names. `ast.walk` would take
    three times as long.
    """
    read: set[str] = set()
    bound = {node.name for node in tree.body if isinstance(node, _DEFINITIONS) and not _is_method(node)}
    shape: list[object] = []
    nodes: list[object] = list(tree.body)
    for node in nodes:
        shape.append(type(node).__name__)
        if type(node) is ast.Name:
            read.add(node.id)
        elif type(node) is ast.Constant:
            shape.append("" if isinstance(node.value, str) else node.value)
        elif type(node) is ast.Attribute:
            shape.append(node.attr)
            nodes.append(node.value)
        elif type(node) is ast.alias:
            bound.add(node.asname or node.name.partition(".")[0])
        elif isinstance(node, ast.AST):
            if type(node) is ast.Call and type(node.func) is ast.Name:
                shape.append(node.func.id)
            elif type(node) is ast.keyword:
                shape.append(node.arg)
            for value in map(node.__dict__.get, node._fields):
                if type(value) is list:
                    nodes += value
                elif isinstance(value, ast.AST):
                    nodes.append(value)
    return read - bound, repr(shape)


_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


def _is_method(node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef) -> bool:
    """A method that is shown without its class hides no name of the module."""
    return not isinstance(node, ast.ClassDef) and any(
        first.arg in ("self", "cls") for first in node.args.args[:1]
    )

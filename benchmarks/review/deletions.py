"""Find the usual steps of some Python code with `ast`, and delete them. The product takes no part in this.

A use is a call of an imported or built-in name, or a class with one imported base. Its steps are its
keywords, its `with`, each method that is called on its result as a statement, an `if` that only guards
against the result, and a class's methods but the constructor. A step is usual if 85% of at least 20 uses take
it, in at least five files.
"""

import ast
import builtins
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

USUAL, MIN_USES, MIN_FILES = 0.85, 20, 5


class Deletion(NamedTuple):
    api: str
    kind: str
    name: str
    line: int  # of the use; no deletion moves a line
    edits: tuple[tuple[int, int, int, int, str], ...]  # first line and column, last line and column, new text

    def applied(self, text: str) -> str:
        lines = text.encode().split(b"\n")
        for first, start, last, end, new in sorted(self.edits, reverse=True):
            head, tail = lines[first - 1][:start], lines[last - 1][end:]
            lines[first - 1 : last] = [head + new.encode(), *[b""] * (last - first)]
            lines[last - 1] += tail
        return b"\n".join(lines).decode()


class Use(NamedTuple):
    api: str
    deletions: list[Deletion]


def usual(files: Iterable[list[Use]]) -> dict[tuple[str, str, str], float]:
    """Each usual step, with the share of uses that take it."""
    uses: Counter[str] = Counter()
    takers: Counter[tuple[str, str, str]] = Counter()
    in_files = defaultdict(set)
    for number, file in enumerate(files):
        for use in file:
            uses[use.api] += 1
            for step in {each[:3] for each in use.deletions}:
                takers[step] += 1
                in_files[step].add(number)
    return {
        step: count / uses[step[0]]
        for step, count in takers.items()
        if uses[step[0]] >= MIN_USES and count >= USUAL * uses[step[0]] and len(in_files[step]) >= MIN_FILES
    }


def uses_in(text: str) -> list[Use]:
    try:
        tree = ast.parse(text)
    except (SyntaxError, ValueError, RecursionError):
        return []
    nodes, lines = list(ast.walk(tree)), text.encode().split(b"\n")
    names = {name: name for name in dir(builtins)} | dict(_imports(nodes))
    found = {}
    for node in nodes:
        if isinstance(node, ast.Call) and (api := _name(node.func, names)) and api != "super":
            edits = ((each.arg, _with_comma(each, lines)) for each in node.keywords if each.arg)
            found[node] = Use(
                api, [Deletion(api, "keyword", name, node.lineno, (edit,)) for name, edit in edits]
            )
        elif isinstance(node, ast.ClassDef) and len(node.bases) == 1 and (api := _name(node.bases[0], names)):
            methods = [each for each in node.body if isinstance(each, ast.FunctionDef | ast.AsyncFunctionDef)]
            found[node] = Use(f"class {api}", [])
            for name in {each.name for each in methods} - {"__init__"}:
                edits = tuple(_blank(each) for each in methods if each.name == name)
                found[node].deletions.append(
                    Deletion(f"class {api}", "override", name, node.bases[0].lineno, edits)
                )
    for node in nodes:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            for call, kind, name, edits in _of_results(node):
                if use := found.get(call):
                    use.deletions.append(Deletion(use.api, kind, name, call.lineno, edits))
    return list(found.values())


def _imports(nodes: list[ast.AST]) -> Iterator[tuple[str, str]]:
    for node in nodes:
        if isinstance(node, ast.Import):
            for each in node.names:
                top = each.name.partition(".")[0]
                yield (each.asname, each.name) if each.asname else (top, top)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield from ((each.asname or each.name, f"{node.module}.{each.name}") for each in node.names)


def _name(node: ast.AST, names: dict[str, str]) -> str:
    if isinstance(node, ast.Attribute):
        return (owner := _name(node.value, names)) and f"{owner}.{node.attr}"
    return names.get(node.id, "") if isinstance(node, ast.Name) else ""


def _of_results(function: ast.AST) -> Iterator[tuple[ast.AST, str, str, tuple]]:
    nodes, later = list(ast.walk(function)), defaultdict(lambda: defaultdict(list))
    for node in nodes:
        match node:
            case ast.Expr(ast.Call(ast.Attribute(ast.Name(variable), method))):
                later[variable][("close", "") if method == "close" else ("call", method)].append(_blank(node))
            case ast.If(
                ast.UnaryOp(ast.Not(), ast.Name(variable)) | ast.Compare(ast.Name(variable), [ast.Is()]),
                _,
                [],
            ):
                later[variable]["check", ""].append(_blank(node))
    for node in nodes:
        match node:
            case ast.Assign([ast.Name(variable)], ast.Call() as call):
                yield from ((call, *step, tuple(edits)) for step, edits in later[variable].items())
            case ast.With([ast.withitem(ast.Call() as call, ast.Name(variable) as target)]) if (
                target.lineno == node.lineno < node.body[0].lineno
            ):
                # `with f() as x:` becomes `x = f()`, and its body is brought out of the block.
                inner, outer = node.body[0].col_offset, node.col_offset
                edits = [
                    (node.lineno, outer, call.lineno, call.col_offset, f"{variable} = "),
                    (call.end_lineno, call.end_col_offset, target.lineno, target.end_col_offset + 1, ""),
                ]
                starts = {
                    each.lineno for part in node.body for each in ast.walk(part) if hasattr(each, "lineno")
                }
                indented = range(node.body[0].lineno, node.end_lineno + 1)
                edits += [(line, 0, line, inner - outer, "") for line in indented if line in starts]
                yield call, "close", "", tuple(edits)


def _blank(node: ast.stmt) -> tuple[int, int, int, int, str]:
    first = min([node.lineno, *(each.lineno for each in getattr(node, "decorator_list", ()))])
    return first, node.col_offset, node.end_lineno, node.end_col_offset, "pass"


def _with_comma(keyword: ast.keyword, lines: list[bytes]) -> tuple[int, int, int, int, str]:
    has_comma = lines[keyword.end_lineno - 1][keyword.end_col_offset :].startswith(b",")
    return keyword.lineno, keyword.col_offset, keyword.end_lineno, keyword.end_col_offset + has_comma, ""

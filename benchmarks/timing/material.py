"""Reads one file for the things that a user might ask about, without the product's help.

Python is parsed: its imported names, builtins and methods (as ".name") all count. In the other languages a
call is taken as it is written, like `strings.Split`, or `.get` if its receiver is no plain word, and a
paragraph of code stands for a function.
"""

import ast
import random
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.usage import syntax
from benchmarks.usage.calls import Site, find_sites
from benchmarks.usage.corpus import parse
from benchmarks.usage.names import Kind
from idiomary.ask.words import words

SNIPPET_STATEMENTS, STATEMENT_LINES = 3, 10

# Comments, strings, and the lines of minified code.
_NOT_CODE = re.compile(r"""^.{300,}|//.*|/\*(?s:.*?)\*/|"(?:[^"\\\n]|\\.)*"|`[^`]*`""", re.MULTILINE)
_CALL = re.compile(r"(?:(?<![\w.$])(?!this\.|super\.)[A-Za-z]\w*)?\.[A-Za-z]\w*(?=\()")
_STATEMENT = re.compile(r"^[ \t]+((?:[\w<>, ]+ :?= )?\w+\.\w+\([^(){}\n]*\);?)$", re.MULTILINE)
_SUBCLASS = re.compile(r"\bclass (\w+) extends (\w+)")
_GETTERS = (
    re.compile(r"\bclass (\w+)(?:(?!\bclass )[\s\S])*?\s(get)\([^()]*\)[^(){};]*\{"),
    re.compile(r"^func \(\w+ \*?(\w+)\) (Get)\(", re.MULTILINE),
)


class Call(NamedTuple):
    name: str  # As a query.
    written: str  # As one would grep for it.


class Material(NamedTuple):
    calls: list[Call]
    functions: list[list[str]]  # The distinct names that each calls.
    snippets: list[str]
    getters: list[str]  # `Class.get`, for each class that defines it.
    tasks: list[str]  # A request for each subclass.
    path: Path = Path()
    lines: int = 0

    def thinned(self, share: float, rng: random.Random) -> "Material":
        calls, functions = ([each for each in items if rng.random() < share] for items in self[:2])
        return self._replace(calls=calls, functions=functions)


def read_material(file: Path, rng: random.Random) -> Material:
    data = file.read_bytes()
    found = (
        _from_python(parse(data), rng)
        if file.suffix == ".py"
        else _from_braces(data.decode(errors="replace"))
    )
    return found._replace(path=file, lines=data.count(b"\n"))


def _from_python(tree: ast.Module, rng: random.Random) -> Material:
    sites = [site for site in find_sites(tree) if site.kind is not Kind.LOCAL]
    functions = defaultdict(list)
    for site in sites:
        if site.function is not None:
            functions[site.function].append(site)
    classes = [node for node in tree.body if isinstance(node, ast.ClassDef)]
    return Material(
        [Call(site.name, _written(site)) for site in sites],
        [sorted({site.name for site in inside}) for inside in functions.values()],
        [_snippet(inside, rng) for inside in rng.sample(list(functions.values()), min(len(functions), 1))],
        [f"{node.name}.get" for node in classes if any(map(_is_getter, node.body))],
        [_task(node.name, ast.unparse(node.bases[0])) for node in classes if node.bases],
    )


def _from_braces(text: str) -> Material:
    code = _NOT_CODE.sub(lambda found: '""' if found[0][0] in '"`' else "", text)
    paragraphs = code.split("\n\n")
    names = [_CALL.findall(paragraph) for paragraph in paragraphs]
    snippets = ("\n".join(_STATEMENT.findall(each)[:SNIPPET_STATEMENTS]) for each in paragraphs)
    return Material(
        [Call(name, name) for inside in names for name in inside],
        [sorted(set(inside)) for inside in names],
        [max(snippets, key=lambda snippet: (snippet.count("\n"), len(snippet)))],
        list(_getters(code)),
        [_task(name, base) for name, base in _SUBCLASS.findall(code)],
    )


def _written(site: Site) -> str:
    return site.name if site.name.startswith(".") else ast.unparse(site.call.func)


def _is_getter(node: ast.stmt) -> bool:
    return isinstance(node, ast.FunctionDef) and node.name == "get"


def _getters(code: str) -> Iterator[str]:
    if re.search(r"\s[gG]et\(", code):  # The patterns are slow, and few files have one.
        yield from (".".join(found) for pattern in _GETTERS for found in pattern.findall(code))


def _task(name: str, base: str) -> str:
    base = base.partition("[")[0].rpartition(".")[2]
    return f"write a {' '.join(words(base))} that handles {' '.join(words(name))}"


def _snippet(sites: list[Site], rng: random.Random) -> str:
    """Empty if it would call only imported bare names, which may mean nothing without their imports."""
    statements = [
        statement
        for statement in dict.fromkeys(site.statement for site in sites)
        if not syntax.blocks(statement) and statement.end_lineno - statement.lineno < STATEMENT_LINES
    ]
    start = rng.randint(0, max(len(statements) - SNIPPET_STATEMENTS, 0))
    chosen = statements[start : start + SNIPPET_STATEMENTS]
    named = (site for site in sites if site.kind is Kind.BUILTIN or isinstance(site.call.func, ast.Attribute))
    return "\n".join(map(ast.unparse, chosen)) if any(site.statement in chosen for site in named) else ""

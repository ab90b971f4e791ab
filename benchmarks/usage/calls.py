"""Every call of an imported API in a corpus, reduced to plain values that are quick to cache."""

import ast
import hashlib
import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from benchmarks.usage import syntax
from benchmarks.usage.corpus import parse, source_files
from benchmarks.usage.facts import find_sites
from benchmarks.usage.names import Kind, Names


class Call(NamedTuple):
    api: str
    repository: str
    path: str  # Relative to the corpus.
    function: int | None
    line: int
    end_line: int
    shape: bytes  # Equal for statements that differ only in local names and strings.
    facts: frozenset[str]


def read_calls(corpus: Path) -> list[Call]:
    # A fork of a caller that has threads could inherit a held lock.
    with ProcessPoolExecutor(mp_context=multiprocessing.get_context("spawn")) as pool:
        files = pool.map(partial(_read_file, corpus), source_files(corpus), chunksize=32)
        return [call for calls in files for call in calls]


def _read_file(corpus: Path, file: Path) -> list[Call]:
    tree = parse(file.read_bytes())
    names = Names(tree)
    relative = file.relative_to(corpus)
    repository, path = relative.parts[0], str(relative)

    @cache
    def shape(statement: ast.stmt) -> bytes:
        blanked = [type(statement).__name__, *(_blank(node, names) for node in syntax.header(statement))]
        return hashlib.blake2b(repr(blanked).encode(), digest_size=8).digest()

    return [
        Call(
            site.name,
            repository,
            path,
            site.function,
            site.call.lineno,
            site.call.end_lineno or site.call.lineno,
            shape(site.statement),
            frozenset(site.facts),
        )
        for site in find_sites(tree)
        if site.kind is Kind.IMPORTED
    ]


def _blank(node: ast.AST, names: Names) -> object:
    """The node as nested lists, with imports resolved and with no strings, variables or their attributes."""
    match node:
        case ast.Constant(value=str()) | ast.JoinedStr():
            return '""'
        case ast.Constant(value=value):
            return repr(value)
        case ast.Name() | ast.Attribute():
            kind, name = names.resolve(node)
            if kind in (Kind.IMPORTED, Kind.BUILTIN):
                return name
            return _blank(node.value, names) if isinstance(node, ast.Attribute) else "_"
        case ast.Call(func=ast.Attribute(attr=word)) | ast.keyword(arg=str() as word):
            label = word
        case _:
            label = type(node).__name__
    return [label, *(_blank(child, names) for child in ast.iter_child_nodes(node))]

"""A cut never changes what code means. Each example is held against its source by `ast` alone."""

import argparse
import ast
import contextlib
import inspect
import random
import tarfile
from collections import Counter
from typing import NamedTuple

import programs
import pytest

EXITS = (ast.Return, ast.Raise, ast.Break, ast.Continue)
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
BODIES = ("body", "handlers", "orelse", "finalbody", "cases")


class Line(NamedTuple):
    """A statement, or the header of a block or a clause."""

    kind: str
    names: Counter
    holder: int  # the line whose body it is in, or whose clause it is
    is_exit: bool  # and the last of a block's body


def lines_of(code):
    """In source order, without docstrings. A gap has the kind "..."."""
    lines = []

    def add(kind, node, holder, is_exit=False):
        own = [value for field, value in ast.iter_fields(node) if field not in BODIES] if node else []
        parts = [part for value in own for part in (value if isinstance(value, list) else [value])]
        inner = [each for part in parts if isinstance(part, ast.AST) for each in ast.walk(part)]
        names = Counter(
            each.id if isinstance(each, ast.Name) else getattr(each, "attr", "") for each in inner
        )
        names[getattr(node, "name", "")] += 1
        lines.append(
            Line(kind, Counter({name: count for name, count in names.items() if name}), holder, is_exit)
        )
        return len(lines) - 1

    def body(statements, holder, in_block=True):
        for node in statements:
            constant = node.value.value if is_constant(node) else None
            if not isinstance(constant, str) or len(statements) == 1:
                is_exit = in_block and node is statements[-1] and isinstance(node, EXITS)
                block(node, add("..." if constant is ... else type(node).__name__, node, holder, is_exit))

    def block(node, line):
        body(getattr(node, "body", []), line, not isinstance(node, DEFINITIONS))
        for clause in [*getattr(node, "handlers", []), *getattr(node, "cases", [])]:
            body(clause.body, add(type(clause).__name__, clause, line))
        while isinstance(node, ast.If) and node.orelse and node.orelse[0].col_offset == node.col_offset:
            (node,) = node.orelse
            body(node.body, add("elif", node, line))
        for name in ("orelse", "finalbody"):
            if getattr(node, name, None):
                body(getattr(node, name), add(name, None, line))

    body(ast.parse(code).body, -1, in_block=False)
    return lines


def is_constant(node):
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def is_faithful(code, source):
    """Whether its lines keep the source's order, nesting and exits, and every gap is marked."""
    example = lines_of(code)
    holders = {line.holder for line in example if line.kind != "..."}

    def is_inside(line, block):
        while line > block:
            line = source[line].holder
        return line == block

    def extend(index, images, is_gap):
        following = max(images.values(), default=-1) + 1
        if index == len(example):
            shown = set(images.values())
            is_cut_short = following < len(source) and source[following].holder in shown
            is_cut_short = (
                is_cut_short and source[following].kind[0].isupper()
            )  # a last clause may go unmarked
            exits = {number for number, line in enumerate(source) if line.is_exit and line.holder in shown}
            return exits <= shown and (is_gap or not is_cut_short)
        line = example[index]
        if line.kind == "..." and extend(index + 1, images, True):
            return True
        first = next(iter(images.values()), None)
        for number in range(
            following, len(source) if is_gap or not images else min(following + 1, len(source))
        ):
            original = source[number]
            holder = (
                images[line.holder] if line.holder >= 0 else None if first is None else source[first].holder
            )
            if holder is not None and not is_inside(number, holder):
                break
            # An expression may be lifted out of a huge statement.
            is_alike = line.kind in (original.kind, "Expr") and line.names <= original.names
            if (
                is_alike
                and holder in (None, original.holder)
                and extend(index + 1, images | {index: number}, False)
            ):
                return True
        return False

    is_hollow = any(line.holder >= 0 and line.holder not in holders for line in example)
    return extend(0, {}, False) and (not is_hollow or any(line.kind == "..." for line in source))


GUARDED = "a = f()\nif not a:\n    log()\n    return\nfor b in a:\n    g(b)\n    h(b)"


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("a = f()\n...\nfor b in a:\n    g(b)\n    ...", True),
        ("if not a:\n    ...\n    return", True),
        ("a = f()\nfor b in a:\n    g(b)\n    h(b)", False),  # an unmarked gap
        ("for b in a:\n    g(b)", False),  # another, at the end
        ("if not a:\n    log()\n    ...", False),  # a dropped exit
        ("a = f()\n...\ng(b)", False),  # a dropped block
        ("h(b)\n...\ng(b)", False),
        ("for b in a:\n    ...", False),
    ],
)
def test_the_check_knows_a_faithful_cut(code, expected):
    assert is_faithful(code, lines_of(GUARDED)) == expected


def check_examples(engine, sources, rng, count):
    lines, words = {path: lines_of(text) for path, text in sources.items()}, sorted(engine.corpus().words())
    queries = rng.sample(words, min(count, len(words))) + [
        " ".join(rng.sample(words, 2)) for _ in range(count)
    ]
    examples = [idiom for query in queries for idiom in engine.search(query, k=4, method="exact").idioms]
    assert sum("\n    " in idiom.code for idiom in examples) >= 10
    assert [
        idiom.code for idiom in examples if not is_faithful(idiom.code, lines[idiom.sources[0].path])
    ] == []


@pytest.mark.parametrize("seed", range(3))
def test_cuts_of_generated_programs_are_faithful(indexed, seed):
    rng = random.Random(seed)
    sources = programs.repository(rng)
    check_examples(indexed(sources), sources, rng, 40)


def test_cuts_of_real_code_are_faithful(indexed):
    sources = {
        f"{module.__name__}_.py": inspect.getsource(module) for module in (argparse, contextlib, tarfile)
    }
    check_examples(indexed(sources), sources, random.Random(0), 150)


def test_a_guard_keeps_its_return_and_a_handler_its_raise(indexed):
    guard = "if os.path.islink(p):\n    return\nos.chmod(p, 0o600)"
    handler = (
        "try:\n    c.work()\nexcept OSError:\n    lib.rollback(c)\n    raise\nfinally:\n    lib.release(c)"
    )
    engine = indexed({"a.py": f"import os\n{guard}", "b.py": f"import lib\n{handler}"})
    assert engine.search("os.path.islink os.chmod").idioms[0].code == guard
    assert engine.search("lib.rollback lib.release").idioms[0].code == handler

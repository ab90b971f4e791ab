"""The imports that an example needs: those in force where it stands, and its own module's names.

The walk has already settled what each name means at each place, and has put that in its node's label. Of
several imports of one name, the one in force is therefore the one that gives that label.
"""

import keyword
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Set
from functools import lru_cache

from idiomary.languages.python.conventions import CONVENTIONS
from idiomary.sast import kinds, slots
from idiomary.sast.excerpts import Home
from idiomary.sast.graph import Graph, Import
from idiomary.sast.labels import label_id
from idiomary.sast.references import root

_DOTTED = re.compile(rb"[\w\x80-\xff.]*")
_MAX_SCANNED = 200  # nodes of a statement, or reads of a variable
_RECEIVER = bytes([slots.RECEIVER])
_PROGRAMS = {"__main__", "setup", "manage", "noxfile"}
_PROGRAM_FOLDERS = {"benchmarks", "bin", "demo", "demos", "doc", "docs", "example", "examples", "scripts"}


def needed_imports(
    graph: Graph, printed: Iterable[int], free: Set[str], imports: list[Import], home: Home | None
) -> list[str]:
    """`printed` are the example's nodes, and `free` the names that it reads without defining them."""
    options = defaultdict(list)
    for each in imports:
        if (name := each.name.partition(".")[0]) in free or name == "*":
            options[name].append(each)
    statements, chosen = set(), dict[str, Import]()
    for node, dotted in _names(graph, printed := sorted(printed)):
        name = dotted.partition(".")[0]
        if name not in free:
            continue
        if graph.kind(node) == kinds.VARIABLE:
            if home and _is_global(graph, node, name, printed) and _is_importable(graph, home):
                statements.add(f"from {home.module} import {name}")
            continue
        for each in _in_force(graph, node, dotted, options.get(name) or options.get("*", [])):
            if home is None or _can_run(graph, each, home):
                chosen.setdefault(each.target if each.name == "*" else each.name, each)
    return _joined(statements.union(each.statement for each in chosen.values()))


def _names(graph: Graph, printed: list[int]) -> Iterator[tuple[int, str]]:
    """The nodes that begin with a name, in each of these and after it, with the name as it is written."""
    end = 0
    for first in printed:
        start = max(first, end)
        nodes = graph.nodes[start : first + _MAX_SCANNED]
        roles = nodes["slot"].tobytes()
        for end, kind in enumerate(nodes["kind"].tobytes(), start):
            if end > first and roles[end - start] <= slots.CLAUSE:
                break
            is_static_call = kind == kinds.CALL and roles[end - start + 1 : end - start + 2] != _RECEIVER
            if kind in (kinds.NAME, kinds.VARIABLE) or is_static_call:
                yield end, _DOTTED.match(graph.source, graph.span(end)[0])[0].decode()  # type: ignore[index]


def _in_force(graph: Graph, node: int, dotted: str, options: list[Import]) -> list[Import]:
    offset = graph.span(node)[0]
    visible = [each for each in options if each.start <= offset < each.end]
    is_star = bool(visible) and visible[0].name == "*"
    if len(visible) < 2 and not is_star:
        return visible
    ending = f".{dotted}" if is_star else dotted.removeprefix(root(dotted))
    if graph.kind(node) == kinds.CALL:
        ending += "(#)"
    meant = [each for each in visible if label_id(each.target + ending) == graph.label(node)]
    if is_star:
        return meant or ([] if root(dotted) in CONVENTIONS.builtins else visible)

    def fit(each: Import) -> tuple[int, int]:
        """`import a.b` is wanted for `a.b.c`, and `import a` for any other name in `a`."""
        return len(each.name) if f"{dotted}.".startswith(f"{each.name}.") else 0, each.start

    return [max(reversed(meant or visible), key=fit)]


def _is_global(graph: Graph, read: int, name: str, printed: list[int]) -> bool:
    """Whether a variable is a constant of the module, or one that a function reads, and is not shown."""
    binding = read
    for _ in range(_MAX_SCANNED):
        binding, before = graph.twin(binding), binding
        if binding <= before:
            break
    statement = graph.parent(binding)
    if (
        graph.kind(binding) != kinds.BINDING
        or graph.kind(statement) != kinds.STATEMENT
        or statement in printed
    ):
        return False
    return _unit_of(graph, statement) == 0 and (name.isupper() or _unit_of(graph, read) != 0)


def _unit_of(graph: Graph, node: int) -> int:
    while graph.kind(node) != kinds.UNIT:
        node = graph.parent(node)
    return node


def _can_run(graph: Graph, each: Import, home: Home) -> bool:
    if each.target == f"{home.module}.{each.name}":
        return _is_importable(graph, home)
    package = home.module.rpartition(".")[0]  # by which a relative import was made absolute
    return root(each.target) != root(package) or _spells(home.path.rpartition("/")[0], package)


def _is_importable(graph: Graph, home: Home) -> bool:
    return _is_library(home) and not (graph.source.startswith(b"#!") and "." not in home.module)


@lru_cache(maxsize=256)
def _is_library(home: Home) -> bool:
    names = home.module.split(".")
    is_program = names[-1] == "__main__" or names[0] in _PROGRAMS or names[0] in _PROGRAM_FOLDERS
    stem = re.sub(r"(^|/)__init__\.pyi?$|\.pyi?$", "", home.path)
    return not is_program and not CONVENTIONS.tests.search(home.path) and _spells(stem, home.module)


def _spells(path: str, module: str) -> bool:
    """Whether a path ends in a module's name, which was then not mended to make it a valid one."""
    names = module.split(".")
    pairs = zip(filter(None, reversed(path.split("/"))), reversed(names), strict=False)
    return all(folder == name for folder, name in pairs) and not any(map(keyword.iskeyword, names))


def _joined(statements: Set[str]) -> list[str]:
    """Plain imports first, and then a line for each module that names come from."""
    lines, names = [], defaultdict(list)
    for statement in sorted(statements):
        source, _, name = statement.partition(" import ")
        if name in ("", "*"):
            lines.append(statement)
        else:
            names[source].append(name)
    lines += [f"{source} import {', '.join(each)}" for source, each in names.items()]
    return sorted(lines, key=lambda line: (line.startswith("from"), line))

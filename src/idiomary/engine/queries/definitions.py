"""The definitions of a full name, and what each says: signature, documentation, bases, members and fields."""

import inspect
import textwrap
from collections.abc import Iterator

import numpy as np

from idiomary import deadlines
from idiomary.engine.answers import Definition, Member, Place
from idiomary.engine.queries.files import StoredFile
from idiomary.engine.queries.uses import place
from idiomary.sast import kinds, slots
from idiomary.sast.references import BUILTINS, last_word
from idiomary.sources import Role
from idiomary.store.corpus import Corpus
from idiomary.store.segment import name_hash

_MAX_VALUE = 160  # characters of a field's statement


def defined(corpus: Corpus, name: str) -> Iterator[tuple[StoredFile, int]]:
    """Each unit that a full name stands for, or else its first assignment, by repository and path."""
    steps = name.split(".")
    for length in range(len(steps), 0, -1):
        for file in _files_of(corpus, ".".join(steps[:length])):
            nodes = [0]
            for step in steps[length:]:
                nodes = [found for node in nodes for found in _named(file, node, step)]
            if len(steps) == length + 2:
                nodes += _methods_outside(file, steps[-2]).get(steps[-1], [])
            yield from ((file, node) for node in nodes)


def _files_of(corpus: Corpus, module: str) -> Iterator[StoredFile]:
    found = [
        (int(owner[file]), segment.text("path", file), position, file)
        for position, (segment, owner) in enumerate(zip(corpus.segments, corpus.owners, strict=True))
        for file in np.flatnonzero(segment.files["module"] == name_hash(module)).tolist()
        if owner[file] >= 0
        and segment.files["nodes"][file]
        and segment.files["role"][file] != Role.RESTATEMENT
    ]
    for _, _, position, file in sorted(found):
        deadlines.check()
        yield StoredFile(corpus, position, file)


def _named(file: StoredFile, unit: int, name: str) -> list[int]:
    if file.graph.kind(unit) != kinds.UNIT:
        return []
    if units := _members(file, unit).get(name):
        return units
    return [fields[name]] if name in (fields := _fields(file, unit)) else []


def _methods_outside(file: StoredFile, class_name: str) -> dict[str, list[int]]:
    """Those that a file defines apart from their class, which may be in another file of the module."""
    return _members(file, 0, class_name) if class_name.encode() in file.graph.source else {}


def _members(file: StoredFile, unit: int, owner: str = "") -> dict[str, list[int]]:
    """Overloads and setters count only where nothing else defines the name."""
    plain: dict[str, list[int]] = {}
    restated: dict[str, list[int]] = {}
    for inner in file.inner_units(unit):
        if (header := file.header(inner)).owner == owner:
            is_restated = _decorators(file, inner) & file.language.conventions.restating_decorators
            (restated if is_restated else plain).setdefault(header.name, []).append(inner)
    return restated | plain


def _fields(file: StoredFile, unit: int) -> dict[str, int]:
    """The first assignment to each variable of a module or a class, and to each of a class's instances."""
    graph, prefix = file.graph, file.language.conventions.instance + "."
    bindings = file.nodes_in(unit, kinds.BINDING)
    if unit and file.header(unit).is_class:
        inner = (node for method in file.inner_units(unit) for node in file.nodes_in(method, kinds.BINDING))
        bindings += [node for node in inner if graph.text(node).startswith(prefix)]
    fields: dict[str, int] = {}
    for node in bindings:
        target = node
        while graph.kind(graph.parent(target)) == kinds.COLLECTION and graph.slot(target) >= slots.FIRST:
            target = graph.parent(target)  # one of several that are unpacked
        if graph.kind(graph.parent(target)) == kinds.STATEMENT:
            fields.setdefault(graph.text(node).removeprefix(prefix), node)
    return fields


def _decorators(file: StoredFile, unit: int) -> set[str]:
    """Their last names."""
    return {last_word(file.graph.text(node).partition("(")[0]) for node in _made_with(file, unit)[0]}


def _made_with(file: StoredFile, unit: int) -> tuple[list[int], list[int]]:
    """A definition's decorators, and its bases."""
    graph, start = file.graph, file.header(unit).start
    nodes = [node for node in graph.children(unit, in_header=True) if graph.slot(node) == slots.BASE]
    decorators = [node for node in nodes if graph.span(node)[0] < start]
    return decorators, nodes[len(decorators) :]


def describe(corpus: Corpus, name: str, file: StoredFile, node: int) -> Definition:
    kind = _kind(file, node)
    has_members = kind in ("module", "class")
    own = sorted(units[0] for units in _members(file, node).values()) if has_members else []
    members = [(file, each) for each in own]
    if kind == "class":
        for other in _files_of(corpus, name.rpartition(".")[0]):
            members += [(other, units[0]) for units in _methods_outside(other, last_word(name)).values()]
    fields = _fields(file, node) if has_members else {}
    bases = file.segment.outline(file.file).classes.get(name, []) if kind == "class" else []
    signature = _signature(file, node)
    if kind == "class":
        signature += _constructor(corpus, name, file, node)
    return Definition(
        api=corpus.resolver.public(name),
        kind=kind,
        place=_place(corpus, file, node),
        signature=signature,
        documentation=inspect.cleandoc(_docstring(file, node)),
        source="" if kind == "module" else _source(file, file.statement_of(node)),
        bases=[_base(corpus, base) for base in bases],
        members=[_member(corpus, home, home.header(each).name, each) for home, each in members],
        fields=[_member(corpus, file, *each) for each in fields.items()],
    )


def _base(corpus: Corpus, reference: str) -> str:
    return corpus.resolver.public(corpus.resolver.value(reference) or reference).removeprefix(BUILTINS)


def _member(corpus: Corpus, file: StoredFile, name: str, node: int) -> Member:
    signature = _signature(file, node)
    if _kind(file, node) == "variable":
        signature = textwrap.shorten(signature[: 4 * _MAX_VALUE], _MAX_VALUE, placeholder=" ...")
    summary = file.language.documentation.summary(_docstring(file, node))
    return Member(name, _kind(file, node), signature, summary, _place(corpus, file, node))


def _kind(file: StoredFile, node: int) -> str:
    if not node:
        return "module"
    if file.graph.kind(node) != kinds.UNIT:
        return "variable"
    if file.header(node).is_class:
        return "class"
    if _decorators(file, node) & file.language.conventions.property_decorators:
        return "property"
    outer = file.unit_of(file.graph.twin(node))
    return "method" if file.header(node).owner or (outer and file.header(outer).is_class) else "function"


def _signature(file: StoredFile, node: int) -> str:
    kind = _kind(file, node)
    if kind in ("module", "variable"):
        return _source(file, file.statement_of(node)) if node else ""
    header = file.header(node)
    if kind == "class":
        return header.name
    signature = file.language.documentation.signature(file.graph.source, header.start)
    return header.name + (signature.removeprefix("()") if kind == "property" else signature)


def _constructor(corpus: Corpus, name: str, file: StoredFile, unit: int) -> str:
    """A class's parameters, which it may inherit."""
    conventions = corpus.language.conventions
    members = _members(file, unit)  # Java names a constructor after its class
    own = [(file, node) for node in members.get(conventions.constructor) or members.get(last_word(name), [])]
    inherited = corpus.resolver.apis(f"{name}().{conventions.constructor}")
    for home, node in own or (each for target in inherited for each in defined(corpus, target)):
        if home.graph.kind(node) == kinds.UNIT:
            signature = _signature(home, node).removeprefix(home.header(node).name)
            return signature.removesuffix(conventions.no_result)
    return ""


def _docstring(file: StoredFile, node: int) -> str:
    documentation, source = file.language.documentation, file.graph.source
    if not node:
        return documentation.module_docstring(source)
    if _kind(file, node) == "variable":
        return documentation.variable_docstring(source, file.graph.span(file.statement_of(node))[0])
    return documentation.docstring_of(source, file.header(node).start)


def _source(file: StoredFile, node: int) -> str:
    """Moved to the left margin."""
    start, end = file.graph.span(node)
    before = file.graph.source[file.line_start(start) : start].decode()
    indent = before[: len(before) - len(before.lstrip())]
    return file.graph.source[start:end].decode().replace("\n" + indent, "\n")


def _place(corpus: Corpus, file: StoredFile, node: int) -> Place:
    is_defined = node and file.graph.kind(node) == kinds.UNIT
    return place(corpus, file.locate(file.header(node).start if is_defined else file.graph.span(node)[0]))

"""Cut a class or a function to a skeleton that can be adapted.

It keeps the header, the members that siblings usually define or that the task speaks of, and the module's
variables that those read. A short body is kept whole. A long one keeps the statements that do what siblings
do or what the task says, with their inputs, and with whatever else must be shown for them to mean the same.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from idiomary.engine.context.groups import Group
from idiomary.engine.context.neighbours import Mention, Neighbour
from idiomary.idioms.examples.cutting import FileCutter
from idiomary.idioms.examples.statements import completed
from idiomary.sast import kinds, labels, slots
from idiomary.sast.excerpts import Excerpt
from idiomary.sast.graph import UseKind
from idiomary.sast.labels import label_id
from idiomary.sast.references import SUPER
from idiomary.sast.resolution import Resolver

_USUAL = 0.25  # the share of siblings that makes a member usual
_USUAL_WORD_WEIGHT, _OVERRIDE_VALUE = 0.5, 0.15  # what else makes a member telling
_MAX_MEMBERS, _MAIN_MEMBERS, _MIN_METHODS, _MAX_VARIABLES = 8, 4, 2, 3
_LINE_LENGTH = 55  # characters, without white space
_SPARE_TRIES = 4  # for statements that turn out not to fit
_MAX_STATEMENTS = 300  # that are weighed in one function
# A statement's value, beside the share of siblings that use each name in it.
_TASK_WEIGHT, _RESULT_VALUE, _CALL_VALUE = 3.0, 0.6, 0.15
_MIN_VALUE, _MAX_REPEATS = 0.1, 2
_RESULTS = label_id(labels.RETURN), label_id(labels.YIELD)


class Body(NamedTuple):
    unit: int
    features: dict[int, dict[object, float]]  # for each statement, what it shows and the value of that


class Cutter:
    def __init__(self, model: Neighbour, group: Group, resolver: Resolver) -> None:
        self._model, self._group, self._file, self._graph = model, group, model.file, model.file.graph
        self._task, self._printer = group.task, FileCutter(model.file.segment, model.file.file, resolver)
        self._bodies: dict[int, Body] = {}
        self._mentions: dict[int, list[Mention]] = defaultdict(list)
        for mention in model.mentions:
            if mention.kind != UseKind.OVERRIDE:
                self._mentions[self._file.statement_of(mention.node)].append(mention)

    def cut(self, lines: int) -> tuple[Excerpt | None, list[Mention]]:
        """A skeleton of about this many lines, and the uses in it. Bodies shrink before members go."""
        model, graph = self._model, self._graph
        members = self._members[: max(lines // 4, min(lines // 2, _MAIN_MEMBERS))]
        functions = (
            [each for each in members if graph.kind(each) == kinds.UNIT] if model.is_class else [model.unit]
        )
        shown, left = {model.unit, *members}, lines - self._lines(members)
        bodies = sorted(map(self._weighed, functions), key=lambda body: self._lines(body.features))
        for done, body in enumerate(bodies):
            kept = self._cut_body(body, left // (len(bodies) - done))
            shown, left = shown | kept, left - self._lines(kept)
        mentions = [mention for statement in sorted(shown) for mention in self._mentions.get(statement, [])]
        first = int(self._file.segment.first_nodes[self._file.file])
        statements = [first + each for each in shown | self._variables(shown)]
        return self._printer.cut(statements, [first + model.unit]), mentions

    @cached_property
    def _members(self) -> list[int]:
        """The most telling first."""
        model, values = self._model, {}
        overrides = model.overrides()
        for statement, name in model.members.items():
            if (
                statement in model.detached
                or self._graph.parent(self._graph.in_body(statement)) == model.unit
            ):
                start, end = self._graph.span(statement)
                usual_word = self._most_usual_word(start, end)
                usual = self._group.usual_members[name] + _USUAL_WORD_WEIGHT * usual_word
                said = self._task.share_in(model.terms_in(start, end))
                is_constructor = name == self._file.language.conventions.constructor
                values[statement] = usual + _USUAL * said
                if is_constructor or name in overrides:
                    values[statement] += _USUAL if is_constructor else _OVERRIDE_VALUE
        ranked = sorted(values, key=lambda statement: (-round(values[statement], 6), statement))
        methods = [each for each in ranked if self._graph.kind(each) == kinds.UNIT][:_MIN_METHODS]
        return [each for each in ranked if values[each] >= _USUAL or each in methods][:_MAX_MEMBERS]

    def _most_usual_word(self, start: int, end: int) -> float:
        """Siblings may do one thing under different names, as with a decorator that marks a hook."""
        inside = (each for each in self._model.mentions if start <= self._graph.span(each.node)[0] < end)
        return max((self._group.usual_words[each.word] for each in inside if each.is_distinctive), default=0)

    def _statements(self, unit: int) -> list[int]:
        """A function's statements and blocks, and those of the functions inside it, without docstrings."""
        file, graph, pending = self._file, self._graph, [unit]
        found: list[int] = []
        while pending and len(found) < _MAX_STATEMENTS:
            root = pending.pop()
            end = file.units[file.units.searchsorted(root, "right")]
            is_statement = graph.nodes["slot"][root + 1 : end] <= slots.CLAUSE
            for node in (root + 1 + np.flatnonzero(is_statement)).tolist():
                if graph.kind(node) == kinds.DEFINITION:
                    pending.append(node := graph.twin(node))
                if graph.kind(node) != kinds.LITERAL:
                    found.append(node)
        return found[:_MAX_STATEMENTS]

    def _weighed(self, unit: int) -> Body:
        if unit not in self._bodies:
            self._bodies[unit] = Body(
                unit, {each: dict(self._features(each)) for each in self._statements(unit)}
            )
        return self._bodies[unit]

    def _lines(self, statements: Iterable[int]) -> int:
        lengths = self._graph.nodes["length"]
        return sum(1 + lengths.item(each) // _LINE_LENGTH for each in statements)

    def _cut_body(self, body: Body, size: int) -> set[int]:
        """Add the most valuable statement that fits, again and again. A name or a word counts only once."""
        unit, features = body.unit, dict(body.features)
        if self._lines(features) <= max(size, 1) and self._is_varied(features):
            return set(features)
        shown = self._completed(unit, [each for each in features if self._is_essential(each, unit)])
        seen = {key for each in shown for key in features.pop(each, {})}

        def value(statement: int) -> tuple[float, int]:
            return round(sum(v for key, v in features[statement].items() if key not in seen), 6), -statement

        for _ in range(max(size, 0) + _SPARE_TRIES):
            if not features or (shown and self._lines(shown) >= size):
                break
            statement = max(features, key=value)
            if shown and value(statement)[0] < _MIN_VALUE:
                break
            for more in ([statement, *self._inputs(statement, unit)], [statement]):
                if self._lines(whole := self._completed(unit, [*sorted(shown), *more])) <= max(size, 1) + 1:
                    shown = whole
                    break
            for each in sorted({statement, *shown}):
                keys = features.pop(each, {})
                seen.update(keys if each in shown else ())
        return shown

    def _completed(self, unit: int, statements: list[int]) -> set[int]:
        if not statements:
            return set()
        return set(completed(self._graph.nodes, np.array([unit, *statements])).tolist()) - {unit}

    def _is_essential(self, statement: int, unit: int) -> bool:
        """A copy would be broken without its result, or without its call of the base class."""
        calls_base = any(SUPER in mention.reference for mention in self._mentions.get(statement, []))
        return self._graph.parent(statement) == unit and (
            calls_base or self._graph.label(statement) in _RESULTS
        )

    def _is_varied(self, statements: Iterable[int]) -> bool:
        """One of five calls of `add_argument` shows as much as all."""
        calls = Counter(
            self._graph.label(each) for each in statements if self._graph.kind(each) == kinds.CALL
        )
        return max(calls.values(), default=0) <= _MAX_REPEATS

    def _features(self, statement: int) -> Iterator[tuple[object, float]]:
        graph = self._graph
        if graph.label(statement) in _RESULTS:
            yield "result", _RESULT_VALUE
        for mention in self._mentions.get(statement, []):
            if mention.is_distinctive:
                usual = self._group.usual_words[mention.word]
                is_known_call = mention.kind == UseKind.CALL and mention.reference
                yield mention.word, usual + _CALL_VALUE if is_known_call else usual
        start, end = graph.span(statement)
        if graph.kind(statement) in (kinds.BLOCK, kinds.UNIT):
            end = max(
                (graph.span(part)[1] for part in graph.children(statement, in_header=True)), default=start
            )
        if graph.label(statement) != label_id(labels.RAISE):  # a message has many words, and does nothing
            for word in np.flatnonzero(self._task.said_in(self._model.terms_in(start, end))).tolist():
                yield ("task", word), _TASK_WEIGHT * float(self._task.weights[word])

    def _own_nodes(self, statement: int) -> Iterator[int]:
        """Of a statement, or of a block's header."""
        node = statement + 1
        while (
            node < min(len(self._graph.nodes), statement + _MAX_STATEMENTS)
            and self._graph.slot(node) > slots.CLAUSE
        ):
            yield node
            node += 1

    def _inputs(self, statement: int, unit: int) -> list[int]:
        """The statements of a unit that bind the variables which a statement reads."""
        graph, found = self._graph, []
        for read in (node for node in self._own_nodes(statement) if graph.kind(node) == kinds.VARIABLE):
            if (binding := self._binding(read)) is not None and self._file.unit_of(binding) == unit:
                found.append(self._file.statement_of(binding))
        return found

    def _binding(self, read: int) -> int | None:
        node = read
        for _ in range(_MAX_STATEMENTS):
            node = self._graph.twin(node)
            if self._graph.kind(node) == kinds.BINDING:
                return node
            if node == read:
                break
        return None

    def _variables(self, shown: set[int]) -> set[int]:
        """The module's plain assignments to the names that are shown, such as a registry or a logger."""
        file, graph = self._file, self._graph
        assignments = {
            graph.text(node): statement
            for node in file.nodes_in(0, kinds.BINDING)
            if graph.parent(statement := file.statement_of(node)) == 0
            and graph.kind(statement) == kinds.STATEMENT
        }
        names = (
            graph.text(node).removeprefix(file.language.conventions.decorator_mark).partition(".")[0]
            for statement in sorted(shown)
            for node in self._own_nodes(statement)
            if graph.kind(node) != kinds.BINDING
        )
        needed = dict.fromkeys(assignments[name] for name in names if name in assignments)
        return set(list(needed)[:_MAX_VARIABLES])

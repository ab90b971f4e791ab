"""Say when a use may take a step in a way that its own steps do not show. `review` then stays quiet."""

import re
from functools import cached_property

import numpy as np

from idiomary.engine.review import steps
from idiomary.engine.review.peers import Subject
from idiomary.engine.review.safeguards import is_failure, is_safeguard
from idiomary.engine.review.steps import OF_THE_RESULT, Step
from idiomary.sast import kinds, labels, slots
from idiomary.sast.graph import Array, Graph, UseKind
from idiomary.sast.labels import label_id
from idiomary.store.corpus import Corpus
from idiomary.store.segment import Segment

_ASSIGNMENT, _AWAIT, _TRY, _WITH = map(label_id, (labels.ASSIGNMENT, labels.AWAIT, labels.TRY, labels.WITH))
_GLOBAL = label_id("global #")
_PARAMETERS = re.compile(rb"\(.*?[:{]\s*$", re.DOTALL | re.MULTILINE)  # up to the line that opens the body
_CHAINED = re.compile(rb"(this|super)\s*\(")  # a constructor's call of another, which makes no new object
WORD = re.compile(r"[\w$]+")


class Surroundings:
    """The doubts that need the reviewed file's text, and so are not asked of indexed places."""

    def __init__(self, code: Segment, corpus: Corpus) -> None:
        self.code, self._corpus = code, corpus

    @cached_property
    def graph(self) -> Graph:
        return self.code.graph(0)

    def excuse(self, subject: Subject, row: int, step: Step) -> bool:
        node, unit, _ = self.code.sites.item(row)
        nodes = np.arange(*self.code.unit_bounds[unit : unit + 2])
        conventions = self._corpus.language.conventions
        if not subject.api and (step.kind == steps.AWAIT or not is_safeguard(step)):
            return True  # variables of one name may hold anything
        if conventions.has_braces and _CHAINED.match(self.graph.source, self.graph.span(node)[0]):
            return True
        if step.kind == steps.USED:
            return self._is_guarded(node) or not (self._is_method_call(node) or is_failure(subject.word))
        if step.kind in OF_THE_RESULT:
            is_probe = self.is_test and self._is_guarded(node)
            return is_probe or self._result_is_lost(node, nodes, step.part)
        if step.kind == steps.ON_RECEIVER:
            return self._receiver_is_shared(node, nodes, step)
        if step.kind == steps.SUPER:
            return any(
                f".{subject.word}(" in (self.code.label(self.graph.label(each)) or "")
                for each in nodes.tolist()
            )
        if step.kind == steps.MEMBER:
            word = WORD.findall(self._corpus.label(step.label))[-1]
            return word == conventions.constructor or self._is_subclassed(int(nodes[0]))
        return False

    def has_value(self, row: int, step: Step) -> bool:
        """Whether the function round a call has a parameter that is named like a keyword which it lacks."""
        unit = self.code.sites["unit"].item(row)
        if step.kind != steps.KEYWORD or not unit:
            return False
        source, (start, end) = self.graph.source, self.graph.span(self.code.unit_bounds.item(unit))
        header = self._corpus.language.documentation.header(source, start)
        found = None if header.is_class else _PARAMETERS.search(source, header.name_start, end)
        parameters = found[0].decode() if found else ""
        return self._corpus.label(step.label).removesuffix("=#") in WORD.findall(parameters)

    @cached_property
    def is_test(self) -> bool:
        return bool(self._corpus.language.conventions.tests.search(self.code.text("path", 0)))

    def _is_method_call(self, node: int) -> bool:
        """`text.strip()` may be mistaken for a change in place, but a bare `float(text)` is a check."""
        return any(
            self.graph.slot(each) == slots.RECEIVER and self.graph.kind(each) != kinds.LITERAL
            for each in self.graph.children(node)
        )

    def _is_guarded(self, node: int) -> bool:
        """A call in a `try`, or under `assertRaises`, may be made only to see whether it fails."""
        while self.graph.kind(node := self._block(node)) != kinds.UNIT:
            if self.graph.label(node) == _TRY or (self.graph.label(node) == _WITH and self.is_test):
                return True
        return False

    def _result_is_lost(self, call: int, nodes: Array, part: int) -> bool:
        """A ring misses what is stored in an attribute, and what a branch or a loop leaves for later."""
        graph, statement = self.graph, self.graph.parent(call)
        if graph.label(statement) == _AWAIT:
            statement = graph.parent(statement)
        if graph.label(statement) != _ASSIGNMENT:
            return False
        targets = [each for each in graph.children(statement) if graph.slot(each) == slots.TARGET]
        if not part and any(graph.kind(each) != kinds.BINDING for each in targets):
            return True
        if targets and graph.kind(targets[0]) == kinds.COLLECTION:
            targets = graph.children(targets[0])[part - 1 : part]
        elif 0 < part < steps.ERROR and len(targets) < part:  # the parts are not unpacked here
            return True
        return any(self._is_read_elsewhere(target, nodes) for target in targets)

    def _is_read_elsewhere(self, binding: int, nodes: Array) -> bool:
        graph, name, ring = self.graph, self.graph.text(binding), self._ring(binding)
        if "." in name or _GLOBAL in graph.nodes["label"][nodes]:
            return True
        for other in np.flatnonzero(graph.nodes["kind"] == kinds.BINDING).tolist():
            if (
                not nodes[0] <= other <= nodes[-1]
                and graph.text(other) == name
                and self._outlives(other, binding)
            ):
                return True
        is_nested = graph.kind(self._block(binding)) != kinds.UNIT
        for read in np.flatnonzero(graph.nodes["kind"] == kinds.VARIABLE).tolist():
            if read not in ring and graph.text(read) == name:
                source = [each for each in self._ring(read) if graph.kind(each) == kinds.BINDING]
                if not nodes[0] <= read <= nodes[-1]:
                    continue
                if not source or (is_nested and self._block(source[0]) != self._block(read)):
                    return True
        return False

    def _outlives(self, other: int, binding: int) -> bool:
        """Whether a binding is of a field or an outer variable, which another of its name may assign to."""
        bounds = self.code.unit_bounds
        start, end = self.graph.span(bounds.item(bounds.searchsorted(other, "right") - 1))
        return start <= self.graph.span(binding)[0] < end

    def _receiver_is_shared(self, call: int, nodes: Array, step: Step) -> bool:
        """An object that was made elsewhere may be finished elsewhere."""
        graph = self.graph
        receiver = next((each for each in graph.children(call) if graph.slot(each) == slots.RECEIVER), None)
        if receiver is None or (graph.nodes["label"][nodes] == step.label).any():
            return True
        if is_safeguard(step):
            return False
        return "." in graph.text(receiver) or not any(
            graph.kind(each) == kinds.BINDING and nodes[0] <= each <= nodes[-1]
            for each in self._ring(receiver)
        )

    def _is_subclassed(self, root: int) -> bool:
        """A class that others derive from may leave a method to them."""
        name = self._corpus.language.documentation.header(self.graph.source, self.graph.span(root)[0]).name
        own = self.code.uses.span(f"{UseKind.SUBCLASS:d} {name} ")
        return bool(own) or UseKind.SUBCLASS in self._corpus.unfiltered.word(name).kinds

    def _ring(self, node: int) -> set[int]:
        found = set()
        while node not in found:
            found.add(node)
            node = self.graph.twin(node)
        return found

    def _block(self, node: int) -> int:
        """The block or the unit in whose body a node stands."""
        while self.graph.slot(node) != slots.BODY:
            node = self.graph.parent(node)
        return self.graph.parent(node)

"""Read components and callers' words off one file's analysis."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from idiomary.ask.components import Component, Remark, Trait, callee
from idiomary.languages import Language
from idiomary.sast.graph import Analysis, Definition
from idiomary.sast.references import last_word

_CLASS, _PROPERTY, _METHOD, _PRIVATE, _DOCUMENTED, _ = map(int, Trait)  # enums' operators are slow
_PROPERTIES = {"property", "cached_property"}
_RESTATEMENTS = {"overload", "setter", "deleter"}
_MAX_DETAILS = 4000
# A long remark, or one about many calls, says little about any one of them.
_MAX_REMARK = 200
_MAX_CALLEES = 6
_TWO_WORDS = re.compile(r"[^\W_][ _]+[^\W_]|[a-z][A-Z]|[^\0-~]")


class Defined(NamedTuple):
    component: Component
    start: int
    header: int  # where the function starts that gives its signature: for a class, `__init__`


class Extraction:
    def __init__(self, analysis: Analysis, module: str, language: Language) -> None:
        self._language, documentation = language, language.documentation
        self._analysis = analysis
        self._module = module
        self._source = analysis.graph.source
        self._docstrings = [
            documentation.docstring(self._source, each.body, each.first_statement_end)[:_MAX_DETAILS]
            for each in analysis.definitions
        ]
        self._summaries = [text and documentation.summary(text) for text in self._docstrings]

    def components(self) -> Iterator[Defined]:
        """Whatever another module could call, apart from special methods."""
        definitions = self._analysis.definitions
        numbers = {
            each.name: number
            for number, each in enumerate(definitions)
            if not each.is_local and not each.decorators & _RESTATEMENTS
        }
        for qualified, number in numbers.items():
            owner, _, name = qualified[len(self._module) + 1 :].rpartition(".")
            if (name.startswith("__") and name.endswith("__")) or not name.isidentifier():
                continue
            definition, caller = definitions[number], numbers.get(f"{qualified}.__init__", number)
            called = definitions[caller]
            header = "" if called.is_class else self._source[called.start : called.body].decode()
            summary = self._summaries[number] or self._summaries[caller]
            bases = map(last_word, self._analysis.outline.classes.get(qualified, ()))
            details = " ".join(
                [*bases, self._docstrings[number], self._docstrings[caller] * (caller != number)]
            )
            parameters = " ".join(self._language.documentation.parameters(header))
            traits = traits_of(owner, name) | _traits(definition, summary)
            if traits & _PRIVATE:  # seldom the answer, so not worth the space
                details = ""
            component = Component(self._module, owner, name, parameters, summary, details, traits)
            yield Defined(component, definition.start, called.start)

    def remarks(self) -> Iterator[Remark]:
        offsets = [offset for offset, _, _ in self._calls]
        names = [name for _, name, _ in self._calls]
        functions = (
            (f"{last_word(each.name)} {summary}", each.body, each.end)
            for each, summary in zip(self._analysis.definitions, self._summaries, strict=True)
            if not each.is_class and not each.name.endswith("__")
        )
        for text, start, end in (*self._language.documentation.comments(self._source), *functions):
            called = set(names[bisect_left(offsets, start) : bisect_left(offsets, end)])
            if 0 < len(called) <= _MAX_CALLEES and len(text) <= _MAX_REMARK and _TWO_WORDS.search(text):
                yield Remark(text, sorted(called))

    def callees(self) -> dict[str, bool]:
        """Everything that is called, and whether any call names it in full."""
        return {name: False for _, name, _ in self._calls} | {
            name: True for _, name, direct in self._calls if direct
        }

    @cached_property
    def _calls(self) -> list[tuple[int, str, bool]]:
        """In source order."""
        calls = self._analysis.calls
        local = {each.name for each in self._analysis.definitions if each.is_local}
        offsets = self._analysis.graph.ranges[[call.node for call in calls], 0].tolist()
        return sorted(
            (offset, callee(reference, word), bool(reference) and "()" not in reference)
            for offset, (_, word, reference, _) in zip(offsets, calls, strict=True)
            if reference not in local
        )


def traits_of(owner: str, name: str) -> int:
    """Those that a name shows."""
    is_private = owner.startswith("_") or (name.startswith("_") and not name.endswith("__"))
    return bool(owner) * _METHOD | is_private * _PRIVATE


def _traits(definition: Definition, summary: str) -> int:
    is_property = bool(definition.decorators & _PROPERTIES)
    return definition.is_class * _CLASS | is_property * _PROPERTY | bool(summary) * _DOCUMENTED

"""Read components and callers' words off one file's analysis."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from idiomary.ask.components import Component, Remark, Trait, callee
from idiomary.languages import Language
from idiomary.sast.conventions import Conventions
from idiomary.sast.graph import Analysis, Definition, UseKind
from idiomary.sast.references import last_word
from idiomary.store.glossary import Callee

# Enums' operators are slow.
_CLASS, _PROPERTY, _METHOD, _PRIVATE, _DOCUMENTED, _, _DEPRECATED, _DETACHED = map(int, Trait)
_DIRECT, _REFERRED = map(int, Callee)
_OVERRIDE, _REFERENCE = int(UseKind.OVERRIDE), int(UseKind.REFERENCE)
_MAX_DETAILS = 4000  # characters of a docstring; this bounds the size of the index
# A long remark, or one about many calls, says little about any one of them.
_MAX_REMARK = 200
_MAX_CALLEES = 6
_DEPRECATION = re.compile(r"@deprecated\b|\nDeprecated: |\ADeprecated\b")
_DEPRECATING = {"deprecated", "Deprecated"}
_TWO_WORDS = re.compile(r"[^\W_][ _]+[^\W_]|[a-z][A-Z]|[^\0-~]")


class Defined(NamedTuple):
    component: Component
    start: int
    header: int  # the start of the function that gives its signature, which for a class is the constructor


class Extraction:
    def __init__(self, analysis: Analysis, module: str, language: Language) -> None:
        self._language, documentation = language, language.documentation
        self.conventions = language.conventions
        self._analysis = analysis
        self._module = module
        self._source = analysis.graph.source
        self._docstrings = [
            documentation.docstring_of(self._source, each.start)[:_MAX_DETAILS]
            for each in analysis.definitions
        ]
        self._summaries = [text and documentation.summary(text) for text in self._docstrings]

    def components(self) -> Iterator[Defined]:
        """Whatever another module could call, apart from special methods."""
        definitions, conventions = self._analysis.definitions, self.conventions
        numbers = {
            each.name: number
            for number, each in enumerate(definitions)
            if not each.is_local and not each.decorators & conventions.restating_decorators
        }
        for qualified, number in numbers.items():
            owner, _, name = qualified[len(self._module) + 1 :].rpartition(".")
            if conventions.is_special(name) or not conventions.is_identifier(name):
                continue
            definition, caller = (
                definitions[number],
                numbers.get(f"{qualified}.{conventions.constructor}", number),
            )
            called = definitions[caller]
            header = "" if called.is_class else self._source[called.start : called.body].decode()
            summary = self._summaries[number] or self._summaries[caller]
            bases = map(last_word, self._analysis.outline.classes.get(qualified, ()))
            of_constructor = self._docstrings[caller] if caller != number else ""
            details = " ".join([*bases, self._docstrings[number], of_constructor])
            parameters = " ".join(self._language.documentation.parameters(header))
            traits = traits_of(owner, name, conventions) | _traits(definition, summary, conventions)
            if _DEPRECATION.search(self._docstrings[number]) or definition.decorators & _DEPRECATING:
                traits |= _DEPRECATED
            if traits & _PRIVATE:  # A private API is seldom the answer, so its details are not stored.
                details = ""
            component = Component(self._module, owner, name, parameters, summary, details, traits)
            yield Defined(component, definition.start, called.start)

    def remarks(self) -> Iterator[Remark]:
        offsets = [offset for offset, _, _ in self._calls]
        names = [name for _, name, _ in self._calls]
        functions = (
            (f"{last_word(each.name)} {summary}", each.body, each.end)
            for each, summary in zip(self._analysis.definitions, self._summaries, strict=True)
            if not each.is_class and not self.conventions.resembles_special(last_word(each.name))
        )
        for text, start, end in (*self._language.documentation.comments(self._source), *functions):
            called = set(names[bisect_left(offsets, start) : bisect_left(offsets, end)])
            if 0 < len(called) <= _MAX_CALLEES and len(text) <= _MAX_REMARK and _TWO_WORDS.search(text):
                yield Remark(text, sorted(called))

    def callees(self) -> dict[str, int]:
        """Everything that is used, with the flags of `Callee` that say how."""
        namespace_of = self.conventions.namespace_of
        found = {name: 0 for _, name, _ in self._calls} | {
            name: _DIRECT for _, name, direct in self._calls if direct
        }
        for word, reference, _, kind in dict.fromkeys(use[1:] for use in self._analysis.other_uses):
            if reference:
                name = callee(namespace_of(reference), word)
                if kind == _REFERENCE:
                    found.setdefault(name, _REFERRED)
                elif found.get(name) != _DIRECT:
                    found[name] = _DIRECT if kind != _OVERRIDE and "()" not in reference else 0
        return found

    @cached_property
    def _calls(self) -> list[tuple[int, str, bool]]:
        """Each call's offset, its callee and whether it names that in full, in source order."""
        calls, namespace_of = self._analysis.calls, self.conventions.namespace_of
        local = {each.name for each in self._analysis.definitions if each.is_local}
        offsets = self._analysis.graph.ranges[[call.node for call in calls], 0].tolist()
        return sorted(
            (offset, callee(namespace_of(reference), word), bool(reference) and "()" not in reference)
            for offset, (_, word, reference, _, _) in zip(offsets, calls, strict=True)
            if reference not in local
        )


def traits_of(owner: str, name: str, conventions: Conventions) -> int:
    """The traits that can be told from a component's name and its class's."""
    traits = _METHOD if owner else 0
    if conventions.is_private(owner) or (
        conventions.is_private(name) and not conventions.resembles_special(name)
    ):
        traits |= _PRIVATE
    return traits


def _traits(definition: Definition, summary: str, conventions: Conventions) -> int:
    traits = _CLASS if definition.is_class else 0
    if definition.decorators & conventions.property_decorators:
        traits |= _PROPERTY
    if summary:
        traits |= _DOCUMENTED
    return traits

"""Read components and callers' words off one file's analysis."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

from idiomary.ask.components import Component, Remark, Trait, callee
from idiomary.languages import Language
from idiomary.sast.conventions import Conventions
from idiomary.sast.graph import Analysis, UseKind
from idiomary.sast.references import class_of, last_word, split
from idiomary.sast.typed.notation import FIRST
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
_FIRST_STEP = re.compile(r"\.[\w$]+")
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
        """Whatever another module could call, apart from special methods. Overloads make one component."""
        definitions, conventions = self._analysis.definitions, self.conventions
        overloads = defaultdict(list)
        for number, each in enumerate(definitions):
            if not each.is_local and not each.decorators & conventions.restating_decorators:
                overloads[each.name].append(number)
        chosen = {
            name: max(each, key=self._merit) if each[1:] else each[0] for name, each in overloads.items()
        }
        for qualified, number in chosen.items():
            owner, _, name = qualified[len(self._module) + 1 :].rpartition(".")
            if conventions.is_special(name) or not conventions.is_identifier(name):
                continue
            definition, caller = (
                definitions[number],
                chosen.get(f"{qualified}.{conventions.constructor}", number),
            )
            parameters = " ".join(self._language.documentation.parameters(self._header(caller)))
            summary = self._summaries[number] or self._summaries[caller]
            traits = (
                traits_of(owner, name, conventions) | self._traits(number) | (_DOCUMENTED if summary else 0)
            )
            outer = chosen.get(qualified.rpartition(".")[0])
            if owner and (
                outer is None or not definitions[outer].start <= definition.start < definitions[outer].end
            ):
                traits |= _DETACHED
            # A private API is seldom the answer, so its details are not stored.
            details = "" if traits & _PRIVATE else self._details(number, caller, overloads[qualified])
            component = Component(self._module, owner, name, parameters, summary, details, traits)
            yield Defined(component, definition.start, definitions[caller].start)

    def _merit(self, number: int) -> tuple[bool, bool, int]:
        """Of overloads, the simplest that callers should use. Of redefinitions, the last."""
        is_offered = not self._traits(number) & (_PRIVATE | _DEPRECATED)
        order = -len(self._header(number)) if self.conventions.only_methods else number
        return is_offered, bool(self._summaries[number]), order

    def _header(self, number: int) -> str:
        definition = self._analysis.definitions[number]
        return "" if definition.is_class else self._source[definition.start : definition.body].decode()

    def _traits(self, number: int) -> int:
        definition = self._analysis.definitions[number]
        traits = (_CLASS if definition.is_class else 0) | (_PRIVATE if definition.is_private else 0)
        if definition.decorators & self.conventions.property_decorators:
            traits |= _PROPERTY
        if definition.decorators & _DEPRECATING or _says_deprecated(self._docstrings[number]):
            traits |= _DEPRECATED
        return traits

    def _details(self, number: int, caller: int, overloads: list[int]) -> str:
        bases = self._analysis.outline.classes.get(self._analysis.definitions[number].name, ())
        texts = [*(last_word(class_of(base)) for base in bases), self._docstrings[number]]
        texts += [self._docstrings[caller]] if caller != number else []
        texts += [self._summaries[each] for each in overloads if each != number]
        if self.conventions.only_methods:  # such a language is asked about by its types
            texts += map(self._header, overloads)
        return " ".join(texts)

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
        found = {name: 0 for _, name, _ in self._calls} | {
            name: _DIRECT for _, name, direct in self._calls if direct
        }
        for word, reference, _, kind in dict.fromkeys(use[1:] for use in self._analysis.other_uses):
            if reference:
                name = callee(self._namespace(reference), word)
                if kind == _REFERENCE:
                    found.setdefault(name, _REFERRED)
                elif found.get(name) != _DIRECT:
                    found[name] = _DIRECT if kind != _OVERRIDE and _is_in_full(reference) else 0
        return found

    def _namespace(self, reference: str) -> str:
        """Which of several scopes supplies a name is known only to a query. Here the likeliest is taken."""
        if reference.startswith(FIRST):
            listed = split(reference, ".")[0]
            scopes, rest = split(listed[len(FIRST) + 1 : -1], ","), reference.removeprefix(listed)
            name, library = _FIRST_STEP.match(rest), self.conventions.library_types()
            known = (scope for scope in scopes if name and f"{scope}{name[0]}()" in library)
            is_class = name and self.conventions.is_class_name(name[0][1:])
            reference = next(known, self._module if is_class else scopes[0]) + rest
        return _namespace_of(self.conventions, reference)

    @cached_property
    def _calls(self) -> list[tuple[int, str, bool]]:
        """Each call's offset, its callee and whether it names that in full, in source order."""
        calls = self._analysis.calls
        local = {each.name for each in self._analysis.definitions if each.is_local}
        offsets = self._analysis.graph.ranges[[call.node for call in calls], 0].tolist()
        return sorted(
            (offset, callee(self._namespace(reference), word), bool(reference) and _is_in_full(reference))
            for offset, (_, word, reference, _, _) in zip(offsets, calls, strict=True)
            if reference not in local
        )


@lru_cache(50_000)
def _namespace_of(conventions: Conventions, reference: str) -> str:
    return conventions.namespace_of(reference)


def _says_deprecated(docstring: str) -> bool:
    return "eprecated" in docstring and bool(_DEPRECATION.search(docstring))  # the first test is far quicker


def _is_in_full(reference: str) -> bool:
    return "()" not in reference and not reference.startswith(FIRST)


def traits_of(owner: str, name: str, conventions: Conventions) -> int:
    """The traits that can be told from a component's name and its class's."""
    traits = _METHOD if owner else 0
    if conventions.is_private(owner) or (
        conventions.is_private(name) and not conventions.resembles_special(name)
    ):
        traits |= _PRIVATE
    return traits

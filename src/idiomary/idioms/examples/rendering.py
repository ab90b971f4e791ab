"""Turn stories into examples, never showing the same code or the same marked part twice."""

import re
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from idiomary.idioms.examples.cutting import FileCutter
from idiomary.idioms.examples.flaws import cost_of_text
from idiomary.idioms.examples.marking import Marking
from idiomary.idioms.patterns.pattern import Pattern
from idiomary.idioms.search.neighbourhoods import Neighbourhoods
from idiomary.idioms.uses import Uses
from idiomary.sast.excerpts import Excerpt
from idiomary.sast.graph import UseKind
from idiomary.store.corpus import Location

MAX_SOURCES = 5
_FILES_KEPT = 4
_ALIKE, _ALIKE_WITH_BRACES = 0.85, 0.76  # the share of words outside strings that makes two one
_NO_IMPORT_COST = 2.0
_WORD = re.compile(r"""(\w+)|"[^"\n]*"|'[^'\n]*'""")


@dataclass(frozen=True)
class Example:
    pattern: Pattern
    excerpt: Excerpt
    sources: list[Location]  # the first is where the excerpt was cut from
    value: float  # of what its pattern says beyond the use itself


class Renderer:
    def __init__(self, uses: Uses, neighbourhoods: Neighbourhoods) -> None:
        self._uses, self._neighbourhoods = uses, neighbourhoods
        self._shown: set[str] = set()  # the shapes, pattern ids and marked words of earlier examples
        self._lines: list[set[str]] = []
        self._words: list[set[str]] = []
        segments, resolver = uses.corpus.segments, uses.corpus.resolver
        self._has_braces = uses.corpus.language.conventions.has_braces
        self._cutter = lru_cache(_FILES_KEPT)(
            lambda position, file: FileCutter(segments[position], file, resolver)
        )

    def cut(self, row: int, statements: list[int], marking: Marking) -> Excerpt | None:
        """None if it cannot be printed, or adds nothing to the earlier examples."""
        if marking.pattern.id in self._shown:
            return None
        sample = self._neighbourhoods.sample
        part, entries = self._uses.parts[sample.parts[row]], self._neighbourhoods.tree(row)[marking.entries]
        overrides = entries["node"][entries["use_kind"] == UseKind.OVERRIDE]  # whose names are the API's
        marked = np.append(entries["node"], overrides + part.segment.field_at("flow", overrides)).tolist()
        excerpt = self._cutter(part.position, int(part.units["file"][sample.leads[row]])).cut(
            statements, marked
        )
        if excerpt is None or self._shown.intersection([excerpt.shape, _marked_words(excerpt)]):
            return None
        words = _words_of(excerpt)
        share = _ALIKE_WITH_BRACES if self._has_braces else _ALIKE
        is_alike = any(len(words & earlier) >= share * len(words | earlier) for earlier in self._words)
        return None if is_alike or any(map(_lines_of(excerpt).issubset, self._lines)) else excerpt

    def cost_of(self, row: int, excerpt: Excerpt) -> float:
        cost = cost_of_text(excerpt, self._uses.corpus.language.conventions)
        lacks_import = self._neighbourhoods.sample.as_named[row] and not excerpt.imports
        return cost + _NO_IMPORT_COST if lacks_import else cost

    def example(self, row: int, marking: Marking, excerpt: Excerpt, others: list[int]) -> Example:
        """Settle on an excerpt. `others` are rows that share its pattern, best first."""
        self._shown.update([marking.pattern.id, excerpt.shape, _marked_words(excerpt)])
        self._lines.append(_lines_of(excerpt))
        self._words.append(_words_of(excerpt))
        value = self._neighbourhoods.tree(row)["value"][marking.entries].sum()
        return Example(marking.pattern, excerpt, self._sources([row, *others]), float(value))

    def _sources(self, rows: list[int]) -> list[Location]:
        """The first row, then other good ones, from as many repositories as possible."""
        sample = self._neighbourhoods.sample
        firsts: dict[int, int] = {}
        for repository, row in zip(sample.repositories[rows].tolist(), rows, strict=True):
            firsts.setdefault(repository, row)
        varied = list(dict.fromkeys([*firsts.values(), *rows]))[:MAX_SOURCES]
        parts = [self._uses.parts[sample.parts[row]] for row in varied]
        return [
            self._uses.corpus.locate(part.position, part.rows[sample.leads[row]])
            for part, row in zip(parts, varied, strict=True)
        ]


def _marked_words(excerpt: Excerpt) -> str:
    return "".join("".join(excerpt.code[start:end] for start, end in excerpt.shared).split())


def _lines_of(excerpt: Excerpt) -> set[str]:
    return {line.strip() for line in excerpt.code.splitlines()} - {"...", "// ..."}


def _words_of(excerpt: Excerpt) -> set[str]:
    return set(_WORD.findall(excerpt.code))

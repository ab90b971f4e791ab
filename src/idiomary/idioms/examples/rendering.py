"""Cut each pattern's example from its best occurrence, never showing the same code twice."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from idiomary.idioms.examples import exemplars
from idiomary.idioms.examples.abridging import FileCutter
from idiomary.idioms.examples.exemplars import Occurrences
from idiomary.idioms.patterns.pattern import ANY_LABEL, NO_API, Pattern
from idiomary.idioms.search.neighbourhoods import Neighbourhoods
from idiomary.idioms.uses import Uses
from idiomary.sast.excerpts import Excerpt
from idiomary.sast.graph import Array
from idiomary.store.corpus import Location

MAX_SOURCES = 5
_MAX_TRIED = 6
_COMPARED = 2
_FILES_KEPT = 4
# Costs are in lines of code, as for occurrences. They are for what only the printed text reveals.
_LINE_COST = 0.5
_ELISION_COST = 0.5
_NO_IMPORT_COST = 3.0


@dataclass(frozen=True)
class Example:
    pattern: Pattern
    excerpt: Excerpt
    sources: list[Location]  # the first is where the excerpt was cut from
    information: float  # how much the pattern says that is likely to recur, beyond the call's arity
    closeness: Array  # to each use of the sample


class Renderer:
    def __init__(self, uses: Uses, neighbourhoods: Neighbourhoods) -> None:
        self._uses = uses
        self._neighbourhoods = neighbourhoods
        self.spent = np.zeros(len(neighbourhoods.sample), bool)  # the uses that examples were cut from
        self._shown: set[str] = set()  # shapes and pattern ids
        self._lines: list[set[str]] = []
        segments = uses.corpus.segments
        self._cutter = lru_cache(_FILES_KEPT)(lambda position, file: FileCutter(segments[position], file))

    def best(self, occurrences: Occurrences, contained: Array) -> Example | None:
        best, lowest, compared = None, np.inf, 0
        for index, (row, cost) in enumerate(
            zip(occurrences.rows[:_MAX_TRIED], occurrences.costs, strict=False)
        ):
            if cost >= lowest or compared == _COMPARED:
                break
            chosen, supporters = exemplars.close(occurrences, index, contained, self._neighbourhoods)
            pattern = self._neighbourhoods.pattern(row, chosen)
            excerpt = None if pattern.id in self._shown else self._cut(row, chosen)
            if excerpt and self._is_new(excerpt):
                compared += 1
                cost += _LINE_COST * excerpt.code.count("\n") + _ELISION_COST * excerpt.code.count("...")
                cost += _NO_IMPORT_COST * (not excerpt.imports)
                if cost < lowest:
                    best, lowest = (index, chosen, pattern, excerpt, supporters), cost
        if best is None:
            return None
        index, chosen, pattern, excerpt, supporters = best
        entries = self._neighbourhoods.tree(occurrences.rows[index])[chosen]
        information = float(entries["credit"][entries["label"] != ANY_LABEL].sum())
        self.spent[occurrences.rows[index]] = True
        self._shown.update([pattern.id, excerpt.shape])
        self._lines.append(_lines_of(excerpt))
        others = [
            row for row in occurrences.rows.tolist() if supporters[row] and row != occurrences.rows[index]
        ]
        return Example(
            pattern,
            excerpt,
            self._sources([occurrences.rows[index], *others]),
            information,
            occurrences.closeness[index],
        )

    def _is_new(self, excerpt: Excerpt) -> bool:
        """Whether it is neither an earlier example under other names, nor a part of one."""
        return excerpt.shape not in self._shown and not any(map(_lines_of(excerpt).issubset, self._lines))

    def _cut(self, row: int, chosen: list[int]) -> Excerpt | None:
        sample, tree = self._neighbourhoods.sample, self._neighbourhoods.tree(row)
        part = self._uses.parts[sample.parts[row]]
        segment, file = part.segment, int(part.units["file"][sample.leads[row]])
        nodes = (tree["node"] - segment.first_nodes[file]).tolist()
        parents, labels, apis = (tree[name].tolist() for name in ("parent", "label", "api"))
        trees: list[set[int]] = []
        tree_of: dict[int, set[int]] = {}
        for index in sorted({*chosen, *np.flatnonzero(tree["api"] != NO_API).tolist()}):
            if index not in chosen:  # an API that the pattern does not join to the others
                trees.append(set())
            tree_of[index] = tree_of[parents[index]] if index in chosen else trees[-1]
            if labels[index] != ANY_LABEL or apis[index] != NO_API:
                tree_of[index].add(nodes[index])
        return self._cutter(part.position, file).cut(trees)

    def _sources(self, rows: list[int]) -> list[Location]:
        """The first row, then other good ones, from as many repositories as possible."""
        sample = self._neighbourhoods.sample
        firsts = np.sort(np.unique(sample.repositories[rows], return_index=True)[1]).tolist()
        varied = list(dict.fromkeys([*(rows[index] for index in firsts), *rows]))[:MAX_SOURCES]
        parts = [self._uses.parts[sample.parts[row]] for row in varied]
        return [
            self._uses.corpus.locate(part.position, part.rows[sample.leads[row]])
            for part, row in zip(parts, varied, strict=True)
        ]


def _lines_of(excerpt: Excerpt) -> set[str]:
    return {line.strip() for line in excerpt.code.splitlines()} - {"..."}

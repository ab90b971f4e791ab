"""Cut each pattern's example from its best occurrence, never showing the same code twice."""

from dataclasses import dataclass

from idiomary.idioms.exemplars import Occurrence
from idiomary.idioms.patterns import ANY_LABEL, NO_API, Pattern
from idiomary.sast.python.excerpts import Excerpt, cut

_COMPARED = 2
_MAX_TRIED = 8
# Costs are in lines of code, as for occurrences.
_LINE_COST = 0.5
_CHARACTER_COST = 0.01
_NO_IMPORT_COST = 3.0

Example = Excerpt


@dataclass
class Renderer:
    def __post_init__(self) -> None:
        self._shapes: set[str] = set()

    def best(self, pattern: Pattern, occurrences: list[Occurrence]) -> tuple[Excerpt, Occurrence] | None:
        options: list[tuple[float, Excerpt, Occurrence]] = []
        for occurrence in occurrences[:_MAX_TRIED]:
            excerpt = _excerpt(pattern, occurrence)
            if excerpt and excerpt.shape not in self._shapes:
                cost = _LINE_COST * excerpt.code.count("\n") + _CHARACTER_COST * len(excerpt.code)
                cost += _NO_IMPORT_COST * (not excerpt.imports)
                options.append((occurrence.cost + cost, excerpt, occurrence))
                if len(options) == _COMPARED:
                    break
        if not options:
            return None
        _, excerpt, occurrence = min(options, key=lambda option: option[0])
        self._shapes.add(excerpt.shape)
        return excerpt, occurrence


def _excerpt(pattern: Pattern, occurrence: Occurrence) -> Excerpt | None:
    segment = occurrence.part.segment
    file = int(segment.site_files[occurrence.part.rows[occurrence.lead]])
    first = int(segment.first_nodes[file])
    steps = list(zip(pattern.steps, occurrence.image, strict=True))
    anchors = {node - first for step, node in steps if step.api != NO_API}
    shared = {node - first for step, node in steps if step.label != ANY_LABEL}
    return cut(segment.graph(file), shared | anchors, anchors, segment.imports(file))

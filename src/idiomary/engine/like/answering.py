"""Answer `like`.

The most promising `candidates` are compared with the whole snippet by their `parts`, and listed by how much
they lack. The nearest calls give the idioms that others add, and `review` says which steps the snippet lacks.
"""

from collections import Counter
from dataclasses import replace
from functools import partial
from itertools import islice

import numpy as np

from idiomary import deadlines
from idiomary.engine.answers import Idiom, LikeResponse, SimilarPlace
from idiomary.engine.like.candidates import Anchor, Candidate, Reach, anchors_of, candidates
from idiomary.engine.like.parts import Part, Parts, spellings_of
from idiomary.engine.names.parsing import check_range
from idiomary.engine.queries.search import MAX_IDIOMS, NO_EMBEDDINGS, idioms_of
from idiomary.engine.queries.snippets import read_snippet
from idiomary.engine.queries.uses import place
from idiomary.engine.review.answering import findings_in
from idiomary.engine.review.similar import nearest_calls
from idiomary.engine.review.unseen import WORD
from idiomary.errors import InvalidRequest
from idiomary.idioms.examples.cutting import FileCutter
from idiomary.idioms.examples.statements import completed_in
from idiomary.idioms.guided.guide import Guide, sites_among
from idiomary.idioms.patterns.pattern import ANY_LABEL, NO_API, Pattern
from idiomary.idioms.search.search import Search
from idiomary.idioms.uses import Api, find_uses
from idiomary.sast import labels
from idiomary.sast.graph import Array, UseKind
from idiomary.store.corpus import Corpus
from idiomary.store.segment import Segment

_SPARE_CANDIDATES = 15  # compared besides the `k` most promising
_SLACK = 2  # low, since a snippet is only a part of the place that it came from
_USE_WEIGHT = 3  # a call, a base or a member counts for this many of a call's details
_SUBJECTS, _ADDITIONS = 3, 5


def like(corpus: Corpus, code: str, k: int, guide: Guide) -> LikeResponse:
    check_range("k", k, MAX_IDIOMS)
    if not corpus.snapshot.manifest.model:
        raise InvalidRequest(f"`like` needs the matcher, but {NO_EMBEDDINGS}")
    snippet, notice = read_snippet(code, corpus)
    parts, rank = list(Parts(snippet, 0).between(0, len(snippet.nodes))), partial(nearest_calls, guide)
    if not any(part.word for part in parts):
        reason = notice[:1].lower() + notice[1:] or "it calls nothing that has a name, and defines no class"
        raise InvalidRequest(f"the snippet cannot be matched: {reason}")
    if not (anchors := anchors_of(corpus, snippet, parts)):
        return LikeResponse([], [], [], notice)
    reach = _reach(snippet, parts)
    promising = candidates(corpus, snippet, anchors, reach, partial(rank, slack=_SLACK))
    compared: list[tuple[Candidate, list[Part]]] = []
    for each in islice(promising, k + _SPARE_CANDIDATES):
        compared.append((each, _lacked(corpus, each, reach, parts)))
        if sum(not lacked for _, lacked in compared) == k:
            break
    compared.sort(key=lambda each: _energy(each[1]))
    places = [_similar(corpus, each, reach, anchors, lacked) for each, lacked in compared[:k]]
    # A snippet's first line is the one for its imports, and its last value is often left lying.
    found = [
        each
        for each, is_shown in findings_in(corpus, [snippet], rank, all_steps=True)[0]
        if is_shown and each.kind != "result"
    ]
    findings = [replace(each, path="", line=each.line - 1) for each in found]
    return LikeResponse(places, _additions(corpus, snippet, parts, anchors), findings, notice)


def _reach(snippet: Segment, parts: list[Part]) -> Reach:
    units = snippet.unit_bounds.searchsorted([part.node for part in parts], "right") - 1
    is_class = any(part.kind != UseKind.CALL for part in parts)
    narrowest = (Reach.OUTERMOST,) if is_class else (Reach.UNIT, Reach.OUTERMOST)
    return next((each for each in narrowest if len(set(each.of(snippet, units).tolist())) == 1), Reach.FILE)


def _lacked(corpus: Corpus, candidate: Candidate, reach: Reach, parts: list[Part]) -> list[Part]:
    deadlines.check()
    segment = corpus.segments[candidate.position]
    file = segment.units["file"].item(candidate.unit)
    start, end = np.subtract(reach.nodes(segment, candidate.unit), segment.first_nodes[file]).tolist()
    offered = spellings_of(Parts(segment, file).between(start, end))
    return list({part.text: part for part in parts if offered.isdisjoint(part.spellings)}.values())


def _energy(lacked: list[Part]) -> int:
    return sum(_USE_WEIGHT if part.word else 1 for part in lacked)


def _similar(
    corpus: Corpus, candidate: Candidate, reach: Reach, anchors: list[Anchor], lacked: list[Part]
) -> SimilarPlace:
    position, segment = candidate.position, corpus.segments[candidate.position]
    bounds = reach.nodes(segment, candidate.unit)
    rows = np.array([row for anchor in anchors for row in _matched(segment, position, anchor, bounds)])
    # An excerpt stays within one top-level class or function, so that with the most matches is shown.
    tops = Reach.OUTERMOST.of(segment, segment.sites["unit"][rows])
    shown = segment.sites["node"][rows[tops == Counter(np.sort(tops).tolist()).most_common(1)[0][0]]]
    cutter = FileCutter(segment, int(segment.site_files[rows[0]]), corpus.resolver)
    excerpt = cutter.cut(completed_in(segment, shown), shown.tolist())
    first = rows[np.lexsort((rows, segment.sites["line"][rows]))[0]]
    texts = {part.text for part in lacked}
    return SimilarPlace(
        place(corpus, corpus.locate(position, first)),
        _energy(lacked),
        excerpt.code if excerpt else "",
        [part.text for part in lacked if part.within not in texts],
    )


def _matched(segment: Segment, position: int, anchor: Anchor, bounds: tuple[int, int]) -> list[int]:
    """A place's uses of one API: the nearest to each of the snippet's, or else its first."""

    def inside(rows: Array) -> list[int]:
        nodes = segment.sites["node"][rows]
        return list(rows[(bounds[0] <= nodes) & (nodes < bounds[1])][:1].tolist())

    scans = zip(anchor.nearest.positions, anchor.nearest.rows, strict=True) if anchor.nearest else ()
    nearest = [row for positions, rows in scans for row in inside(rows[positions == position])]
    return sorted(set(nearest)) or inside(anchor.sites[position])


def _additions(corpus: Corpus, snippet: Segment, parts: list[Part], anchors: list[Anchor]) -> list[Idiom]:
    """Idioms of the nearest uses of the same APIs, each with something new to the snippet."""
    known = {_topic(label) for label in snippet.labels.to_pylist()} | {part.word for part in parts} | {""}
    # Base classes and functions say more about what a snippet is for than methods and builtins do.
    subjects = [each for each in anchors if each.nearest or (each.kind == UseKind.SUBCLASS and each.count)]
    builtins = corpus.language.conventions.builtins
    subjects.sort(key=lambda each: (bool(each.nearest), each.name[0] == "." or each.name[:-2] in builtins))
    found: list[tuple[Idiom, frozenset[str]]] = []
    for anchor in subjects[:_SUBJECTS]:
        sites = sites_among(corpus, anchor.nearest) if anchor.nearest else anchor.sites
        uses = find_uses(corpus, [Api(anchor.name.removesuffix("()"), sites)])
        examples = islice(Search(uses).examples(), 2 * _ADDITIONS)
        novel = [(each, new) for each in examples if (new := _topics(corpus, each.pattern) - known)]
        found += zip(idioms_of(uses, [each for each, _ in novel]), (new for _, new in novel), strict=True)
    best: dict[frozenset[str], Idiom] = {}
    for idiom, new in sorted(found, key=lambda each: -each[0].support):
        if idiom.support > 1 and all(idiom.code != other.code for other in best.values()):
            best.setdefault(new, idiom)
    return list(best.values())[:_ADDITIONS]


def _topics(corpus: Corpus, pattern: Pattern) -> frozenset[str]:
    told = (node.label for node in pattern.nodes if node.api == NO_API and node.label != ANY_LABEL)
    return frozenset(_topic(corpus.label(label)) for label in told)


def _topic(label: str) -> str:
    """What a node adds: a call, an attribute, a keyword, a block or a member. Other nodes add nothing."""
    if label.endswith("(#)") or label.startswith("#."):
        return str((WORD.findall(label) or [""])[-1])
    is_told = label.endswith(("=#", ":")) and label not in (labels.FUNCTION, labels.CLASS)
    return label if is_told else ""

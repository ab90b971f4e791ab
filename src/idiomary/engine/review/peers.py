"""A use's *peers* are the indexed uses of its API, of the same kind. Their usual steps are *habits*."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from idiomary import deadlines
from idiomary.engine.review.safeguards import is_safeguard
from idiomary.engine.review.steps import Step, is_out_of_sight
from idiomary.engine.review.tracing import steps_at
from idiomary.sast.graph import Array, Outline, UseKind
from idiomary.sast.resolution import Resolver
from idiomary.store.corpus import Corpus
from idiomary.store.segment import Segment
from idiomary.store.words import Sites, WordUses

MIN_SUPPORT = 8  # similar places that take a step
MIN_SHARE = 0.5  # and their share of all the places, counted or not
_MAX_PEERS = 8192  # more are sampled, which bounds a scan to about a millisecond
_SAMPLE = 128  # from which habits are learned
# The least share that takes a step, for it to be looked into.
_HABIT = 0.7  # of the uses in which it could be seen
_SAFEGUARD_HABIT = 0.2  # of the whole sample
_MAX_RESOLVED = 1000  # spellings of one method's name; those of `get` would take seconds to resolve
_KEPT = 20_000  # words and APIs


class Subject(NamedTuple):
    """What some uses have in common."""

    kind: int
    word: str
    api: str  # or else they are called on variables of one name, whose class is unknown
    written: str  # the reference, or the variable

    @property
    def name(self) -> str:
        return self.api.removeprefix("builtins.") or f"{self.written}.{self.word}"


class Peer(NamedTuple):
    """An indexed use, with the node at which it takes each of its steps."""

    position: int
    row: int
    repository: int
    steps: dict[int, int]


@dataclass(frozen=True)
class Peers:
    sites: Sites
    sample: list[Peer]
    habits: list[int]  # the steps that are worth looking for

    @cached_property
    def steps(self) -> list[Step]:
        return list(map(Step.of, self.habits))


_NO_PEERS = Peers([], [], [])


def subjects_of(code: Segment, corpus: Corpus) -> Iterator[tuple[Subject, Array]]:
    """The calls, subclasses and overrides in a file, as rows of its segment."""
    names, starts = _Names(code, corpus), code.uses.starts
    for number, term in enumerate(code.uses.all_terms().to_pylist()):
        kind, word, reference, receiver = term.split(" ")
        if int(kind) in (UseKind.CALL, UseKind.SUBCLASS, UseKind.OVERRIDE):
            api = names.api(reference) if reference else ""
            if api or (int(kind) == UseKind.CALL and receiver):
                subject = Subject(int(kind), word, api, reference if api else receiver)
                yield subject, np.arange(starts[number], starts[number + 1])


class _Names:
    """The file need not be indexed, so its own outline is laid over the index's."""

    def __init__(self, code: Segment, corpus: Corpus) -> None:
        self._code, self._corpus, self._module = code, corpus, code.text("module", 0)

    def api(self, reference: str) -> str:
        deadlines.check()
        found = self._found(self._corpus.resolver, reference)
        if not found and reference.startswith(self._module + "."):
            found = self._found(self._resolver, reference)
        return found or ("" if "()" in reference else reference)

    @staticmethod
    def _found(resolver: Resolver, reference: str) -> str:
        apis = resolver.apis(reference)
        return next(filter(resolver.defines, apis), apis[-1]) if apis else ""

    @cached_property
    def _resolver(self) -> Resolver:
        modules, language, own = self._corpus.modules, self._corpus.language, self._code.outline(0)

        def outline(name: str) -> Outline | None:
            return own if name == self._module else modules.outline(name)

        return language.resolver(outline, modules.script, language.conventions)


def peers_of(corpus: Corpus, subject: Subject) -> Peers:
    """Reading a word takes most of a review's time, so what is learned outlasts the corpus's own cache."""
    kept, terms = corpus.derived(_Kept), corpus.unfiltered.word
    if len(kept.peers) + len(kept.spellings) >= _KEPT:
        kept.peers, kept.spellings = {}, {}
    if (spellings := kept.spellings.get(subject.word)) is None:
        spellings = kept.spellings[subject.word] = _spellings(terms(subject.word))
    if subject.api and ("()" not in subject.written or spellings.are_few):
        subject = subject._replace(written="")  # the API's name says it all
    if not spellings.are_enough or (subject.written and subject.written not in spellings.common):
        return _NO_PEERS
    if (peers := kept.peers.get(subject)) is None:
        peers = kept.peers[subject] = _find(corpus, subject, terms(subject.word))
    return peers


class _Spellings(NamedTuple):
    """How one word is used."""

    are_enough: bool  # its uses, for a finding
    are_few: bool  # its references, so that all can be resolved
    common: set[str]  # the references and receivers that have enough uses on their own


class _Kept:
    def __init__(self, _: Corpus) -> None:
        self.peers: dict[Subject, Peers] = {}
        self.spellings: dict[str, _Spellings] = {}


def _spellings(uses: WordUses) -> _Spellings:
    deadlines.check()
    totals = uses.tally(uses.references(uses.every), uses.every) + uses.tally(
        uses.receivers(uses.every), uses.every
    )
    common = {spelling for spelling, total in totals.items() if total >= MIN_SUPPORT}
    return _Spellings(uses.count(uses.every) >= MIN_SUPPORT, len(uses.counts) <= _MAX_RESOLVED, common)


def _find(corpus: Corpus, subject: Subject, uses: WordUses) -> Peers:
    deadlines.check()
    if not subject.written:
        chosen = uses.of(subject.api)
    elif subject.api:
        chosen = uses.written_as(subject.written, uses.every)
    else:
        chosen = uses.on_variable(subject.written)
    chosen = chosen[uses.kinds[chosen] == subject.kind]
    if uses.count(chosen) < MIN_SUPPORT:
        return _NO_PEERS
    sites = corpus.keep(uses.select(chosen))
    sites = _drawn(corpus.segments, sites, _MAX_PEERS)
    sample: list[Peer] = []
    acts: Counter[int] = Counter()
    for position, rows in enumerate(_drawn(corpus.segments, sites, _SAMPLE)):
        if len(rows):
            steps = steps_at(corpus.segments[position], rows, subject.kind, subject.word)
            sample += described(position, rows, repositories_at(corpus, position, rows), steps)
            acts.update(steps["code"][steps["is_act"]].tolist())
    habits = [code for code, count in sorted(acts.items()) if _is_habit(code, count, sample)]
    return Peers(sites, sample, habits) if habits else _NO_PEERS


def _is_habit(code: int, takers: int, sample: list[Peer]) -> bool:
    if is_safeguard(Step.of(code)):
        return takers >= _SAFEGUARD_HABIT * len(sample)
    return takers >= MIN_SHARE * len(sample) and takers >= _HABIT * len(in_sight(code, sample))


def in_sight(code: int, places: list[Peer]) -> list[Peer]:
    """The places that count for or against a step. The rest may take it elsewhere."""
    step = Step.of(code)
    return [each for each in places if code in each.steps or not is_out_of_sight(step, each.steps.keys())]


def repositories_at(corpus: Corpus, position: int, rows: Array) -> Array:
    return np.asarray(corpus.owners[position][corpus.segments[position].site_files[rows]])


def described(position: int, rows: Array, repositories: Array, steps: Array) -> list[Peer]:
    pairs = zip(rows.tolist(), repositories.tolist(), strict=True)
    peers = [Peer(position, row, repository, {}) for row, repository in pairs]
    for code, site, node, _ in steps.tolist():
        peers[site].steps[code] = node
    return peers


def _drawn(segments: list[Segment], sites: Sites, size: int) -> Sites:
    """The same sites are drawn however the files are spread over segments."""
    if sum(map(len, sites)) <= size:
        return sites
    keys = [each.random_keys[rows] if len(rows) else rows for each, rows in zip(segments, sites, strict=True)]
    highest = np.partition(np.concatenate(keys), size - 1)[size - 1]
    return [rows[each <= highest] for rows, each in zip(sites, keys, strict=True)]

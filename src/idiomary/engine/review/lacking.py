"""Find the steps that uses lack, and that nearly all similar places take.

A use is *suspect* if it lacks a habit of its API and has no excuse. That takes a look-up in a table that is
kept, and clears nearly every use. The matcher then finds the places that are most like each suspect, among
all uses of its API, and the step is counted exactly in those.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import zip_longest

import numpy as np

from idiomary import deadlines
from idiomary.engine.review import steps
from idiomary.engine.review.copies import OwnCopy
from idiomary.engine.review.judging import Home, judge
from idiomary.engine.review.peers import (
    MIN_SUPPORT,
    Peer,
    Peers,
    Subject,
    described,
    peers_of,
    repositories_at,
    subjects_of,
)
from idiomary.engine.review.removals import Removals
from idiomary.engine.review.safeguards import is_failure, is_safeguard
from idiomary.engine.review.similar import SCANNED, Ranker, Search, distinct_places, inputs_of
from idiomary.engine.review.steps import OF_THE_RESULT, Step, is_out_of_sight
from idiomary.engine.review.tracing import steps_at
from idiomary.engine.review.unseen import Surroundings
from idiomary.sast.graph import Array, UseKind
from idiomary.store.corpus import Corpus
from idiomary.store.segment import Segment

_DELIBERATE = 2  # a file that leaves out an ordinary step this often has its reasons


@dataclass(frozen=True, eq=False)
class Suspect:
    piece: int  # which piece of code it is in
    row: int
    subject: Subject
    peers: Peers
    taken: set[int]
    lacked: dict[int, Home]


@dataclass(frozen=True, eq=False)
class Lack:
    suspect: Suspect
    code: int
    takers: list[Peer]  # the most similar first
    total: int

    @property
    def step(self) -> Step:
        return Step.of(self.code)

    @property
    def is_ordinary(self) -> bool:
        """Whether nothing but usage speaks for the step. Readers accept few such findings."""
        is_unraised = self.step.kind == steps.USED and is_failure(self.suspect.subject.word)
        return not (is_unraised or is_safeguard(self.step) or self.suspect.lacked[self.code].is_removed)


def lacks(
    corpus: Corpus, pieces: Sequence[Segment], rank: Ranker, earlier: Sequence[Segment | None] = ()
) -> list[Lack]:
    """Each piece is a segment of one file, and `earlier` has what each was before an edit, where known."""
    removals = [Removals(code, old, corpus) for code, old in zip_longest(pieces, earlier)]
    surroundings = [Surroundings(code, corpus) for code in pieces]
    used = [
        (subject, rows, piece)
        for piece, code in enumerate(pieces)
        for subject, rows in subjects_of(code, corpus)
    ]
    used.sort(key=lambda each: each[0].word)  # so that each word is read once
    suspects = (
        _suspects(corpus, subject, rows, piece, surroundings[piece], removals[piece])
        for subject, rows, piece in used
    )
    groups = list(filter(None, suspects))
    calls = [group for group in groups if group[0].subject.kind == UseKind.CALL]
    searches = [
        Search(
            inputs_of(pieces[group[0].piece], np.array([each.row for each in group])), group[0].peers.sites
        )
        for group in calls
    ]
    ranked = [
        (suspect, list(zip(positions.tolist(), rows.tolist(), strict=True)))
        for group, nearest in zip(calls, rank(corpus, searches), strict=True)
        for suspect, positions, rows in zip(group, nearest.positions, nearest.rows, strict=True)
    ]
    others = (each for group in groups for each in group if each.subject.kind != UseKind.CALL)
    ranked += [(each, alike_definitions(corpus, each.subject, each.peers, each.taken)) for each in others]
    own = list(map(OwnCopy, pieces))
    found = []
    for suspect, sites in ranked:
        deadlines.check()
        found += _judged(corpus, suspect, sites, own[suspect.piece])
    return _without_repeats(found, pieces)


def alike_definitions(
    corpus: Corpus, subject: Subject, peers: Peers, taken: set[int]
) -> list[tuple[int, int]]:
    """The matcher knows only calls, so classes are ranked by the members that they share."""
    ranked: list[tuple[int, int, int, int]] = []
    for position, (segment, rows) in enumerate(zip(corpus.segments, peers.sites, strict=True)):
        if len(rows):
            found = steps_at(segment, rows, subject.kind, subject.word)
            shared = np.bincount(found["site"][np.isin(found["code"], list(taken))], minlength=len(rows))
            keys = segment.random_keys[rows].tolist()
            ranked += zip((-shared).tolist(), keys, [position] * len(rows), rows.tolist(), strict=True)
    return [(position, row) for _, _, position, row in sorted(ranked)[:SCANNED]]


def _suspects(
    corpus: Corpus, subject: Subject, rows: Array, piece: int, around: Surroundings, removals: Removals
) -> list[Suspect]:
    """Among one piece's uses of one API."""
    if not (peers := peers_of(corpus, subject)).habits:
        return []
    uses, found = (
        described(0, rows, np.zeros_like(rows), steps_at(around.code, rows, subject.kind, subject.word)),
        [],
    )
    losers = cache(partial(removals.losers, subject, rows))
    for _, row, _, nodes in uses:
        lacked = {
            habit: Home(
                around.is_test,
                is_removed=row in losers(habit),
                has_value=around.has_value(row, step),
            )
            for habit, step in zip(peers.habits, peers.steps, strict=True)
            if habit not in nodes
            and not is_out_of_sight(step, nodes.keys())
            and not around.excuse(subject, row, step)
        }
        if lacked:
            found.append(Suspect(piece, row, subject, peers, set(nodes), lacked))
    return found


def _judged(corpus: Corpus, suspect: Suspect, ranked: list[tuple[int, int]], own: OwnCopy) -> list[Lack]:
    similar = _described(corpus, suspect.subject, distinct_places(corpus, ranked, own))
    if not any(sum(code in peer.steps for peer in similar) >= MIN_SUPPORT for code in suspect.lacked):
        return []
    sample = [
        peer for peer in suspect.peers.sample if not own.holds_site(corpus.segments[peer.position], peer.row)
    ]
    verdicts = {
        code: judge(code, suspect.taken, similar, sample, home) for code, home in suspect.lacked.items()
    }
    found = [Lack(suspect, code, *verdict) for code, verdict in verdicts.items() if verdict]
    ordinary = [each for each in found if each.step.kind == steps.KEYWORD and each.is_ordinary]
    if len(ordinary) > 1:  # it is another form of the call
        found = [each for each in found if each not in ordinary]
    of_result = [each for each in found if each.step.kind in (*OF_THE_RESULT, steps.USED)]
    if steps.code_of(steps.USED, 0, 0) not in suspect.taken:  # one dropped result is one mistake
        found = [each for each in found if each not in of_result[1:]]
    return found


def _described(corpus: Corpus, subject: Subject, sites: list[tuple[int, int]]) -> list[Peer]:
    found: dict[tuple[int, int], Peer] = {}
    for position in {position for position, _ in sites}:
        rows = np.array([row for at, row in sites if at == position])
        taken = steps_at(corpus.segments[position], rows, subject.kind, subject.word)
        found |= {
            (position, peer.row): peer
            for peer in described(position, rows, repositories_at(corpus, position, rows), taken)
        }
    return [found[site] for site in sites]


def _without_repeats(found: list[Lack], pieces: Sequence[Segment]) -> list[Lack]:
    """A method that a result lacks is not reported again at each of its other methods."""
    in_file = Counter((each.suspect.piece, each.suspect.subject.word, each.code) for each in found)
    said, kept = set(), []
    for lack in sorted(found, key=lambda each: (each.step.kind, each.suspect.piece, each.suspect.row)):
        suspect, step = lack.suspect, lack.step
        is_repeated = in_file[suspect.piece, suspect.subject.word, lack.code] >= _DELIBERATE
        if is_repeated and lack.is_ordinary and step.kind != steps.USED:
            continue
        key = suspect.piece, pieces[suspect.piece].sites["unit"].item(suspect.row), step.label
        if step.kind != steps.ON_RECEIVER or key not in said:
            kept.append(lack)
        said.add(key)
    return kept

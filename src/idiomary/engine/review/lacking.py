"""Find the steps that uses lack, and that nearly all similar places take.

A use is *suspect* if it lacks a habit of its API and has no excuse. That takes a look-up in a table that is
kept, and clears nearly every use. The matcher then finds the places that are most like each suspect, among
all uses of its API, and the step is counted exactly in those.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from idiomary import deadlines
from idiomary.engine.review import steps
from idiomary.engine.review.copies import OwnCopy
from idiomary.engine.review.peers import Peer, Peers, Subject, described, peers_of, subjects_of
from idiomary.engine.review.safeguards import is_safeguard
from idiomary.engine.review.similar import SCANNED, Ranker, Search, distinct_places
from idiomary.engine.review.steps import Step, steps_at
from idiomary.engine.review.unseen import OF_THE_RESULT, Surroundings, is_out_of_sight
from idiomary.sast.graph import UseKind
from idiomary.store.corpus import Corpus
from idiomary.store.segment import Segment

NEARLY_ALL = 0.9
MIN_SUPPORT = 8
# The share of all uses that must take a step too. Most calls whose result is dropped were made for an effect.
_USUAL, _ALWAYS_USED = 0.9, 0.99
_DELIBERATE = 3  # a file that leaves out an ordinary step this often has its reasons
_RIVALS = (
    steps.KEYWORD,
    steps.LITERAL,
    steps.ON_RESULT,
    steps.ON_RECEIVER,
    steps.MEMBER,
    steps.CLOSE,
    steps.CHECK,
)


@dataclass(frozen=True, eq=False)
class Suspect:
    piece: int  # which piece of code it is in
    row: int
    subject: Subject
    peers: Peers
    taken: set[int]
    lacked: list[int]


@dataclass(frozen=True, eq=False)
class Lack:
    suspect: Suspect
    code: int
    takers: list[Peer]  # the most similar first
    total: int

    @property
    def step(self) -> Step:
        return Step.of(self.code)


def lacks(corpus: Corpus, pieces: Sequence[Segment], rank: Ranker) -> list[Lack]:
    """Each piece is a segment of one file."""
    groups = [group for number, code in enumerate(pieces) for group in _suspects(corpus, code, number)]
    calls = [group for group in groups if group[0].subject.kind == UseKind.CALL]
    searches = [
        Search(pieces[group[0].piece], np.array([each.row for each in group]), group[0].peers.sites)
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
    ranked = []
    for position, (segment, rows) in enumerate(zip(corpus.segments, peers.sites, strict=True)):
        if len(rows):
            found = steps_at(segment, rows, subject.kind, subject.word)
            shared = np.bincount(found["site"][np.isin(found["code"], list(taken))], minlength=len(rows))
            keys = segment.random_keys[rows].tolist()
            ranked += zip((-shared).tolist(), keys, [position] * len(rows), rows.tolist(), strict=True)
    return [(position, row) for _, _, position, row in sorted(ranked)[:SCANNED]]


def _suspects(corpus: Corpus, code: Segment, piece: int) -> Iterator[list[Suspect]]:
    """Those of one API come together."""
    surroundings = Surroundings(code, corpus)
    for subject, rows in subjects_of(code, corpus):
        peers = peers_of(corpus, subject)
        if not peers.habits or len(peers.sample) < MIN_SUPPORT:
            continue
        group = []
        for _, row, nodes in described(0, rows, steps_at(code, rows, subject.kind, subject.word)):
            taken = set(nodes)
            lacked = [
                habit
                for habit, step in zip(peers.habits, peers.steps, strict=True)
                if habit not in taken
                and not is_out_of_sight(step, taken)
                and not surroundings.excuse(subject, row, step)
            ]
            if lacked:
                group.append(Suspect(piece, row, subject, peers, taken, lacked))
        if group:
            yield group


def _judged(corpus: Corpus, suspect: Suspect, ranked: list[tuple[int, int]], own: OwnCopy) -> list[Lack]:
    similar = _described(corpus, suspect.subject, distinct_places(corpus, ranked, own))
    found = []
    for code in suspect.lacked:
        takers, total = _count(code, similar)
        if len(takers) >= max(MIN_SUPPORT, NEARLY_ALL * total, len(similar) / 2):
            found.append(Lack(suspect, code, takers, total))
    if not found:
        return []
    sample = [
        peer for peer in suspect.peers.sample if not own.holds_site(corpus.segments[peer.position], peer.row)
    ]
    found = [
        each for each in found if _is_usual(each.code, sample) and not _has_rival(each, similar + sample)
    ]
    ordinary = [each for each in found if each.step.kind == steps.KEYWORD and not is_safeguard(each.step)]
    if len(ordinary) > 1:  # it is another form of the call
        found = [each for each in found if each not in ordinary]
    of_result = [each for each in found if each.step.kind in (*OF_THE_RESULT, steps.USED)]
    if steps.code_of(steps.USED, 0, 0) not in suspect.taken:  # one dropped result is one mistake
        found = [each for each in found if each not in of_result[1:]]
    return found


def _described(corpus: Corpus, subject: Subject, sites: list[tuple[int, int]]) -> list[Peer]:
    found = {}
    for position in {position for position, _ in sites}:
        rows = np.array([row for at, row in sites if at == position])
        taken = steps_at(corpus.segments[position], rows, subject.kind, subject.word)
        found |= {(position, peer.row): peer for peer in described(position, rows, taken)}
    return [found[site] for site in sites]


def _count(code: int, places: list[Peer]) -> tuple[list[Peer], int]:
    """Those that take a step, and of how many. One that may take it elsewhere counts neither way."""
    step = Step.of(code)
    told = [place for place in places if code in place.steps or not is_out_of_sight(step, place.steps.keys())]
    return [place for place in told if code in place.steps], len(told)


def _is_usual(code: int, sample: list[Peer]) -> bool:
    step, (takers, total) = Step.of(code), _count(code, sample)
    return is_safeguard(step) or len(takers) >= (_ALWAYS_USED if step.kind == steps.USED else _USUAL) * total


def _has_rival(lack: Lack, known: list[Peer]) -> bool:
    """Whether the use does something that others do in place of the step, as `size=` replaces `scale=`."""
    for trait in lack.suspect.taken:
        having = [lack.code in peer.steps for peer in known if trait in peer.steps]
        if Step.of(trait).kind == steps.POSITION:  # a keyword's value may be passed by position
            if lack.step.kind == steps.KEYWORD and not any(having):
                return True
        elif Step.of(trait).kind in _RIVALS and 2 * sum(having) < len(having):
            return True
    return False


def _without_repeats(found: list[Lack], pieces: Sequence[Segment]) -> list[Lack]:
    """A method that a result lacks is not reported again at each of its other methods."""
    in_file = Counter((each.suspect.piece, each.suspect.subject.word, each.code) for each in found)
    said, kept = set(), []
    for lack in sorted(found, key=lambda each: (each.step.kind, each.suspect.piece, each.suspect.row)):
        suspect, step = lack.suspect, lack.step
        is_ordinary = step.kind in (steps.KEYWORD, steps.MEMBER) and not is_safeguard(step)
        if is_ordinary and in_file[suspect.piece, suspect.subject.word, lack.code] >= _DELIBERATE:
            continue
        key = suspect.piece, pieces[suspect.piece].sites["unit"].item(suspect.row), step.label
        if step.kind != steps.ON_RECEIVER or key not in said:
            kept.append(lack)
        said.add(key)
    return kept

"""Slice a story out of each sampled use: the statements that are worth more to a reader than they cost.

A slice starts as the use's own statement. It then takes in, one at a time, the most valuable entry of the
neighbourhood with the path to it, and keeps it if the completed slice is the better for it.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np

from idiomary.compiled import kernel, subroutine, wide
from idiomary.idioms.examples import statements, structure
from idiomary.idioms.examples.bonuses import (
    BONUSES_WITH_BRACES,
    Bonuses,
    bonus_of,
    own_bonus,
    result_bonus,
    takes_result,
)
from idiomary.idioms.examples.costs import COSTS_WITH_BRACES, Costs, cost_of
from idiomary.idioms.examples.rounding import add_whole_function, fill_gaps, round_off
from idiomary.idioms.examples.statements import CAPACITY
from idiomary.idioms.patterns.links import NONE
from idiomary.idioms.patterns.pattern import NO_API
from idiomary.idioms.search import roles
from idiomary.idioms.search.exploration import MAX_ENTRIES
from idiomary.idioms.search.neighbourhoods import Neighbourhoods
from idiomary.idioms.search.topics import Topics
from idiomary.idioms.threads import on_owners
from idiomary.idioms.uses import Uses
from idiomary.sast import labels
from idiomary.sast.graph import Array, UseKind
from idiomary.sast.labels import label_id
from idiomary.store.segment import Segment

_MAX_TRIALS = 16
_MAX_CLASSES = 48  # a class takes ten times as long as a call
_ESTIMATED_LENGTH = 120  # at most, since a long signature or table is shortened
_SHORT_BODY = 7  # statements; a function that the story is about is shown whole if it has no more
_FUNCTION, _CLASS = label_id(labels.FUNCTION), label_id(labels.CLASS)
_OVERRIDE = int(UseKind.OVERRIDE)


@dataclass(frozen=True)
class Stories:
    """One for each sampled use. The entries that they show are marked in the neighbourhoods."""

    chosen: Array  # sets of statements; empty where a use has no story
    merits: Array  # each one's bonuses, less its cost

    def statements_of(self, row: int) -> list[int]:
        return list(self.chosen[row, 1 : self.chosen[row, 0] + 1].tolist())


def slice_stories(uses: Uses, neighbourhoods: Neighbourhoods, topics: Topics) -> Stories:
    has_braces = uses.corpus.language.conventions.has_braces
    costs, full = (COSTS_WITH_BRACES, BONUSES_WITH_BRACES) if has_braces else (Costs(), Bonuses())
    part = full.plain_value + (1 - full.plain_value) * topics.protocol
    bonuses = full._replace(
        result_used=part * full.result_used,
        result_ignored=topics.protocol * full.result_ignored,
        second_step=topics.protocol * full.second_step,
        result_wrapped=topics.protocol * full.result_wrapped,
        result_unused=(part if has_braces else topics.protocol) * full.result_unused,
    )
    sample, starts, ends = neighbourhoods.sample, neighbourhoods.starts, neighbourhoods.ends
    stories = Stories(np.zeros((len(sample), CAPACITY), np.int64), np.full(len(sample), -np.inf))
    wanted = _worth_slicing(neighbourhoods)
    numbers = np.unique(sample.parts[wanted]).tolist()
    groups = [np.flatnonzero(wanted & (sample.parts == number)) for number in numbers]
    # The entries of one segment's uses lie together, in the order of their rows.
    trees = [neighbourhoods.entries[starts[rows[0]] : ends[rows[-1]]] for rows in groups]
    bounds = [np.array([starts[rows], ends[rows]]) - starts[rows[0]] for rows in groups]
    sliced = on_owners(
        partial(_sliced, costs, bonuses), [uses.parts[each].segment for each in numbers], trees, bounds
    )
    for rows, entries, found in zip(groups, trees, sliced, strict=True):
        stories.chosen[rows], stories.merits[rows], entries["shown"] = found
    return stories


def _sliced(
    costs: Costs, bonuses: Bonuses, segment: Segment, entries: Array, bounds: Array
) -> tuple[Array, Array, Array]:
    """The stories of some uses, their merits, and which of the entries they show."""
    starts, ends = bounds
    chosen, merits = np.zeros((len(starts), CAPACITY), np.int64), np.full(len(starts), -np.inf)
    _slice_all(segment.nodes, entries, starts, ends, costs, bonuses, chosen, merits)
    return chosen, merits, entries["shown"]


def _worth_slicing(neighbourhoods: Neighbourhoods) -> Array:
    """Every use, except that of many classes only those are sliced that say the most for their size."""
    wanted, sizes = (
        neighbourhoods.sample.kinds != UseKind.SUBCLASS,
        neighbourhoods.ends - neighbourhoods.starts,
    )
    values = np.bincount(neighbourhoods.rows, neighbourhoods.entries["value"], len(sizes))
    classes = np.flatnonzero(~wanted)
    wanted[
        classes[np.argsort(-values[classes] / np.sqrt(sizes[classes] + 1), kind="stable")[:_MAX_CLASSES]]
    ] = True
    return np.asarray(wanted)


@kernel
def _slice_all(
    nodes: Array,
    entries: Array,
    starts: Array,
    ends: Array,
    costs: Costs,
    bonuses: Bonuses,
    chosen: Array,
    merits: Array,
) -> None:
    scratch, gains = np.zeros((2, CAPACITY), np.int64), np.empty(MAX_ENTRIES)
    for row in range(len(starts)):
        if ends[row] > starts[row]:
            tree = entries[starts[row] : ends[row]]
            merits[row] = _slice(nodes, tree, costs, bonuses, chosen[row], scratch[0], scratch[1], gains)


@subroutine
def _slice(
    nodes: Array,
    tree: Array,
    costs: Costs,
    bonuses: Bonuses,
    best: Array,
    core: Array,
    trial: Array,
    gains: Array,
) -> float:
    """`core` holds what was chosen for its own sake, since a better body may replace one that was forced."""
    core[0] = 0
    for index in range(len(tree)):
        gains[index] = 0
        if tree[index]["api"] != NO_API:
            _add_path(nodes, tree, core, index)
            if tree[index]["use_kind"] == _OVERRIDE:
                owner = structure.holder_of(nodes, wide(tree[index]["statement"]))
                if nodes[owner]["label"] == _CLASS:  # in Go, a method stands outside its type
                    statements.add(core, owner)
    score = merit = -np.inf
    kept = core[0]
    for _ in range(_MAX_TRIALS):
        statements.copy(core, trial)
        _complete(nodes, trial, bonuses.rounds_off)
        _mark_shown(tree, trial)
        new_merit = bonus_of(tree, bonuses) - cost_of(nodes, trial, wide(tree[0]["node"]), costs)
        if new_merit + _value(tree) > score:
            score, merit = new_merit + _value(tree), new_merit
            for index in range(len(tree)):
                if tree[index]["shown"] and (tree[index]["value"] or own_bonus(tree, index, bonuses)):
                    statements.add(core, wide(tree[index]["statement"]))
            kept = core[0]
            statements.copy(trial, best)
        else:
            core[0] = kept
            _mark_shown(tree, best)
        candidate = _most_promising(nodes, tree, costs, bonuses, gains)
        if candidate == NONE:
            break
        gains[candidate] = -np.inf  # tried
        _add_path(nodes, tree, core, candidate)
    if not bonuses.rounds_off:
        return merit
    if add_whole_function(nodes, best, trial, wide(tree[0]["statement"])):
        _complete(nodes, trial, bonuses.rounds_off)
        _mark_shown(tree, trial)
        new_merit = bonus_of(tree, bonuses) - cost_of(nodes, trial, wide(tree[0]["node"]), costs)
        if new_merit + bonuses.whole_function + _value(tree) > score:
            merit = new_merit + bonuses.whole_function
            statements.copy(trial, best)
    fill_gaps(nodes, best)
    _mark_shown(tree, best)
    return merit


@subroutine
def _complete(nodes: Array, chosen: Array, rounds_off: bool) -> None:
    size = 0
    while size < chosen[0]:
        statements.complete(nodes, chosen)
        size = chosen[0]
        if rounds_off:
            round_off(nodes, chosen)


@subroutine
def _add_path(nodes: Array, tree: Array, chosen: Array, index: int) -> None:
    while index != NONE:
        entry = tree[index]
        statements.add(chosen, wide(entry["statement"]))
        is_subject = entry["role"] in (roles.MEMBER, roles.DEFINED) or entry["use_kind"] == _OVERRIDE
        if is_subject and nodes[entry["statement"]]["label"] == _FUNCTION:
            statements.add_short_body(nodes, chosen, wide(entry["statement"]), wide(_SHORT_BODY))
        index = wide(entry["parent"])


@subroutine
def _mark_shown(tree: Array, chosen: Array) -> None:
    for entry in tree:
        is_reached = entry["parent"] == NONE or tree[entry["parent"]]["shown"]
        entry["shown"] = is_reached and statements.has(chosen, wide(entry["statement"]))


@subroutine
def _is_told(tree: Array, end: int, topic: int) -> bool:
    for index in range(end):  # noqa: SIM110
        if tree[index]["shown"] and tree[index]["topic"] == topic:
            return True
    return False


@subroutine
def _value(tree: Array) -> float:
    value = 0.0
    for index, entry in enumerate(tree):
        if entry["shown"] and entry["value"] and not _is_told(tree, index, wide(entry["topic"])):
            value += entry["value"]
    return value


@subroutine
def _most_promising(nodes: Array, tree: Array, costs: Costs, bonuses: Bonuses, gains: Array) -> int:
    """Estimate what each entry would gain with its path, from its value and the length of its statements."""
    best, highest, is_used = wide(NONE), 0.0, result_bonus(tree, bonuses) == bonuses.result_used
    for index, entry in enumerate(tree):
        if entry["shown"] or gains[index] == -np.inf:  # what lies past a failure is not tried either
            gains[index] = min(gains[index], 0) if not entry["shown"] else 0
            continue
        above = tree[entry["parent"]]
        gain, own = gains[entry["parent"]], own_bonus(tree, index, bonuses)
        if entry["statement"] != above["statement"]:
            gain -= costs.line + costs.character * min(nodes[entry["statement"]]["length"], _ESTIMATED_LENGTH)
        if entry["value"] and not _is_told(tree, len(tree), wide(entry["topic"])):
            own += entry["value"]
        if not is_used and takes_result(entry):
            own += bonuses.result_used
        gains[index] = gain + own
        if own and gains[index] > highest:
            best, highest = index, gains[index]
    return best

"""Slice a story out of each sampled use: the statements that are worth more to a reader than they cost.

A slice starts as the use's own statement. It then takes in, one at a time, the most valuable entry of the
neighbourhood with the path to it, and keeps it if the completed slice is the better for it.
"""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from idiomary.compiled import kernel, subroutine, wide
from idiomary.idioms.examples import statements, structure
from idiomary.idioms.examples.costs import Costs, cost_of
from idiomary.idioms.examples.statements import CAPACITY
from idiomary.idioms.patterns.links import NONE
from idiomary.idioms.patterns.pattern import NO_API
from idiomary.idioms.search import roles
from idiomary.idioms.search.exploration import MAX_ENTRIES
from idiomary.idioms.search.neighbourhoods import Neighbourhoods
from idiomary.idioms.search.topics import Topics
from idiomary.idioms.threads import on_owners
from idiomary.idioms.uses import Uses
from idiomary.sast import kinds, labels
from idiomary.sast.graph import Array, UseKind
from idiomary.sast.labels import label_id
from idiomary.store.segment import Segment

_MAX_TRIALS = 16
_PLAIN_VALUE = 0.3  # of the bonus for using the result: for an array or a string, a next line is mostly noise
_MAX_CLASSES = 48  # a class takes ten times as long as a call
_ESTIMATED_LENGTH = 120  # at most, since a long signature or table is shortened
_SHORT_BODY = 7  # statements; a function that the story is about is shown whole if it has no more
_RETURN, _FUNCTION, _CLOSURE = map(label_id, (labels.RETURN, labels.FUNCTION, labels.CLOSURE))
_OVERRIDE = int(UseKind.OVERRIDE)
_TAKERS = (roles.STEP, roles.INDEXING, roles.PASSING, roles.CONSUMER, roles.OPERATION, roles.HEADER)
_WRITTEN_OUT = (kinds.LITERAL, kinds.COLLECTION, kinds.TEMPLATE)


class Bonuses(NamedTuple):
    """What makes a story whole, however few other uses are like it. In the units of `Costs`."""

    # These three are for a result that is an object. A plain value gets a part of them.
    result_used: float = 2.8  # by a later statement
    result_wrapped: float = 1.2  # by the use's own, which is harder to read
    result_unused: float = -1.5  # given a name, or returned, and never heard of again
    argument_written_out: float = 0.6
    input_written_out: float = 1.3
    body_statement: float = 0.9  # for each of the first few of a definition
    body_statements: int = 3


@dataclass(frozen=True)
class Stories:
    """One for each sampled use. The entries that they show are marked in the neighbourhoods."""

    chosen: Array  # sets of statements; empty where a use has no story
    merits: Array  # each one's bonuses, less its cost

    def statements_of(self, row: int) -> list[int]:
        return list(self.chosen[row, 1 : self.chosen[row, 0] + 1].tolist())


def slice_stories(uses: Uses, neighbourhoods: Neighbourhoods, topics: Topics) -> Stories:
    full, part = Bonuses(), _PLAIN_VALUE + (1 - _PLAIN_VALUE) * topics.protocol
    bonuses = full._replace(
        result_used=part * full.result_used,
        result_wrapped=topics.protocol * full.result_wrapped,
        result_unused=topics.protocol * full.result_unused,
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
        partial(_sliced, bonuses), [uses.parts[each].segment for each in numbers], trees, bounds
    )
    for rows, entries, found in zip(groups, trees, sliced, strict=True):
        stories.chosen[rows], stories.merits[rows], entries["shown"] = found
    return stories


def _sliced(bonuses: Bonuses, segment: Segment, entries: Array, bounds: Array) -> tuple[Array, Array, Array]:
    """The stories of some uses, their merits, and which of the entries they show."""
    starts, ends = bounds
    chosen, merits = np.zeros((len(starts), CAPACITY), np.int64), np.full(len(starts), -np.inf)
    _slice_all(segment.nodes, entries, starts, ends, Costs(), bonuses, chosen, merits)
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
                statements.add(core, structure.holder_of(nodes, wide(tree[index]["statement"])))
        elif (
            tree[index]["role"] == roles.ARGUMENT
            and tree[index]["label"] == _CLOSURE
            and tree[index]["depth"] == 1
        ):
            statements.add(core, wide(tree[index]["node"]))
            statements.add_short_body(nodes, core, wide(tree[index]["node"]), wide(_SHORT_BODY))
    score = merit = -np.inf
    kept = core[0]
    for _ in range(_MAX_TRIALS):
        for index in range(core[0] + 1):
            trial[index] = core[index]
        statements.complete(nodes, trial)
        _mark_shown(tree, trial)
        new_merit = _bonus(tree, bonuses) - cost_of(nodes, trial, wide(tree[0]["node"]), costs)
        if new_merit + _value(tree) > score:
            score, merit = new_merit + _value(tree), new_merit
            for index in range(len(tree)):
                if tree[index]["shown"] and (tree[index]["value"] or _own_bonus(tree, index, bonuses)):
                    statements.add(core, wide(tree[index]["statement"]))
            kept = core[0]
            for index in range(trial[0] + 1):
                best[index] = trial[index]
        else:
            core[0] = kept
            _mark_shown(tree, best)
        candidate = _most_promising(nodes, tree, costs, bonuses, gains)
        if candidate == NONE:
            break
        gains[candidate] = -np.inf  # tried
        _add_path(nodes, tree, core, candidate)
    return merit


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
def _bonus(tree: Array, bonuses: Bonuses) -> float:
    bonus = _result_bonus(tree, bonuses)
    for index in range(len(tree)):
        if tree[index]["shown"]:
            bonus += _own_bonus(tree, index, bonuses)
    return bonus


@subroutine
def _result_bonus(tree: Array, bonuses: Bonuses) -> float:
    bonus = 0.0
    for entry in tree:
        if entry["role"] == roles.TARGET or (entry["depth"] == 1 and entry["label"] == _RETURN):
            bonus = bonuses.result_unused
    for entry in tree:
        if entry["shown"] and _takes_result(entry):
            is_own = (
                entry["statement"] == tree[entry["origin"]]["statement"] and entry["role"] != roles.HEADER
            )
            bonus = max(bonus, bonuses.result_wrapped if is_own else bonuses.result_used)
    return bonus


@subroutine
def _takes_result(entry: Array) -> bool:
    """Returning it only puts the story off."""
    return bool(entry["role"] in _TAKERS and entry["importance"] > 0 and entry["kind"] != kinds.STATEMENT)


@subroutine
def _own_bonus(tree: Array, index: int, bonuses: Bonuses) -> float:
    entry = tree[index]
    if entry["role"] == roles.INPUT and entry["kind"] in _WRITTEN_OUT and entry["importance"]:
        return bonuses.input_written_out
    if entry["role"] == roles.ARGUMENT and entry["kind"] in _WRITTEN_OUT and entry["depth"] == 1:
        return bonuses.argument_written_out
    if entry["role"] != roles.BODY or entry["kind"] == kinds.BLOCK:
        return 0.0
    unit = tree[entry["parent"]]
    if unit["kind"] != kinds.UNIT and unit["label"] != _CLOSURE:
        return 0.0
    if unit["role"] == roles.METHOD and tree[unit["parent"]]["value"] < bonuses.body_statement:
        return 0.0  # no reason to show an unusual method
    is_early = (
        index <= bonuses.body_statements or tree[index - bonuses.body_statements]["parent"] != entry["parent"]
    )
    return bonuses.body_statement if is_early else 0.0


@subroutine
def _most_promising(nodes: Array, tree: Array, costs: Costs, bonuses: Bonuses, gains: Array) -> int:
    """Estimate what each entry would gain with its path, from its value and the length of its statements."""
    best, highest, is_used = wide(NONE), 0.0, _result_bonus(tree, bonuses) == bonuses.result_used
    for index, entry in enumerate(tree):
        if entry["shown"] or gains[index] == -np.inf:  # what lies past a failure is not tried either
            gains[index] = min(gains[index], 0) if not entry["shown"] else 0
            continue
        above = tree[entry["parent"]]
        gain, own = gains[entry["parent"]], _own_bonus(tree, index, bonuses)
        if entry["statement"] != above["statement"]:
            gain -= costs.line + costs.character * min(nodes[entry["statement"]]["length"], _ESTIMATED_LENGTH)
        if entry["value"] and not _is_told(tree, len(tree), wide(entry["topic"])):
            own += entry["value"]
        if not is_used and _takes_result(entry):
            own += bonuses.result_used
        gains[index] = gain + own
        if own and gains[index] > highest:
            best, highest = index, gains[index]
    return best

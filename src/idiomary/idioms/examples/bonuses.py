"""What makes a story whole, however few other uses are like it."""

from typing import NamedTuple

from idiomary.compiled import inlined, subroutine, wide
from idiomary.idioms.patterns.links import NONE
from idiomary.idioms.search import roles
from idiomary.sast import kinds, labels
from idiomary.sast.graph import Array
from idiomary.sast.labels import label_id

_MAX_SKIPPED = 3
_USUAL_STEP = 1.2  # the value of one that about a tenth of the uses take
_RETURN, _CLOSURE, _CLASS = map(label_id, (labels.RETURN, labels.CLOSURE, labels.CLASS))
_TAKERS = (roles.STEP, roles.INDEXING, roles.PASSING, roles.CONSUMER, roles.OPERATION, roles.HEADER)
_STEPS = (roles.STEP, roles.LATER_STEP, roles.CONSUMER, roles.SIBLING)
_WRITTEN_OUT = (kinds.LITERAL, kinds.COLLECTION, kinds.TEMPLATE)


class Bonuses(NamedTuple):
    """In the units of `Costs`."""

    # These four are for a result that is an object. A plain value gets a part of them.
    result_used: float = 2.8  # by a later statement
    result_wrapped: float = 1.2  # by the use's own, which is harder to read
    result_unused: float = -1.5  # given a name, or returned, and never heard of again
    result_ignored: float = 0.0
    plain_value: float = 0.3  # that part: for an array or a string, a next line is mostly noise
    each_result_read: float = 0.0  # for each variable that takes the result, and half for what comes of those
    input_defined: float = 0.0  # for a variable that goes in, and twice this if the API is to fill it
    argument_written_out: float = 0.6
    input_written_out: float = 1.3
    body_statement: float = 0.9  # for each of the first few of a definition
    body_statements: int = 3
    field: float = 0.9  # the same, of a class
    whole_function: float = 0.0  # whose header says what its names are
    second_step: float = 0.0  # an object that is only filled, or only read, is half a story
    step_skipped: float = 0.0  # for each use of a shown variable that a gap hides
    rounds_off: bool = False


BONUSES_WITH_BRACES = Bonuses(
    result_unused=-2.5,
    result_ignored=-2.0,
    plain_value=0.5,
    argument_written_out=1.2,
    whole_function=0.5,
    second_step=2.5,
    step_skipped=-0.9,
    each_result_read=1.6,
    input_defined=1.2,
    body_statement=0.7,
    field=0.0,
    rounds_off=True,
)


@subroutine
def bonus_of(tree: Array, bonuses: Bonuses) -> float:
    bonus = result_bonus(tree, bonuses)
    if bonuses.step_skipped:
        bonus += bonuses.step_skipped * min(_skipped_steps(tree), _MAX_SKIPPED)
    if bonuses.second_step and _has_second_step(tree):
        bonus += bonuses.second_step
    for index in range(len(tree)):
        if tree[index]["shown"]:
            bonus += own_bonus(tree, index, bonuses)
    return bonus


@subroutine
def _skipped_steps(tree: Array) -> int:
    """How often the result, or an input whose making is shown, is used in the story's gaps."""
    use = tree[0]["node"]
    first, last, count = use, use, 0
    for entry in tree:
        if entry["shown"] and entry["role"] == roles.READ:
            last = max(last, entry["node"])
        elif entry["shown"] and entry["role"] == roles.SOURCE:
            first = min(first, entry["node"])
    for entry in tree:
        if not entry["shown"] and entry["role"] == roles.READ:
            count += int(use < entry["node"] < last)
        elif not entry["shown"] and entry["role"] in (roles.ARGUMENT_READ, roles.SUBJECT_READ):
            count += int(first < entry["node"] < use)
    return count


@subroutine
def _has_second_step(tree: Array) -> bool:
    first = wide(NONE)
    for index, entry in enumerate(tree):
        if (
            entry["shown"]
            and entry["kind"] == kinds.CALL
            and entry["role"] in _STEPS
            and entry["value"] >= _USUAL_STEP
        ):
            if first != NONE and tree[first]["label"] != entry["label"]:
                return True
            first = index
    return False


@subroutine
def result_bonus(tree: Array, bonuses: Bonuses) -> float:
    bonus = bonuses.result_ignored
    for entry in tree:
        if entry["role"] == roles.TARGET or (entry["depth"] == 1 and entry["label"] == _RETURN):
            bonus = bonuses.result_unused
    for entry in tree:
        if entry["shown"] and takes_result(entry):
            is_own = (
                entry["statement"] == tree[entry["origin"]]["statement"] and entry["role"] != roles.HEADER
            )
            bonus = max(bonus, bonuses.result_wrapped if is_own else bonuses.result_used)
    return bonus


@subroutine
def takes_result(entry: Array) -> bool:
    """Returning it only puts the story off."""
    return bool(entry["role"] in _TAKERS and entry["importance"] > 0 and entry["kind"] != kinds.STATEMENT)


@inlined
def own_bonus(tree: Array, index: int, bonuses: Bonuses) -> float:
    entry = tree[index]
    if entry["role"] == roles.INPUT and entry["kind"] in _WRITTEN_OUT and entry["importance"]:
        return bonuses.input_written_out
    if entry["role"] == roles.ARGUMENT and entry["kind"] in _WRITTEN_OUT and entry["depth"] == 1:
        return bonuses.argument_written_out
    if entry["role"] in (roles.READ, roles.LATER_READ):
        if not bonuses.each_result_read or not _is_first_read(tree, index):
            return 0.0
        return bonuses.each_result_read if entry["role"] == roles.READ else bonuses.each_result_read / 2
    if entry["role"] == roles.SOURCE and entry["kind"] == kinds.BINDING:
        is_filled = tree[max(tree[entry["parent"]]["parent"], 0)]["role"] == roles.ADDRESS
        return 2 * bonuses.input_defined if is_filled else bonuses.input_defined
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
    if not is_early:
        return 0.0
    return bonuses.field if unit["label"] == _CLASS else bonuses.body_statement


@subroutine
def _is_first_read(tree: Array, index: int) -> bool:
    """Whether no other read of a variable is shown, or none before this one if it is shown itself."""
    entry = tree[index]
    for other in range(index if entry["shown"] else len(tree)):
        if tree[other]["shown"] and tree[other]["parent"] == entry["parent"]:
            return False
    return True

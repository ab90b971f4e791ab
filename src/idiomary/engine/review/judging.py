"""Decide whether a use that lacks a step is worth a finding, given places that are like it."""

from collections import Counter
from collections.abc import Set
from typing import NamedTuple

from idiomary.engine.review import steps
from idiomary.engine.review.peers import MIN_SHARE, MIN_SUPPORT, Peer, in_sight
from idiomary.engine.review.safeguards import is_safeguard
from idiomary.engine.review.steps import Step

NEARLY_ALL = 0.9  # of the similar places
_SEVERAL, _RULE = 16, 0.97  # so many uses make a rule of a step that this share of them take
# Most calls whose result is dropped were made for an effect, so it takes much to show that an API has none.
_ALWAYS_USED, _INDEPENDENT = 0.98, 3  # a share of uses, and a number of their repositories
_ARGUMENTS = (steps.KEYWORD, steps.POSITION)
_TRAITS = (
    *_ARGUMENTS,
    steps.LITERAL,
    steps.ON_RESULT,
    steps.ON_RECEIVER,
    steps.MEMBER,
    steps.CLOSE,
    steps.CHECK,
)
_STAND_INS = {
    steps.KEYWORD: (steps.KEYWORD,),
    steps.USED: _ARGUMENTS,
    steps.ON_RESULT: (steps.ON_RESULT,),
    steps.ON_RECEIVER: (steps.ON_RECEIVER,),
    steps.PASSED: (steps.CHECK, steps.ON_RESULT),
    steps.MEMBER: (steps.MEMBER,),
}


class Home(NamedTuple):
    """The file that a use is in."""

    is_test: bool
    is_removed: bool  # the use took the step in an earlier text of the file
    has_value: bool  # the step is a keyword, and the function round the use has a parameter of that name


def judge(
    code: int, taken: Set[int], similar: list[Peer], sample: list[Peer], home: Home
) -> tuple[list[Peer], int] | None:
    """The similar places that take the step, and of how many; or None if that is no reason to speak.

    `taken` are the use's own steps, and `sample` is drawn from all uses of its API.
    """
    step, known = Step.of(code), list({peer[:2]: peer for peer in similar + sample}.values())
    with_step = Counter(trait for peer in known if code in peer.steps for trait in peer.steps)
    without = Counter(trait for peer in known if code not in peer.steps for trait in peer.steps)
    # A rival is mostly found where the step is not: `size=` in place of `scale=`, or "rb" of `encoding=`.
    rivals = {
        trait
        for trait, count in without.items()
        if count > with_step[trait] and Step.of(trait).kind in _TRAITS
    }
    if any(Step.of(trait).kind != steps.POSITION for trait in taken & rivals):
        return None
    # What no place does together with the step may take its place too: a value passed by position, a keyword
    # such as `out=` that receives the result, or another method.
    unseen = {Step.of(trait).kind for trait in taken if not with_step[trait]}
    is_rule = len(known) >= _SEVERAL and sum(code in peer.steps for peer in known) >= _RULE * len(known)
    has_no_substitute = is_safeguard(step) or (step.kind == steps.KEYWORD and is_rule)
    if not has_no_substitute and not unseen.isdisjoint(_STAND_INS.get(step.kind, ())):
        return None
    replacements = set()
    if step.kind == steps.KEYWORD:
        if steps.POSITION in unseen:
            return None
        arguments = (trait for trait in rivals - taken if Step.of(trait).kind in _ARGUMENTS)
        replacements = {
            trait for trait in arguments if without[trait] > 1 or Step.of(trait).kind == steps.POSITION
        }
    takers, total = _count(code, similar, replacements)
    if len(takers) < max(MIN_SUPPORT, NEARLY_ALL * total, MIN_SHARE * len(similar)):
        return None
    everywhere, sampled = _count(code, sample, replacements)
    return (takers, total) if _is_expected(step, taken, everywhere, sampled, home) else None


def _count(code: int, places: list[Peer], replacements: set[int]) -> tuple[list[Peer], int]:
    """A place that may take the step elsewhere, or in another way, counts neither for it nor against it."""
    takers = [place for place in places if code in place.steps]
    others = [place.steps for place in in_sight(code, places) if code not in place.steps]
    return takers, len(takers) + sum(replacements.isdisjoint(each) for each in others)


def _is_expected(step: Step, taken: Set[int], takers: list[Peer], total: int, home: Home) -> bool:
    """Whether its lack is likely to be a slip. `takers` and `total` are of a sample of all the API's uses.

    Mature code mostly leaves out a usual step on purpose, and tests do so most of all.
    """
    if home.is_removed or step.kind == steps.AWAIT:
        return True
    if home.is_test:
        return False
    if step.kind == steps.USED:
        repositories = {each.repository for each in takers}
        return len(takers) >= _ALWAYS_USED * total and len(repositories) >= _INDEPENDENT
    if len(takers) == total >= _SEVERAL:
        return True
    if step.kind == steps.CLOSE:  # what is often left open, and only ever closed by blocks, is a mere setting
        by_hand = steps.code_of(steps.CLOSED_BY_HAND, step.part, 0)
        return len(takers) == total or any(by_hand in each.steps for each in takers)
    if step.kind == steps.CHECK and step.part != steps.ERROR:  # it matters if the code relies on the result
        return any(Step.of(each).kind == steps.ON_RESULT for each in taken)
    return is_safeguard(step) or (home.has_value and len(takers) >= NEARLY_ALL * total)

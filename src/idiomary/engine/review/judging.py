"""Decide whether a use that lacks a step is worth a finding, given places that are like it."""

from collections import Counter
from collections.abc import Set
from typing import NamedTuple

from idiomary.engine.review import steps
from idiomary.engine.review.peers import MIN_SUPPORT, Peer
from idiomary.engine.review.safeguards import is_safeguard
from idiomary.engine.review.steps import Step
from idiomary.engine.review.unseen import is_out_of_sight

NEARLY_ALL = 0.9  # of the similar places
# The shares of all uses that take an ordinary step: at least the first, and the second unless its own file
# speaks for it. Most calls whose result is dropped were made for an effect.
_USUAL, _UNIVERSAL, _ALWAYS_USED = 0.9, 0.97, 0.99
_SLIPS = 2  # so many uses may lack a step by mistake; more make that a practice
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
}


class Home(NamedTuple):
    """The file that a use is in."""

    is_test: bool
    agrees: bool  # it has other uses of the API, and each of them takes the step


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
    if not is_safeguard(step) and not unseen.isdisjoint(_STAND_INS.get(step.kind, ())):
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
    if len(takers) < max(MIN_SUPPORT, NEARLY_ALL * total, len(similar) / 2):
        return None
    everywhere, sampled = _count(code, sample, replacements)
    return (takers, total) if _is_expected(step, len(everywhere), sampled, home) else None


def _count(code: int, places: list[Peer], replacements: set[int]) -> tuple[list[Peer], int]:
    """A place that may take the step elsewhere, or in another way, counts neither for it nor against it."""
    step, takers = Step.of(code), [place for place in places if code in place.steps]
    others = [place.steps.keys() for place in places if code not in place.steps]
    return takers, len(takers) + sum(
        each.isdisjoint(replacements) and not is_out_of_sight(step, each) for each in others
    )


def _is_expected(step: Step, takers: int, total: int, home: Home) -> bool:
    """Whether a step that similar places take is also expected of this use, going by all uses of its API."""
    if step.kind == steps.USED:
        return takers >= _ALWAYS_USED * total and not home.is_test
    if step.kind in (steps.CLOSE, steps.AWAIT):
        return True
    if is_safeguard(step) and not home.is_test:
        return True
    return takers >= _USUAL * total and (
        (home.agrees and step.kind != steps.MEMBER) or takers >= min(_UNIVERSAL * total, total - _SLIPS)
    )

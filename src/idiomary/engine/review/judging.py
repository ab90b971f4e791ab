"""Decide whether a use that lacks a step is worth a finding, given places that are like it."""

from collections import Counter
from collections.abc import Set

from idiomary.engine.review import steps
from idiomary.engine.review.peers import MIN_SUPPORT, Peer
from idiomary.engine.review.safeguards import is_safeguard
from idiomary.engine.review.steps import Step
from idiomary.engine.review.unseen import is_out_of_sight

NEARLY_ALL = 0.9  # of the similar places
# The share of all uses that must take an ordinary step too. Tests try out defaults, and most calls whose
# result is dropped were made for an effect.
_USUAL, _USUAL_FOR_TESTS, _ALWAYS_USED = 0.9, 0.98, 0.99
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


def judge(
    code: int, taken: Set[int], similar: list[Peer], sample: list[Peer], *, is_test: bool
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
    replacements = set()
    if step.kind == steps.KEYWORD:
        # Its value may be passed by position, or under a name that no other place uses.
        unseen = [Step.of(trait).kind for trait in taken if not with_step[trait]]
        if steps.POSITION in unseen or (steps.KEYWORD in unseen and not is_safeguard(step)):
            return None
        arguments = (trait for trait in rivals - taken if Step.of(trait).kind in _ARGUMENTS)
        replacements = {
            trait for trait in arguments if without[trait] > 1 or Step.of(trait).kind == steps.POSITION
        }
    takers, total = _count(code, similar, replacements)
    if len(takers) < max(MIN_SUPPORT, NEARLY_ALL * total, len(similar) / 2):
        return None
    everywhere, sampled = _count(code, sample, replacements)
    return (takers, total) if len(everywhere) >= _least_share(step, is_test=is_test) * sampled else None


def _count(code: int, places: list[Peer], replacements: set[int]) -> tuple[list[Peer], int]:
    """A place that may take the step elsewhere, or in another way, counts neither for it nor against it."""
    step, takers = Step.of(code), [place for place in places if code in place.steps]
    others = [place.steps.keys() for place in places if code not in place.steps]
    return takers, len(takers) + sum(
        each.isdisjoint(replacements) and not is_out_of_sight(step, each) for each in others
    )


def _least_share(step: Step, *, is_test: bool) -> float:
    if step.kind == steps.USED:
        return _ALWAYS_USED
    if is_test and step.kind not in (steps.CLOSE, steps.AWAIT):
        return _USUAL_FOR_TESTS
    return 0 if is_safeguard(step) else _USUAL

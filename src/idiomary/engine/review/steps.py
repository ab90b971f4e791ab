"""What a use does, as a set of *steps* that can be compared between places. `tracing` finds them.

A step is one number, made of a kind, a part and a label. It does not depend on the path by which the code
gets there: `with open(p)`, `open(p).close()` and a later `f.close()` are all the step CLOSE.
"""

from collections.abc import Set
from typing import NamedTuple

from idiomary.compiled import subroutine

(
    KEYWORD,  # the call passes it
    POSITION,  # it passes an argument at this position
    LITERAL,  # and this literal, at any position or under any keyword
    AWAIT,  # its result is awaited
    CLOSE,  # is released, by a method or by a block
    CHECK,  # is tested in a condition
    ON_RESULT,  # has this member used
    PASSED,  # is handed to this function
    USED,  # is not thrown away
    ON_RECEIVER,  # this method is called on the same object
    MEMBER,  # the subclass defines it
    SUPER,  # the override calls the method that it overrides
    # These say that a step may be taken where it cannot be seen.
    SPREADS,  # the call unpacks its arguments, or the class has another base
    OPAQUE,  # the argument at this position may be an object of options that is made elsewhere
    ESCAPES,  # the result is returned, stored or passed on
    RECEIVER_ESCAPES,
    CLOSED_BY_HAND,  # and this, that a result is a resource, and not a mere setting for a block
) = range(17)

OF_THE_RESULT = (AWAIT, CLOSE, CHECK, ON_RESULT, PASSED)
ERROR = 0xFF  # the part of a result that says whether the call failed


class Step(NamedTuple):
    """A code, taken apart."""

    kind: int
    part: int  # from 1, of an unpacked result or of the arguments, if one is an object of options; or else 0
    label: int

    @classmethod
    def of(cls, code: int) -> "Step":
        return cls(code >> 40, code >> 32 & 0xFF, code & 0xFFFFFFFF)


@subroutine
def code_of(kind: int, part: int, label: int) -> int:
    return kind << 40 | part << 32 | label


def is_out_of_sight(step: Step, taken: Set[int]) -> bool:
    """Whether a use that has these steps may get this one elsewhere."""
    if step.kind in OF_THE_RESULT:  # an error that is not tested cannot be told from the other parts
        parts = (0, 2, 3) if step.part == ERROR else (0, step.part)
        return any(code_of(ESCAPES, part, 0) in taken for part in parts)
    if step.kind == KEYWORD and code_of(OPAQUE, step.part, 0) in taken:
        return True
    if step.kind == ON_RECEIVER:
        return code_of(RECEIVER_ESCAPES, 0, 0) in taken
    return step.kind in (KEYWORD, MEMBER) and code_of(SPREADS, 0, 0) in taken

"""A step is a function that reads the bulk of one segment, and so runs where that segment lies.

Its first argument is the segment, or something with a `segment`. It may be run twice, and on copies of its
arguments, so all that it finds is in its result. In one process a step is a plain call.
"""

from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any, NamedTuple, Protocol, TypeVar, cast

Step = TypeVar("Step", bound=Callable[..., Any])


class Reference(NamedTuple):
    """Among a step's arguments, it arrives as the whole segment."""

    name: str
    stamp: str
    verify: bool = False  # whether the owner first checks every byte


class Owners(Protocol):
    def run(
        self, step: Callable[..., Any], calls: Sequence[Sequence[Any]], *, threaded: bool = False
    ) -> list[Any]:
        """The step's result for each list of arguments. An owner may use all its cores if `threaded`."""


def segment_of(subject: Any) -> Any:
    return getattr(subject, "segment", subject)


def on_owner(step: Step) -> Step:
    """Make a step of a function that is called for one segment at a time."""

    @wraps(step)
    def placed(*arguments: Any) -> Any:
        owners = segment_of(arguments[0]).owners
        return owners.run(placed, [arguments])[0] if owners else step(*arguments)

    return cast(Step, placed)

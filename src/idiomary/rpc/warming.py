"""What a process does before its first caller would have to."""

from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from idiomary.errors import IdiomaryError

if TYPE_CHECKING:  # a portal that is only a client does without the engine's imports
    from idiomary.engine.embedded import Engine


def warm_engine(new_engine: Callable[[], "Engine"]) -> "Engine":
    """An engine whose modules, models and kernels are loaded.

    The trial runs on another engine. What is alive when a process has started is never searched for cycles
    again, so this one's caches would keep their snapshot, and its deleted segments, for ever.
    """
    trial = new_engine()
    with suppress(IdiomaryError):  # the readiness check reports a missing index
        trial.warm_up()
        trial.complete("op")
        trial.ask("open a file", k=1)
        trial.like("open(path)", k=1)  # last, since it needs embeddings
    return new_engine()

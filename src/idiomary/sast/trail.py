"""Remember what was worked out, although definitions may lead back to themselves.

A result that needs itself sees a fallback in its place. Whatever saw a fallback depends on where the question
started, so it is kept only until that question is answered. No answer thus depends on what was asked before.
"""

from collections.abc import Callable
from typing import Any, TypeVar

Result = TypeVar("Result")

_MAX_DEPTH = 120


class TooDeep(Exception):
    """A chain of definitions that no real program has."""


class Trail:
    """The state of one question."""

    def __init__(self) -> None:
        self._provisional: dict[tuple[int, str], Any] = {}
        self._provisional_reads = 0
        self._depth = 0

    def recall(
        self, table: dict[str, Result], key: str, work_out: Callable[[str, "Trail"], Result], fallback: Result
    ) -> Result:
        if key in table:
            return table[key]
        place, reads = (id(table), key), self._provisional_reads
        if place in self._provisional:
            self._provisional_reads += 1
            result: Result = self._provisional[place]
            return result
        if self._depth > _MAX_DEPTH:
            raise TooDeep
        self._provisional[place] = fallback
        self._depth += 1
        result = self._provisional[place] = work_out(key, self)
        self._depth -= 1
        if self._provisional_reads == reads:
            table[key] = result
        return result

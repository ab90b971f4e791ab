"""A pattern is a forest of labelled nodes, with a call of each queried API somewhere in it."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from xxhash import xxh3_64_hexdigest

from idiomary.sast.graph import Array

ANY_LABEL = 0  # a hole: some node must be there
NO_API = -1

STEP = np.dtype([("parent", "<i4"), ("link", "<i4"), ("slot", "<i4"), ("label", "<u4"), ("api", "<i4")])


class Step(NamedTuple):
    """One node, and the edge that leads to it from an earlier one."""

    parent: int  # -1 at a root
    link: int
    slot: int
    label: int
    api: int  # which queried API this node must call, if any


@dataclass(frozen=True)
class Pattern:
    steps: tuple[Step, ...]  # the first is a root, at the first API; each subtree is contiguous

    @cached_property
    def array(self) -> Array:
        return np.array(list(self.steps), STEP)

    @cached_property
    def id(self) -> str:
        """A Weisfeiler-Lehman hash, which for trees is equal just when the patterns are."""
        below: list[list[str]] = [[] for _ in range(len(self.steps) + 1)]
        for index, step in reversed(list(enumerate(self.steps))):
            below[step.parent].append(xxh3_64_hexdigest(repr((*step[1:], sorted(below[index]))).encode()))
        return xxh3_64_hexdigest(repr(sorted(below[-1])).encode())[:8]

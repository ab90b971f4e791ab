"""What `ask` ranks, and what it learns from."""

from dataclasses import dataclass
from enum import IntEnum, IntFlag
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from xxhash import xxh32_intdigest

from idiomary.sast.conventions import Conventions
from idiomary.sast.graph import Array
from idiomary.sast.references import last_word


class Trait(IntFlag):
    CLASS = 1
    PROPERTY = 2
    METHOD = 4
    PRIVATE = 8  # its name, or its class's, is private
    DOCUMENTED = 16
    UNDEFINED = 32  # called, but defined elsewhere or in compiled code
    DEPRECATED = 64
    DETACHED = 128  # a method that is written outside its class, as in Go


class Field(IntEnum):
    NAME = 0
    CONTEXT = 1  # the module, the class and the parameters
    SUMMARY = 2
    DETAILS = 3  # the bases and the whole docstring


@dataclass(frozen=True)
class Component:
    """A function, method, property or class."""

    module: str
    owner: str  # the class, if any
    name: str
    parameters: str = ""  # separated by spaces
    summary: str = ""
    details: str = ""
    traits: int = 0

    @property
    def api(self) -> str:
        """The name under which it is defined."""
        return ".".join(filter(None, [self.module, self.owner, self.name]))

    @property
    def signature(self) -> str:
        return f"{self.api} {self.parameters}"


class Pair(NamedTuple):
    description: str
    component: Component


class Remark(NamedTuple):
    """Callers' words: a comment or a short function's name and summary, and the calls that they describe."""

    text: str
    callees: list[str]


def callee(library: str, word: str) -> str:
    """As much of a call as is known without any other file: `pandas.groupby`, or `.groupby`."""
    return f"{library.removesuffix('()')}.{word}"


def key(library: str, word: str) -> int:
    """A hash that a call shares with its definition, so that the two can be joined without resolving names.

    The upper half stands for the word and the lower half for the library. A key is odd and the term of a word
    is even, so one table can hold both.
    """
    return xxh32_intdigest(word.encode()) << 32 | xxh32_intdigest(library.encode(errors="replace")) | 1


def key_of(api: str, conventions: Conventions) -> int:
    return key(conventions.namespace_of(api), last_word(api))


@lru_cache(100_000)
def callee_key(callee: str) -> int:
    library, _, word = callee.rpartition(".")
    return key(library, word)


def word_keys(keys: Array) -> Array:
    return keys & np.uint64(0xFFFFFFFF_00000000)


def library_keys(keys: Array) -> Array:
    return keys & np.uint64(0xFFFFFFFF)

"""What a query's results are narrowed to. A filter never changes what a name means.

Globs become expressions for Arrow's engine, whose time is linear whatever a caller writes.
"""

import re
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from idiomary.errors import InvalidRequest
from idiomary.sast.conventions import Conventions
from idiomary.sast.graph import Array, UseKind

MAX_GLOBS, MAX_GLOB_LENGTH = 100, 1000

_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
_GLOB_TOKEN = re.compile(r"\*\*/|\*\*|\[[!^]?[^]]+]|.", re.DOTALL)


@dataclass(frozen=True)
class Filter:
    repositories: frozenset[str] | None = None  # None stands for all
    paths: frozenset[str] = frozenset()  # globs
    no_tests: bool = False
    kinds: frozenset[UseKind] = frozenset()  # none stands for all

    def __post_init__(self) -> None:
        if len(self.paths) > MAX_GLOBS or any(len(glob) > MAX_GLOB_LENGTH for glob in self.paths):
            raise InvalidRequest(f"give at most {MAX_GLOBS} paths, of up to {MAX_GLOB_LENGTH:,} characters")

    def passes(self, paths: pa.Array, conventions: Conventions) -> Array:
        """Which of these paths are wanted."""
        wanted = np.ones(len(paths), bool)
        if self.paths:
            wanted &= _matches(paths, "|".join(map(_expression, sorted(self.paths))))
        if self.no_tests:
            wanted &= ~_matches(paths, conventions.test_support.pattern)
        return wanted


def kinds_named(names: Collection[str]) -> frozenset[UseKind]:
    known = {kind.name.lower(): kind for kind in UseKind}
    if unknown := sorted(set(names) - set(known)):
        raise InvalidRequest(f"there is no kind of use {unknown[0][:40]!r}; choose from {', '.join(known)}")
    return frozenset(known[name] for name in names)


def _expression(glob: str) -> str:
    """As in `.gitignore`: a glob with no inner slash fits at any depth, and a folder stands for its files."""
    start = "^" if "/" in glob.rstrip("/") else "(?:^|/)"
    tokens = _GLOB_TOKEN.findall(glob.removeprefix("./").strip("/"))
    return f"(?s:{start}{''.join(map(_translated, tokens))}(?:/|$))" if tokens not in ([], ["."]) else "^"


def _translated(token: str) -> str:
    if token in _WILDCARDS:
        return _WILDCARDS[token]
    if len(token) == 1:
        return _literal(token)
    negation, members = ("^/", token[2:-1]) if token[1] in "!^" else ("", token[1:-1])
    return f"[{negation}{'-'.join(map(_literal, members.split('-')))}]"


def _literal(text: str) -> str:
    return "".join(f"\\x{{{ord(character):x}}}" for character in text)


def _matches(texts: pa.Array, expression: str) -> Array:
    try:
        return np.asarray(pc.match_substring_regex(texts, expression).to_numpy(zero_copy_only=False))
    except pa.ArrowInvalid as error:
        raise InvalidRequest("a path is not a valid glob; write one such as 'src/**/*.py'") from error

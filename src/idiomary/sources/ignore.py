"""Matches paths against .gitignore files as git does.

A pattern is tried on a path itself, never on its parents: the walk does not enter an ignored folder.
A file's patterns become one expression, last pattern first, so a path costs one match and not hundreds.
Text is held as Latin-1, because git matches bytes.

`pathspec` 1.1 cannot stand in: its patterns also match through a path's parents, so it disagrees with git on
ordinary allow lists such as `*`, `!*/`, `!*.py`, or `build/`, `!build/a.py`.
"""

import codecs
import os
import re
from collections.abc import Sequence
from typing import NamedTuple

_MEMBER = r"(?:\\.|[^\]\\])"
_RANGE_END = rf"(?:-{_MEMBER})?+"
_SET = rf"\[[!^]?+(?>\]{_RANGE_END})?+(?>\[:[^\]]*:\]|{_MEMBER}{_RANGE_END})*+\]"
_TOKEN = re.compile(rf"\\.|\*+|{_SET}|.", re.DOTALL)
_SET_ITEM = re.compile(r"(\[:[^\]]*:\])|\\?(.)(?:-\\?(.))?", re.DOTALL)
_NAMED_SETS = {
    "alnum": "a-zA-Z0-9",
    "alpha": "a-zA-Z",
    "blank": r" \t",
    "cntrl": r"\x00-\x1f\x7f",
    "digit": "0-9",
    "graph": "!-~",
    "lower": "a-z",
    "print": " -~",
    "punct": r"!-/:-@\[-`{-~",
    "space": r" \t\n\r",
    "upper": "A-Z",
    "xdigit": "0-9a-fA-F",
}
_NEVER = "(?!)"
_LONGEST_PATTERN = 1024


class _Pattern(NamedTuple):
    line: int
    expression: str
    negated: bool
    anchored: bool
    folders_only: bool


class _Alternatives:
    def __init__(self, patterns: Sequence[_Pattern]) -> None:
        self._patterns = patterns[::-1]
        # An empty group ends each alternative, so `lastindex` tells which one matched.
        self._expression = re.compile(
            "|".join(rf"{p.expression}\0{'/' if p.folders_only else '/?'}\Z()" for p in self._patterns)
            or _NEVER,
            re.DOTALL,
        )

    def last_match(self, text: str) -> _Pattern | None:
        match = self._expression.match(text)
        return self._patterns[match.lastindex - 1] if match and match.lastindex else None


class IgnoreFile:
    """The patterns of one file, which apply below `folder` (empty, or ending in a slash)."""

    def __init__(self, folder: str, data: bytes) -> None:
        lines = data.removeprefix(codecs.BOM_UTF8).decode("latin-1").split("\n")
        patterns = [pattern for number, line in enumerate(lines) if (pattern := _parse(number, line))]
        self.offset = len(os.fsencode(folder))
        self._by_path = _Alternatives([pattern for pattern in patterns if pattern.anchored])
        self._by_name = _Alternatives([pattern for pattern in patterns if not pattern.anchored])

    def last_match(self, path: str, name: str) -> _Pattern | None:
        by_path, by_name = self._by_path.last_match(path[self.offset :]), self._by_name.last_match(name)
        return max(by_path, by_name) if by_path and by_name else by_path or by_name


def is_ignored(rules: Sequence[IgnoreFile], path: str, *, is_folder: bool) -> bool:
    """Whether the files in `rules`, outermost first, ignore this path."""
    if not rules:
        return False
    path = os.fsencode(path).decode("latin-1")
    # A null byte, which no path holds, ends the path; a slash after it marks a folder.
    end = "\0/" if is_folder else "\0"
    name = path.rpartition("/")[2]
    for file in reversed(rules):
        if pattern := file.last_match(path + end, name + end):
            return not pattern.negated
    return False


def _parse(number: int, line: str) -> _Pattern | None:
    if line.startswith("#") or len(line) > _LONGEST_PATTERN:
        return None
    tokens = _TOKEN.findall(line.removesuffix("\r").partition("\0")[0].removeprefix("!"))
    while tokens and tokens[-1] == " ":
        tokens.pop()
    if folders_only := tokens[-1:] == ["/"]:
        tokens.pop()
    anchored = any("/" in token for token in tokens)
    if tokens[:1] == ["/"]:
        del tokens[0]
    if not tokens:
        return None
    return _Pattern(number, _translate(tokens), line.startswith("!"), anchored, folders_only)


def _translate(tokens: list[str]) -> str:
    components: list[list[str]] = [[]]
    for token in tokens:
        if token == "\\/" and components[-1] == ["**"]:  # Only a plain slash lets `**` match no folder.
            components += [["*"], []]
        elif token in ("/", "\\/"):
            components.append([])
        else:
            components[-1].append(token)
    runs = [""]
    for index, component in enumerate(components, 1):
        is_last = index == len(components)
        if len(component) == 1 and component[0].startswith("**"):
            runs.append(r"[^/\0]+" if is_last else "")
        else:
            runs[-1] += _component(component) + ("" if is_last else "/")
    return _join(runs, "(?:[^/]+/)*")


def _component(tokens: list[str]) -> str:
    runs = [""]
    for token in tokens:
        if token.startswith("*"):
            runs.append("")
        else:
            runs[-1] += _character(token)
    return _join(runs, r"[^/\0]*")


def _join(runs: list[str], wildcard: str) -> str:
    """Put a wildcard between runs. Inner runs keep their first match, or backtracking could take years."""
    if len(runs) == 1:
        return runs[0]
    return runs[0] + "".join(f"(?>{wildcard}?{run})" for run in runs[1:-1]) + wildcard + runs[-1]


def _character(token: str) -> str:
    if token == "?":
        return r"[^/\0]"
    if token in ("[", "\\"):  # Left open, these make git drop the pattern.
        return _NEVER
    if not token.startswith("["):
        return re.escape(token[-1])
    negated = token[1] in "!^"
    items = ""
    for name, low, high in _SET_ITEM.findall(token[2:-1] if negated else token[1:-1]):
        if name and name[2:-2] not in _NAMED_SETS:
            return _NEVER
        items += _NAMED_SETS[name[2:-2]] if name else f"{re.escape(low)}-{re.escape(max(low, high))}"
    return rf"(?![/\0])[{'^' if negated else ''}{items}]"

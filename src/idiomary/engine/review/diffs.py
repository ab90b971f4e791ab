"""Read a unified diff, and make both versions of a file from either. A client loads this without NumPy."""

import codecs
import re
from collections.abc import Iterator
from typing import NamedTuple

from unidiff.errors import UnidiffParseError
from unidiff.patch import PatchedFile, PatchSet

from idiomary.errors import InvalidRequest

_COLOUR = re.compile(r"\x1b\[[\d;]*m")


class Versions(NamedTuple):
    before: str
    after: str


class _Side(NamedTuple):
    """One version of a hunk."""

    start: int  # counted from 0
    lines: list[str]


def changed_files(diff: str) -> dict[str, PatchedFile]:
    """By their new paths. Those that were deleted, or whose text did not change, are left out."""
    text = _COLOUR.sub("", diff.removeprefix("\ufeff")).replace("\r\n", "\n")
    try:
        patches = PatchSet(text)
    except UnidiffParseError as error:
        raise InvalidRequest(f"the diff cannot be read: {str(error)[:200].strip()}") from None
    if text.strip() and not patches:
        raise InvalidRequest("this is not a unified diff, such as `git diff` prints")
    found = {}
    for patch in patches:
        if len(patch) and patch.target_file != "/dev/null":
            if (path := _path(patch)) in found:
                raise InvalidRequest(
                    f"the diff changes {path[:200]} twice; give one diff of the whole change"
                )
            found[path] = patch
    return found


def is_new(patch: PatchedFile) -> bool:
    return bool(patch.source_file == "/dev/null")


def versions(patch: PatchedFile, text: str) -> Versions | None:
    """`text` may be from before the change or after it. None if it is neither."""
    lines = text.removeprefix("\ufeff").replace("\r\n", "\n").split("\n")
    old, new = list(_sides(patch, is_old=True)), list(_sides(patch, is_old=False))
    # A side that has no lines fits anything, so the one with more to show is tried first.
    for known, other in sorted(
        [(new, old), (old, new)], key=lambda pair: -sum(len(s.lines) for s in pair[0])
    ):
        if all(lines[start : start + len(part)] == part for start, part in known):
            changed = list(lines)
            for (start, part), (_, replacement) in zip(known[::-1], other[::-1], strict=True):
                changed[start : start + len(part)] = replacement
            made = "\n".join(changed)
            return Versions(made, text) if known is new else Versions(text, made)
    return None


def _sides(patch: PatchedFile, *, is_old: bool) -> Iterator[_Side]:
    for hunk in patch:
        start, lines = (
            (hunk.source_start, hunk.source_lines()) if is_old else (hunk.target_start, hunk.target_lines())
        )
        texts = [line.value.removesuffix("\n").removeprefix("\ufeff") for line in lines]
        yield _Side(start - bool(texts), texts)  # an empty side is numbered by the line before it


def _path(patch: PatchedFile) -> str:
    path = str(patch.target_file)
    if path.startswith('"'):  # git quotes a path that is not plain ASCII, and escapes its bytes
        path = (
            codecs.decode(path.strip('"'), "unicode_escape")
            .encode("latin-1", "replace")
            .decode(errors="replace")
        )
    is_prefixed = re.match(r'"?[aciow1]/|/dev/null', patch.source_file) and re.match("[bciow2]/", path)
    return path[2:] if is_prefixed else path

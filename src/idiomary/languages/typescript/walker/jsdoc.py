"""The types that JavaScript declares in comments, rewritten as TypeScript."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_MAX_GAP, _MAX_COMMENT = 80, 20_000
_MARGIN = re.compile(r"\n[ \t]*\*")
_TAG = re.compile(r"@(\w+)[ \t]*")
_BRACE = re.compile("[{}]")
_NAME = re.compile(r"\s*(\[?)([\w$.]*)")
_TYPED_TAGS = {
    **dict.fromkeys(("param", "arg", "argument"), "param"),
    **dict.fromkeys(("returns", "return"), "returns"),
    **dict.fromkeys(("extends", "augments", "implements"), "extends"),
    **dict.fromkeys(("property", "prop"), "property"),
    **{name: name for name in ("type", "template", "typedef", "callback")},
}
_CLOSURE_MARKS = re.compile(r"(?:^|(?<=[<(,|]))\s*[?!]|\.(?=<)|[=?]$")  # `?T`, `Array.<T>`, `T=`
_DECLARING = re.compile(rb"@(?:typedef|callback|import)\b")


class Tag(NamedTuple):
    kind: str
    type: str
    name: str
    is_optional: bool = False


def tags_before(source: bytes, start: int) -> list[Tag]:
    """Those of the comment that documents the code at an offset."""
    end = source.rfind(b"*/", max(start - _MAX_GAP, 0), start)
    if end < 0 or source[end + 2 : start].strip():
        return []
    tags = tags_in(_comment(source, end))
    return [] if any(tag.kind in ("typedef", "callback") for tag in tags) else tags


def declaring_comments(source: bytes) -> Iterator[str]:
    """Those that define or import a type."""
    end = 0
    for found in _DECLARING.finditer(source):
        if found.start() > end:  # or it lies in the comment that was just given
            if (end := source.find(b"*/", found.end())) < 0:
                return
            yield _comment(source, end)


def tags_in(comment: str) -> list[Tag]:
    tags, position = [], 0
    while found := _TAG.search(comment, position):
        position = found.end()
        if kind := _TYPED_TAGS.get(found[1]):
            written, position = _braced(comment, position)
            name = _NAME.match(comment, position)
            assert name
            tags.append(
                Tag(kind, _CLOSURE_MARKS.sub("", written), name[2], bool(name[1]) or written[-1:] == "=")
            )
    return tags


def _comment(source: bytes, end: int) -> str:
    start = source.rfind(b"/*", max(end - _MAX_COMMENT, 0), end)
    is_documentation = start >= 0 and source.startswith(b"/**", start)
    return _MARGIN.sub("\n", source[start:end].decode()) if is_documentation else ""


def _braced(text: str, start: int) -> tuple[str, int]:
    """What the braces at an offset hold, and where they end."""
    if not text.startswith("{", start):
        return "", start
    depth = 0
    for brace in _BRACE.finditer(text, start):
        depth += 1 if brace[0] == "{" else -1
        if not depth:
            return text[start + 1 : brace.start()].strip(), brace.end()
    return "", len(text)

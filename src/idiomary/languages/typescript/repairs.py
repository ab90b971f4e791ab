"""Hide from the grammar the syntax that it lacks or misreads.

Bytes are replaced one for one, so the tree's offsets hold for the source, from which all names are read.
"""

import re
from collections.abc import Callable

# A pattern that begins with fixed text is searched for much faster than alternatives are.
_VARIANCE = re.compile(rb"<\s*(?:in|out) [A-Za-z]+[ ,>]")
_DOCUMENTED_CALL_SIGNATURE = re.compile(rb"\*/\n(?<=  \*/\n) +<[A-Z]")
_MAX_TYPE_ARGUMENTS = 1000
_COMMENT = rb"//[^\n]*+|/\*(?s:.*?)(?:\*/|\Z)"
_TAGGED = re.compile(rb">`")
_ANGLE = re.compile(rb"[<>`/]|{\$")  # in reversed text


def _blank(found: re.Match[bytes]) -> bytes:
    return re.sub(rb"\S", b" ", found[0])


def _name(found: re.Match[bytes]) -> bytes:
    return b"_" * len(found[0])


def _separated(found: re.Match[bytes]) -> bytes:
    begins_line = found[1] and b"\n" in found[1] and found[1].endswith((b" ", b"\t"))
    return found[0][:-1] + b";" if begins_line else found[0]


_Repair = tuple[re.Pattern[bytes], bytes | Callable[[re.Match[bytes]], bytes]]
_ANYWHERE: list[_Repair] = [
    # <in T, out U>
    (
        re.compile(
            rb"(?<=[<\s,])(?:in out|in|out)(?= [\w$]+(?: extends\s| = |,\s|>|\n\s*>))(?<![\w)\]'\"] in)"
        ),
        _blank,
    ),
    (re.compile(rb"(?<=export )type(?= +\*)|(?<=abstract )override\b"), _blank),
    (re.compile(rb"\btype(?= extends )|\bunique(?! +symbol)\b|(?<=let )as\b|(?<=\s)in(?=\??:)"), _name),
    (re.compile(rb"\\[\\`]"), _name),  # in a template literal type
    # import("a").B<X>
    (re.compile(rb"""\bimport\(["'][^"'\n]*["']\)(?=(?:\.[\w$]+)+[<\[])"""), _name),
    (re.compile(rb"(?<=\s)[ \t]global \{$", re.MULTILINE), b"module g{"),  # inside `declare module`
]
# A generic call signature that follows another member with no semicolon between them.
_CALL_SIGNATURE = re.compile(rb"%s|[\w>)\]}\"'](?<!=>)((?>\s|%s)++)(?=<)" % (_COMMENT, _COMMENT))
_AMPERSAND_IN_TEXT = re.compile(rb">[^<>{}=;&]*+&[^<>{}=;]*+(?=<)")


def surely_needs_repair(source: bytes) -> bool:
    return bool(_VARIANCE.search(source) or _DOCUMENTED_CALL_SIGNATURE.search(source))


def repair(source: bytes, *, has_jsx: bool = False) -> bytes:
    """For a file that has errors."""
    for pattern, replacement in _ANYWHERE:
        source = pattern.sub(replacement, source)
    if has_jsx:
        return _AMPERSAND_IN_TEXT.sub(lambda found: found[0].replace(b"&", b"_"), source)
    return _CALL_SIGNATURE.sub(_separated, source)


def without_tag_types(source: bytes) -> bytes:
    """Blank the `<Row>` of a tagged template, which the grammar takes for two comparisons."""
    mended = bytearray(source)
    for tag in _TAGGED.finditer(source):
        end, depth = tag.start() + 1, 0
        for mark in _ANGLE.finditer(source[max(end - _MAX_TYPE_ARGUMENTS, 0) : end][::-1]):
            depth += 1 if mark[0] == b">" else -1
            start = end - mark.end()
            if mark[0] == b"<" and not depth and source[start - 1 : start].isalnum():
                mended[start:end] = b" " * (end - start)
            if not depth or mark[0] not in b"<>":
                break
    return bytes(mended)

"""Hide from the grammar the valid Java that it lacks, by replacing bytes one for one."""

import re

_ANNOTATIONS = rb"(?:@[\w.]++\s*+){1,4}"
_HIDDEN = [
    re.compile(rb"\bimport\s++module\s++[\w.]++\s*+;"),
    re.compile(rb"(?<=\bcase )\s*+final\b"),
    re.compile(rb"(?<![\w@.])%s(?=\.\.\.)" % _ANNOTATIONS),  # `String @NonNull ... names`
    re.compile(rb"(?<= _)(?>\s*+,\s*+[\w.]++ _)++(?=\s*+(?:->|:|when\b))"),  # `case A _, B _`
]
_PATTERNS = re.compile(
    rb"\b(?:case|instanceof)\s++[A-Za-z][\w.]*+\((?>[^;{}()]|\((?>[^;{}()]|\([^;{}()]*+\))*+\))*+\)"
)
_QUALIFIED_RECORD = re.compile(rb"[\w.]++(?=\()")
_LATE_CONSTRUCTOR = re.compile(rb"(?<![\w.])(?:super|this)(?=\s*+\()")


def repair(source: bytes) -> bytes:
    for pattern in _HIDDEN:
        source = pattern.sub(lambda match: re.sub(rb"[^\n]", b" ", match[0]), source)
    # `A.P(int x)` and a `super()` that is not the first statement each become one word.
    source = _PATTERNS.sub(lambda match: _QUALIFIED_RECORD.sub(_one_word, match[0]), source)
    return _LATE_CONSTRUCTOR.sub(lambda match: b"_" * len(match[0]), source)


def _one_word(match: re.Match[bytes]) -> bytes:
    return match[0].replace(b".", b"_")

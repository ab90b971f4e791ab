"""Judge whether a value is a secret, given how strongly its name says so."""

import re
from enum import IntEnum

MASK = "REDACTED"


class Hint(IntEnum):
    """How strongly a name suggests a secret. The weaker the hint, the more the value must look like one."""

    NONE = 0
    WEAK = 1  # `key`: the value must look random
    LIKELY = 2  # `token`: it must at least mix letters with digits or signs
    SURE = 3  # `password`: anything but a placeholder


WORDS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_SECRET_WORD = r"(?:pass(?:word|wd|phrase)?|pwd?|secret|token|key|credentials?)"
_PLACEHOLDER = re.compile(
    rf"""
      [\W_]* | .{{1,2}} | \\x\w\w | (?:\w{{1,8}}[-_])?(?:[xX*.]{{3,}}+[-_]?)+ | .{{0,12}}\.\.\. | {MASK}
    | <[^<>]*> | \[[A-Za-z_ ]*\] | \{{\{{.*\}}\}} | \$\{{.*\}} | \$\(.*\) | \$[A-Z_]+ | \$[a-z_]+ | %[A-Z_]+%
    | (?>[^\w{{%]*+(?>\{{[\w.\[\]!:]*\}}|%(?>\(\w+\))?[srd]))++\W*
    | (?:[A-Z][A-Z]*+\d?_)+[A-Z]+
    | (?i: none|null|true|false|yes|str|string\??|bytes|optional|required|empty|unset
         | bearer|basic|utf-?8|ascii|function|object|undefined|number|boolean
         | (?:your|insert|enter|replace)[-_ ][a-z_ -]*
         | [-_:@$]*(?:(?:new|old|user|api|access|auth|client|private|secret|the)[-_ ]?)?{_SECRET_WORD}_?
      )
    """,
    re.VERBOSE,
)
_LOCATION = re.compile(
    r"\w+://|(?:~|\.\.?)?/[\w.-]+/|[A-Z]:\\|.*\.(?:pem|key|json|txt|ya?ml|html|py|p12|crt)$"
)
_PROSE = re.compile(rf"(?i:\b{_SECRET_WORD}s?\b)|[.:?] *$|^[A-Z]+[a-z]* [A-Za-z]+ |[%{{=]")
_KEY_ALPHABET = re.compile(r"[\w+/=.:~-]{16,}", re.ASCII)
_HEXADECIMAL = re.compile(r"(?:0x)?[0-9a-fA-F-]{24,}")
_READABLE = re.compile(r"(?=[A-Za-z]?[a-z]{0,2}[aeiou])[A-Za-z][a-z]{2,}")
_ESCAPED_BYTE = re.compile(r"\\x[0-9a-fA-F]{2}")
_NAME = re.compile(r"(?>\d{1,4}|[A-Za-z]++\d{0,2})(?>[-_./:]++(?>[A-Za-z]++\d{0,2}|\d))++")
_MIXED = re.compile(r"(?=.*[A-Za-z]{2})(?=.*(?:\d|[A-Za-z][!@#$&]))[^\s\\(){}\[\]<>|]{8,}")
# A long value is judged by its start, which bounds the work of every pattern.
_JUDGED_LENGTH = 200


def is_secret(value: str, hint: Hint) -> bool:
    value = value[:_JUDGED_LENGTH].strip()
    if hint == Hint.NONE or (hint < Hint.SURE and len(value) < 8) or is_placeholder(value):
        return False
    if looks_random(value):
        return True
    if hint == Hint.WEAK or _LOCATION.match(value):
        return False
    if hint == Hint.LIKELY:
        return bool(_MIXED.fullmatch(value)) and not _NAME.fullmatch(value)
    return " " not in value or not _PROSE.search(value)


def is_placeholder(value: str) -> bool:
    return bool(_PLACEHOLDER.fullmatch(value[:_JUDGED_LENGTH]))


def looks_random(value: str) -> bool:
    """Whether a value is made like a generated key, whose runs of one case or of digits are short."""
    value = value[:_JUDGED_LENGTH]
    if len(_ESCAPED_BYTE.findall(value)) >= 8:
        return True
    if not _KEY_ALPHABET.fullmatch(value):
        return False
    if _HEXADECIMAL.fullmatch(value):
        return len(set(value)) > 6
    parts = re.split(r"[-_.:]", value)
    if value.lower() != value != value.upper() and len(parts) <= 1 + len(value) // 10:
        parts.append(value)  # base 64 may have a few of these signs anywhere
    return any(map(_is_jumbled, parts))


def _is_jumbled(part: str) -> bool:
    words = WORDS.findall(part)
    if len(part) < 16 or len(words) < 5 or sum(map(len, words)) >= 3.2 * len(words):
        return False
    return part.islower() or sum(map(len, _READABLE.findall(part))) < 0.55 * len(part)

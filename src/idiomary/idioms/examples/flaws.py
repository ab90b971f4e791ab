"""What only an example's printed text reveals, in the units of `costs`."""

import re

from idiomary.sast.conventions import Conventions
from idiomary.sast.excerpts import Excerpt

_LONG_EXAMPLE_LINES, _EXTRA_LINE_COST = 8, 0.2
_FLAWS = {
    re.compile(r"\S *\.\.\.|\.\.\.[^\n]"): 0.35,  # a part of a statement that is left out
    re.compile(r"""["'](?:[A-Za-z]:[\\/]|/(?:home|Users|mnt)/)"""): 3.0,  # a path on the author's machine
}

# The rest is for languages with braces.
_LONG_EXAMPLE_CHARACTERS, _EXTRA_CHARACTER_COST = 300, 0.01
_FOREIGN_IMPORT_COST = 0.8  # of a name that is not the standard library's, which the reader may not know
_OWN_METHOD_COST = 0.6  # three times this if it is part of the pattern
_BARE_CALL = re.compile(
    r"(?m)(?:^ *|[(=!,] ?|return )(?!this|super|(?:if|for|while|try|catch)\()([a-z]\w*)\("
)
_FLAWS_WITH_BRACES = {
    re.compile(r"\b_ :?= (?!range)|catch[^{\n]*\{\s*\}"): 4.0,  # an error that is ignored
    re.compile(r"\A.{0,60}\Z"): 2.5,  # one short line is no story
    re.compile(r"if \(!?([\w.]+)(?: ===? \w+)?\)[\s{]*\1 = "): 2.0,  # made on first need
    re.compile(r"\berr == nil|\Atype \w+ struct"): 1.0,  # seldom the plain way
    re.compile(r"InsecureSkipVerify: +true|rejectUnauthorized: false|InsecureTrustManager"): 5.0,
    re.compile(r"\babstract class\b|\Atype [^(]*\Z"): 3.0,  # neither shows what its methods do
    re.compile(r"(?i)\b(?:assert\w*|require|expect)[.(]"): 0.6,
    re.compile(r"\(null[,)]|\bany\b| as \w|=> \{\}"): 0.4,  # a stand-in for a real value or type
    re.compile(r"// \.\.\."): 0.7,
    re.compile(r"(?m)^\w+ = |^\s*@(?!Override)"): 0.7,  # an undeclared name, or an annotation
}
_GAP_OR_SPREAD = re.compile(r"// \.\.\.$|\.\.\.(?=[\w(\[{])|(?<=[\w)\]>])\.\.\.(?=\)| \w)", re.MULTILINE)
_CLOSING_LINE = re.compile(r"^[\s)\]};,]*\}[)\];,]*$", re.MULTILINE)
_IMPORTED = re.compile(r"""(?:["'](?:node:)?([^"']+)["']\)?|([\w.]+));?$""")


def cost_of_text(excerpt: Excerpt, conventions: Conventions) -> float:
    code, cost = excerpt.code, 0.0
    if conventions.has_braces:
        cost += _cost_of(code, _FLAWS_WITH_BRACES)
        cost += _EXTRA_CHARACTER_COST * max(len("".join(code.split())) - _LONG_EXAMPLE_CHARACTERS, 0)
        cost += _FOREIGN_IMPORT_COST * sum(_is_foreign(each, conventions) for each in excerpt.imports)
        if conventions.only_methods:
            cost += _OWN_METHOD_COST * _calls_on_itself(excerpt)
        code = _CLOSING_LINE.sub("", _GAP_OR_SPREAD.sub("", code))
    lines = sum(map(bool, code.split("\n")))
    return cost + _cost_of(code, _FLAWS) + _EXTRA_LINE_COST * max(lines - _LONG_EXAMPLE_LINES, 0)


def _cost_of(code: str, flaws: dict[re.Pattern[str], float]) -> float:
    return sum(cost * len(flaw.findall(code)) for flaw, cost in flaws.items())


def _calls_on_itself(excerpt: Excerpt) -> int:
    """The calls that have no receiver and no import, and so can only be made inside their class."""
    imported = "".join(excerpt.imports)
    starts = [call.start(1) for call in _BARE_CALL.finditer(excerpt.code) if f".{call[1]};" not in imported]
    return sum(3 if any(start <= each < end for start, end in excerpt.shared) else 1 for each in starts)


def _is_foreign(statement: str, conventions: Conventions) -> bool:
    match = _IMPORTED.search(statement)
    return bool(match and not conventions.is_standard(match[2] or f"{match[1]}.member"))

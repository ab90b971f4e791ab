"""Tidy the lines of an example: even indentation, no blank lines, and one comment for each gap."""

import re

from idiomary.languages.braces.examples.drafts import GAP
from idiomary.sast.layout import INDENT

GAP_LINE = "// ..."
_GAPS = re.compile(rf"(?:{re.escape(GAP.decode())}[\s;]*)+")


def tidied(text: str) -> str:
    lines: list[str] = []
    for line in filter(None, map(str.rstrip, text.split("\n"))):
        code = line.lstrip()
        indent = line[: -len(code)].expandtabs(len(INDENT))
        if _GAPS.fullmatch(code):
            code = GAP_LINE
        if not lines or code != GAP_LINE or lines[-1].lstrip() != GAP_LINE:
            lines.append(indent + code)
    return "\n".join(lines).removesuffix("\n" + GAP_LINE)

"""Undo what a chat, a console or a web page adds to copied code. Every line keeps its number."""

import re

from idiomary.sources import as_text

_FENCE = re.compile(r"^[ \t]*(?:```+|~~~+)[\w+#-]*[ \t]*$", re.MULTILINE)
_PROMPT = re.compile(r"[ \t]*(?:>>>|\.\.\.)(?: |$)(.*)")
_SPACES = str.maketrans("\xa0\u2002\u2003\u2009\u202f\u3000", " " * 6, "\u200b\u2060\ufeff")
_QUOTES = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"")


def unwrapped(pasted: str) -> str:
    """Without Markdown's fences, or a console's prompts and output. No code begins with either."""
    code = as_text(pasted).removeprefix("\ufeff")
    if _FENCE.match(code.lstrip("\n")):
        code = _FENCE.sub("", code)
    if code.lstrip().startswith(">>>"):
        code = "\n".join(typed[1] if (typed := _PROMPT.match(line)) else "" for line in code.split("\n"))
    return code


def with_plain_spaces(code: str) -> str:
    return code.translate(_SPACES)


def with_straight_quotes(code: str) -> str:
    return code.translate(_QUOTES)

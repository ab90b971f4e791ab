"""Read a query as people type it: names separated by spaces or commas, with or without their arguments."""

import re
from collections.abc import Sequence

from idiomary.errors import InvalidRequest
from idiomary.languages import DEFAULT
from idiomary.sast.conventions import Conventions

MAX_LENGTH = 1000
MAX_APIS = 8

_STRING = re.compile(r"""(?<=[(,=\s])("[^"]*"|'[^']*')(?=[^()]*\))""")
_ARGUMENTS = re.compile(r"\s*\([^()]*\)")
_CALLED = "\0"  # stands for a call's arguments while the query is split


def names_in(query: str | Sequence[str], conventions: Conventions = DEFAULT.conventions) -> list[str]:
    text = query if isinstance(query, str) else " ".join(query)
    if len(text) > MAX_LENGTH:
        raise InvalidRequest(f"the query has {len(text):,} characters, and the limit is {MAX_LENGTH:,}")
    text, found = _STRING.sub("", text.replace(_CALLED, " ")), 1
    text += ")" * (text.count("(") - text.count(")"))  # a call pasted without its end
    while found:
        text, found = _ARGUMENTS.subn(_CALLED, text)
    words = (
        word.strip("`'\"").removeprefix(conventions.decorator_mark).rstrip(_CALLED)
        for word in re.split(r"[\s,;]+", text)
    )
    names = list(dict.fromkeys(word.replace(_CALLED, "()") for word in words if word))
    if not names:
        raise InvalidRequest("name at least one API, such as json.load")
    if len(names) > MAX_APIS:
        raise InvalidRequest(f"the query names {len(names)} APIs, and the limit is {MAX_APIS}")
    for name in names:
        parts = name.removeprefix(".").split(".")
        if not all(conventions.is_identifier(part.removesuffix("()")) for part in parts):
            raise InvalidRequest(
                f"{name!r} is not an API name; write one such as numpy.mean, np.mean or .groupby"
            )
    return names


def check_range(option: str, value: int, highest: int) -> None:
    if not 1 <= value <= highest:
        raise InvalidRequest(f"{option} must be between 1 and {highest:,}, not {value}")

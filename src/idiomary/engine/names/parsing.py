"""Read a query as people type it: names separated by spaces or commas, with or without their arguments."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from idiomary.errors import InvalidRequest
from idiomary.sast.conventions import Conventions

MAX_LENGTH = 1000
MAX_APIS = 8
EXACTLY = "="  # before a full name, rules out every other reading

_STRING = r"""(?:"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')"""
_TOKEN = re.compile(_STRING + "|.", re.DOTALL)
_KEYWORD = re.compile(r"\s*(\w+)\s*=(?!=)\s*(.*?)\s*", re.DOTALL)
_LITERAL_OR_NAME = re.compile(rf"[a-zA-Z]{{0,2}}{_STRING}|[-+]?\.?\w[\w.]*(?:(?<=\d[eE])[-+]\d+)?")
# What a word of a module's path may hold, though an identifier may not: `7zip`, `api/v1.2`, `units/m²`.
_LOOSE_IN_A_PATH = re.compile(r"\b\d|[^\W\0-\x7f]")
_CALLED = "\0"  # stands for a call's arguments while the query is split


class Keyword(NamedTuple):
    name: str
    value: str = ""  # a literal or a name, as typed; empty if any value will do


class TypedName(NamedTuple):
    name: str
    keywords: tuple[Keyword, ...] = ()  # which its calls must pass

    def __str__(self) -> str:
        passed = ", ".join(f"{keyword.name}={keyword.value}" for keyword in self.keywords)
        return f"{self.name}({passed})" if passed else self.name


def parse(query: str | Sequence[str], conventions: Conventions) -> list[TypedName]:
    """A name that is typed twice comes once, with the keywords of both."""
    text = query if isinstance(query, str) else " ".join(query)
    if len(text) > MAX_LENGTH:
        raise InvalidRequest(f"the query has {len(text):,} characters, and the limit is {MAX_LENGTH:,}")
    outside, calls = _without_arguments(conventions.respell(text.replace(_CALLED, " ")))
    arguments = iter(calls)
    names: dict[str, list[Keyword]] = {}
    for word in re.split(r"[\s,;]+", outside):
        word = unadorned(word.strip("`'\""), conventions)
        chain = [next(arguments) for _ in range(word.count(_CALLED))]
        if name := word.rstrip(_CALLED).replace(_CALLED, "()"):
            # Earlier calls in a chain only say what the receiver is.
            own = chain[name.count("()") :]
            names.setdefault(name, []).extend(_keywords(own[0], conventions) if own else [])
    if not names:
        raise InvalidRequest("name at least one API, such as json.load")
    if len(names) > MAX_APIS:
        raise InvalidRequest(f"the query names {len(names)} APIs, and the limit is {MAX_APIS}")
    for name in names:
        if not is_name(name, conventions):
            raise InvalidRequest(
                f"{name!r} is not an API name; write one such as numpy.mean, np.mean or .groupby"
            )
    return [TypedName(name, tuple(dict.fromkeys(keywords))) for name, keywords in names.items()]


def names_in(query: str | Sequence[str], conventions: Conventions) -> list[str]:
    return [typed.name for typed in parse(query, conventions)]


def is_name(text: str, conventions: Conventions) -> bool:
    text = text[1:] if text.startswith((".", EXACTLY)) else text
    if last_mark := max((text.rfind(mark) + 1 for mark in conventions.path_marks), default=0):
        if not re.fullmatch(rf"[\w.{re.escape(conventions.path_marks)}]+", text[:last_mark]):
            return False
        text = text[last_mark:]
        text = "_" + text if text.startswith(".") else text  # as in `shop/.eslintrc.rules`
    if conventions.path_marks:
        text = _LOOSE_IN_A_PATH.sub("_", text)
    return all(conventions.is_identifier(part.removesuffix("()")) for part in text.split("."))


def unadorned(name: str, conventions: Conventions) -> str:
    """Without a decorator's mark. In `@acme/ui` it is part of the name."""
    return name if "/" in name else name.removeprefix(conventions.decorator_mark)


def check_range(option: str, value: int, highest: int) -> None:
    if not 1 <= value <= highest:
        raise InvalidRequest(f"{option} must be between 1 and {highest:,}, not {value}")


def _without_arguments(text: str) -> tuple[str, list[list[str]]]:
    """The text with a mark for each outermost call, and the arguments of each. The last may lack its end."""
    outside, calls, depth, position = "", list[list[str]](), 0, 0
    while position < len(text):
        # Outside a call, quotes only set a name off.
        token = match[0] if depth and (match := _TOKEN.match(text, position)) else text[position]
        position += len(token)
        if depth:
            depth += (token in "([{") - (token in ")]}")
            if token == "," and depth == 1:
                calls[-1].append("")
            elif depth:
                calls[-1][-1] += token
        elif token == "(":
            outside, depth = outside.rstrip() + _CALLED, 1
            calls.append([""])
        else:
            outside += token
    return outside, calls


def _keywords(arguments: list[str], conventions: Conventions) -> Iterator[Keyword]:
    for argument in arguments:
        if (match := _KEYWORD.fullmatch(argument)) and conventions.is_identifier(match[1]):
            is_comparable = _LITERAL_OR_NAME.fullmatch(match[2]) and match[2].isprintable()
            yield Keyword(match[1], match[2] if is_comparable else "")

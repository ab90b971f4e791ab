"""Find the values that are given to a secret's name or parameter."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from idiomary.sast.secrets import names
from idiomary.sast.secrets.expressions import GETTER, Reader
from idiomary.sast.secrets.quoting import Source, Span
from idiomary.sast.secrets.values import Hint, is_secret

STEMS = names.STEMS
COMPARISON_STEMS = [quote + sign for quote in "\"'" for sign in ("==", "!=", " ==", " !=", ".equ")]

_MAX_NAME = 80
_NAME_PART = re.compile(rf"[\w-]{{0,{_MAX_NAME}}}+")
# What follows a name: the quote that closes it, if any, and then what binds a value to it.
_BINDER = re.compile(
    rf"""[ (]?(?P<rest>[\w-]{{1,{_MAX_NAME}}}+(?:\.(?:new|digest|encode|decode|connect|sign|verify|equals))?)
    (?P<close>\\?["'][\])]?)?
    (?: (?P<call>\()(?!\)) | [ \t]*+
        (?: (?P<comma>,) | :[ ]?[\w.\[\], |]{{1,60}}?[ ]?=(?=[ "'(]) | (?P<sign>:=|[=!]==?|=>|[=:])
          | (?<=[ ])(?:in|or|is|\|\|=?|\?\?=?|(?:string|\[\]byte)[ ]=)\s )
      | (?P<space>[ ])(?=["']|[A-Za-z]{{0,40}}+[^\s,.A-Za-z]|[A-Za-z]{{16}}) )""",
    re.VERBOSE,
)
_BARE_VALUE = re.compile(r"[ \t]*+(?:(?:Bearer|Basic|[Tt]oken) )?([^\s\"'`;&,\\<]++)")
_CODE = re.compile(r"[A-Za-z_][\w.]*[(\[]|[A-Za-z_]+[._][A-Za-z_.]+\W*$|[A-Za-z]+[)\].:]|[$%{(\[:*]")
_CALLEE = re.compile(r"([\w.]{1,40})\((?:[\w.]{1,40}, ?)?\s*\\?[\"']\Z")
_COMPARED = re.compile(r"""["'](?: ?[=!]==? ?|\.equals\()([\w.]{1,80})""")
_TARGETS = re.compile(r"(?>\n|^)[ \t]*+((?>[\w.]++, ?)++)[\w.]*+\Z")
_LATER_TARGETS = re.compile(r"(?:, ?[\w.]{1,80}+){0,8}+ :?= \(?")
_DEFAULT = re.compile(r" *(?:default|fallback) ?= ?")
_FIELD = re.compile(r"[a-z_]*password\d?|[\w.]+:\d+")  # the next field of a form, or a host
_LONG_VALUE = re.compile(
    r""" ?[\w+/-]{16}|\r?\n\s{0,80}+["'`][\w+/-]{16}|"""
    r"""(?:[^\n"'`]{0,60}+(?:(?<=[(\[])\s{1,40}+b?)?["'`]){1,3}?[\w+/\\-]{16}"""
)
_LINE_START = re.compile(r"\n *\Z")
_PAIR = re.compile(r" ?[(\[]")
# An expression is read up to this many bindings on, so that no text is read more than a few times.
_OVERLAP = 4
_MAX_ITEMS = 6


class _Binding(NamedTuple):
    start: int
    name: str
    hint: Hint
    binder: re.Match[str]


def find(source: Source, places: list[int]) -> Iterator[Span]:
    text = source.text
    found = list(_bindings(text, places))
    for index, binding in enumerate(found):
        horizon = found[index + _OVERLAP].start if index + _OVERLAP < len(found) else len(text)
        yield from _bare(source, binding, horizon)
        spans = list(_quoted(Reader(text, source.quoting, horizon, len(text)), binding))
        # In a string or a comment, the quote that seems to open a value may only close the string.
        if spans and (passage := source.passage(binding.start)):
            closes_string = binding.binder.start("close") == passage[1]
            if not closes_string:
                spans = list(_quoted(Reader(text, source.quoting, horizon, passage[1]), binding))
        yield from (
            span for span in spans if source.is_text(*span) and not _repeats_name(text, span, binding)
        )


def find_compared(source: Source, places: list[int]) -> Iterator[Span]:
    """The literals that stand before a comparison with a secret's name."""
    for place in places:
        if (match := _COMPARED.match(source.text, place)) and (hint := names.hint_of(match[1])):
            literal = source.passage(place - 1)
            if literal and literal[1] == place and is_secret(source.text[slice(*literal)], hint):
                yield literal


def _bindings(text: str, places: list[int]) -> Iterator[_Binding]:
    done = 0
    for place in places:
        if place < done or not (binder := _BINDER.match(text, place)):
            continue
        rest, done = binder.span("rest")
        before = _NAME_PART.match(text[max(rest - _MAX_NAME, 0) : rest][::-1])
        start = rest - (before.end() if before else 0)
        name = text[start:done]
        hint = names.hint_of(name.removesuffix(".equals"))
        if binder["call"]:
            is_builder = hint == Hint.SURE and text[start - 1 : start] == "." and names.is_plain(name)
            if name in names.ARGUMENTS or names.takes_secret(name) or is_builder or (hint and ".eq" in name):
                yield _Binding(start, name, hint, binder)
        elif binder["close"] and binder["sign"] == ":" and text.endswith(('? "', "? '"), 0, start):
            continue  # one of two choices, as in `hidden ? "password" : "text"`
        elif hint > Hint.WEAK or (hint and not binder["space"] and _may_bind(binder)):
            yield _Binding(start, name, hint, binder)


def _repeats_name(text: str, span: Span, binding: _Binding) -> bool:
    """Whether a value only spells the end of its name, as in `TOP_SECRET = "top-secret"`."""
    name, value = (each.lower().replace("-", "_") for each in (binding.name, text[slice(*span)]))
    return "_" in value and name.endswith(value)


def _may_bind(binder: re.Match[str]) -> bool:
    """A quick test for names like `key`, which are too common to read the expression after each."""
    return bool(_LONG_VALUE.match(binder.string, binder.end()))


def _quoted(reader: Reader, binding: _Binding) -> Iterator[Span]:
    start, name, hint, binder = binding
    text, after = reader.text, binder.end()
    if binder["call"]:
        if name in names.ARGUMENTS:
            yield from _item(reader, after, names.ARGUMENTS[name], Hint.SURE)
        else:
            *others, last = islice(reader.items(after), _MAX_ITEMS)
            for item in others:
                yield from reader.secrets(item, min(hint, Hint.LIKELY))
            yield from reader.secrets(last, hint)
    elif binder["comma"] and binder["close"]:
        if len(binder["close"].lstrip("\\")) == 1:
            yield from _after_quoted_name(reader, binding)
    elif targets := _LATER_TARGETS.match(text, binder.end("rest")):
        earlier = (
            _TARGETS.search(text, max(start - 120, 0), start)
            if "," in text[max(start - 8, 0) : start]
            else None
        )
        if earlier or binder["comma"]:
            if not targets[0].endswith("(") and (end := text.find("\n", after, reader.horizon)) >= 0:
                reader = replace(reader, horizon=end)
            yield from _item(reader, targets.end(), earlier[1].count(",") if earlier else 0, hint)
        else:
            yield from _value(reader, binding)
    elif binder["space"]:  # as in SQL's `PASSWORD 'x'`, or a shell's `--password 'x'`
        if text.startswith(("'", '"'), after) and (name.isupper() or name.startswith("--")):
            yield from reader.secrets(after, hint)
    elif not binder["comma"]:
        yield from _value(reader, binding)


def _value(reader: Reader, binding: _Binding) -> Iterator[Span]:
    after = binding.binder.end()
    if binding.name.lower().endswith(("auth", "credentials", "creds")):
        pair = _PAIR.match(reader.text, after)
        if pair and len(items := list(islice(reader.items(pair.end()), 3))) == 2:
            yield from reader.secrets(items[0], Hint.WEAK)
            yield from reader.secrets(
                items[1], Hint.SURE if binding.name.lower().endswith("auth") else binding.hint
            )
            return
    is_attribute = reader.quoting.has_braces and reader.text.startswith("={", after - 1)  # in JSX
    yield from reader.secrets(after + is_attribute, binding.hint)


def _item(reader: Reader, position: int, place: int, hint: Hint) -> Iterator[Span]:
    for item in islice(reader.items(position), place, place + 1):
        yield from reader.secrets(item, hint)


def _after_quoted_name(reader: Reader, binding: _Binding) -> Iterator[Span]:
    """The default in `getenv("PASSWORD", "x")` or in an option, but not the next of a list of names."""
    call = _CALLEE.search(reader.text, max(binding.start - 80, 0), binding.start)
    items = islice(reader.items(binding.binder.end()), _MAX_ITEMS if call else 1)
    for place, item in enumerate(items):
        if default := _DEFAULT.match(reader.text, item):
            yield from reader.secrets(default.end(), binding.hint)
        elif place == 0 and call and GETTER.search(call[1]):
            yield from reader.secrets(item, binding.hint)
        elif place == 0:
            hint = Hint.LIKELY if binding.hint == Hint.SURE else Hint.WEAK
            spans = reader.secrets(item, hint)
            yield from (span for span in spans if not _FIELD.fullmatch(reader.text, *span))


def _bare(source: Source, binding: _Binding, horizon: int) -> Iterator[Span]:
    """A value without quotes, as in a connection string, a query, a header, a command or a comment."""
    text, (start, name, hint, binder) = source.text, binding
    is_option = binder["space"] and name.startswith("--")
    if binder["close"] or not (binder["sign"] in ("=", ":") or is_option):
        return
    if not (match := _BARE_VALUE.match(text, binder.end(), horizon)):
        return
    value = match[1]
    if _CODE.match(value[:200]) or not is_secret(value, hint):
        return
    is_tight = binder["sign"] == "=" and match.start(1) == binder.end("rest") + 1
    is_setting = _LINE_START.search(text, max(start - 40, 0), start) and text.startswith("\n", match.end())
    if not is_setting and (not is_tight or text.startswith(",", match.end())):  # as in prose and in calls
        hint = min(hint, Hint.LIKELY)
    if is_secret(value, hint) and (passage := source.passage(binding.start)) and passage[1] > match.start(1):
        yield match.start(1), min(match.end(1), passage[1])

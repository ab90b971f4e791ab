"""Read the header of a definition from its text: its name, its parameters and its result.

Indexing and `show` read these by offset, without a second parse. One reader serves every language with
braces, since their headers differ only in the order of a few words.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from idiomary.languages.interface import Header

_MAX_HEADER = 6000  # bytes
_TOKEN = re.compile(
    rb"""//[^\n]*|/\*.*?\*/|("(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`[^`]*`|[\w$\x80-\xff#]+|=>|->|<-|\.\.\.|\S)""",
    re.DOTALL,
)
_NAME = re.compile(rb"[A-Za-z_$\x80-\xff#][\w$\x80-\xff]*")
_TYPE_ARGUMENTS = re.compile(r"<[\w\s,.?|&\[\]]*+(?><[\w\s,.?|&\[\]]*+>[\w\s,.?|&\[\]]*+)*+>")
_SIMPLE_HEADER = re.compile(
    r"(?:func \([\w *]*\) |(?!func \()(?>@\w++\s++)*+)[\w .\[\]]*\w(?: = async| =)? *+"
    r"\(([\w\s,.*\[\]:?|]*+)\)"
)
_NO_PARAMETER = re.compile("private|public|protected|readonly|this")
_CLOSERS = {b"(": b")", b"[": b"]", b"{": b"}", b"<": b">"}
_CLASS_WORDS = frozenset(b"class interface enum record type namespace module".split())
_FUNCTION_WORDS = frozenset(b"function async func".split())
_BEFORE_TYPE = (b":", b"|", b"&", b"=>", b"?", b"interface", b"struct", b"is", b"extends")
_MODIFIERS = frozenset(
    b"public private protected readonly override final static abstract default synchronized native".split()
)


class Token(NamedTuple):
    """A word, a sign, or a pair of brackets with all that is between them, which goes by its opener."""

    text: bytes
    start: int
    end: int


def tokens(source: bytes, start: int, end: int) -> Iterator[Token]:
    """Without comments and annotations. A `{` is also given before it is read, as a token with no width."""
    is_annotation, previous = False, b""
    for token in _grouped(source, start, min(end, start + _MAX_HEADER)):
        if token.text == b"@":
            is_annotation = True
        elif is_annotation:
            is_name = previous in (b"@", b".") and token.text != b"interface"
            is_annotation = is_name or token.text == b"." or (token.text == b"(" and previous != b"(")
        if not is_annotation:
            yield token
        previous = token.text


def _grouped(source: bytes, start: int, end: int) -> Iterator[Token]:
    opener, first, depth = b"", start, 0
    for match in _TOKEN.finditer(source, start, end):
        text = match[1]
        if depth:
            depth += (text == opener) - (text == _CLOSERS[opener])
            if not depth:
                yield Token(opener, first, match.end())
        elif text in _CLOSERS and not source.startswith(b" < ", max(match.start() - 1, 0)):
            opener, first, depth = text, match.start(), 1
            if text == b"{":
                yield Token(text, first, first)
        elif text:
            yield Token(text, *match.span())


def header(source: bytes, start: int) -> Header:
    """Of the definition whose annotations, if it has any, start here. It may have no name."""
    return _read(source, start)[0]


def _read(source: bytes, start: int) -> tuple[Header, Iterator[Token]]:
    """The header, and the tokens from its parameters on."""
    stream = tokens(source, start, len(source))
    first, name, owner, previous = None, None, "", Token(b"", start, start)
    is_class = is_named = False
    for token in stream:
        first, text = first or token, token.text
        if text == b"(" and previous.text == b"func" and previous is first:  # Go's receiver
            words = _NAME.findall(source[token.start : token.end].partition(b"[")[0])
            owner = words[-1].decode(errors="replace") if words else ""
        elif text in (b"(", b"=>", b"{", b";"):
            stream = tokens(source, previous.start if text == b"=>" else token.start, len(source))
            break
        elif text in (b"=", b":", b",") and name:
            is_named = True
        elif previous.text in _CLASS_WORDS and _NAME.fullmatch(text):
            name, is_class, is_named = name if is_named else token, True, True
        elif (
            text in (b"class", b"struct", b"interface")
            and name
            and not is_named
            and source[token.end : token.end + 2].lstrip()[:1] == b"{"
        ):
            is_class = True
        elif not is_named and _NAME.fullmatch(text) and text not in _FUNCTION_WORDS:
            name = token
        if is_class:
            break
        previous = token
    start = first.start if first else start
    word = name.text.decode(errors="replace") if name else ""
    return Header(word, is_class, start, name.start if name else start, owner), stream


def signature(source: bytes, start: int) -> str:
    """The parameters and the result of the function that starts here, on one line."""
    found, stream = _read(source, start)
    listed = next(stream, None)
    if found.is_class or not listed or listed.text in (b"{", b";"):
        return ""
    end, previous = listed.end, b""
    for token in stream:
        if token.end == token.start and previous in _BEFORE_TYPE:
            continue  # the braces of a type
        if not _goes_on(previous, token.text, is_next_line=b"\n" in source[end : token.start]):
            break
        end, previous = token.end, token.text
    text = _one_line(source[listed.start : end])
    return text if listed.text == b"(" else f"({text})"


def _goes_on(previous: bytes, text: bytes, *, is_next_line: bool) -> bool:
    """Whether a token after the parameters is still part of the signature."""
    if previous in (*_BEFORE_TYPE, b",", b"throws"):
        return True
    if text == b"=>":  # the result may be a function
        return previous == b"("
    return text in (b"throws", b"|") or not (is_next_line or text in (b"{", b";", b"}", b"default"))


def leading_type(source: bytes, start: int) -> str:
    """The result of a function that names it first, as in Java."""
    found = header(source, start)
    words = [each for each in tokens(source, found.start, found.name_start) if each.text not in _MODIFIERS]
    words = words[1:] if words and words[0].text == b"<" else words
    return _one_line(source[words[0].start : found.name_start]) if words else ""


def parameters(text: str, *, types_first: bool) -> list[str]:
    """The names of the parameters in a function's header."""
    simple = _SIMPLE_HEADER.match(_TYPE_ARGUMENTS.sub(" ", text))  # most are, and indexing reads them all
    if simple and not _NO_PARAMETER.search(simple[1]):
        words = (item.replace("...", " ").replace(":", " ").split() for item in simple[1].split(","))
        return [item[-1 if types_first else 0].strip("[]?") for item in words if item]
    source = text.encode()
    found, stream = _read(source, 0)
    if found.is_class or not (listed := next(stream, None)):
        return []
    items: list[list[Token]] = [[]]
    inside = (listed.start + 1, listed.end - 1) if listed.text == b"(" else (listed.start, listed.end)
    for token in tokens(source, *inside):
        if token.text == b",":
            items.append([])
        elif _NAME.fullmatch(token.text) or (token.text == b"{" and token.end > token.start):
            items[-1] += [] if token.text in _MODIFIERS else [token]
    names = []
    for token in (item[-1 if types_first else 0] for item in items if item):
        names += _NAME.findall(source, token.start, token.end)  # several, if an object is taken apart
    return [name.decode() for name in names if name != b"this"]


def _one_line(text: bytes) -> str:
    code = _TOKEN.sub(lambda match: match[1] or b"", text).decode(errors="replace")
    return re.sub(r"(?<=[(\[<]) |,? (?=[)\]])|[,;](?= \})", "", " ".join(code.split()))

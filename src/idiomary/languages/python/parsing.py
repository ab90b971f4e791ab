"""Parse with tree-sitter, steering it past the valid code that its grammar misreads.

Repairs replace bytes one for one in a copy that only the parser sees, so offsets stay those of the source.
"""

import re

import tree_sitter_python

from idiomary.sast.grammar import Grammar, Syntax
from idiomary.sast.walking import Walker

GRAMMAR = Grammar(tree_sitter_python.language(), default=Walker.collapse)
HANDLERS, handles, kind_id, field_id = GRAMMAR.handlers, GRAMMAR.handles, GRAMMAR.kind_id, GRAMMAR.field_id
NAME, VALUE, LEFT, RIGHT, BODY, PARAMETERS = map(
    field_id, ("name", "value", "left", "right", "body", "parameters")
)

STRING = (
    r'"""(?>[^"\\]|\\[\s\S]|"(?!""))*+"""'
    r"|'''(?>[^'\\]|\\[\s\S]|'(?!''))*+'''"
    r'|"(?>[^"\\\n]|\\[\s\S])*+"'
    r"|'(?>[^'\\\n]|\\[\s\S])*+'"
)
# Escapes are passed over, or each `\'` after an unclosed quote would be scanned to the end of its line.
_LAYOUT = re.compile(rf"{STRING}|#[^\n]*|\\[\s\S]|[][(){{}}\n]".encode())
_TYPE_AS_NAME = re.compile(rb"type(?=[ \t]*[(\[])")
_BRACKETS = rb"\[(?>[^][\n]|" * 6 + rb"\[\]" + rb")*+\]" * 6  # nested up to six deep
_TYPE_PARAMETERS = re.compile(rb"(\b(?>def|class|type) +\w+ *)(%s)" % _BRACKETS)
# Outside calls, the grammar unpacks only what begins with a name.
_UNPACKED_VALUE = re.compile(
    rb"((?:[,\[=:;]|(?<!\\)\n|\A|\b(?:return|yield|in))[ \t\f]*+)\*"
    rb"(?= *+(?:[-+~(\[{.\d]|\w{0,2}[\"']|(?:None|True|False|await)\b))"
)
_SLICED_TYPE = re.compile(
    rb"((?:\w *+:|->) *+(?:[\w.]++[\[,| ]++){0,8}[\w\x80-\xff]++\[)([\d, ]*+:[\d:, ]*+)(?=\])"
)
_PYTHON_2_EXEC = re.compile(rb"((?:^|[:;])[ \t]*+)exec(?= +\w)", re.MULTILINE)


def parse(source: bytes) -> Syntax:
    """The root of the syntax tree, which holds error nodes if the source is broken."""
    # `type(x).y = z` would be read, without complaint, as a type alias.
    return GRAMMAR.read(_TYPE_AS_NAME.sub(b"name", source), "Python", _repair)


def _repair(source: bytes) -> bytes:
    """Blank comments, join bracketed lines, whose indentation is free, and hide what the grammar lacks."""
    depth = 0

    def join(match: re.Match[bytes]) -> bytes:
        nonlocal depth
        token = match[0]
        depth += (token in b"([{") - (token in b")]}")
        is_blank = token.startswith(b"#") or (depth > 0 and token in (b"\n", b"\\\n"))
        return b" " * len(token) if is_blank else token

    source = _LAYOUT.sub(join, source)
    source = _TYPE_PARAMETERS.sub(lambda match: match[1] + b" " * len(match[2]), source)  # with defaults
    source = _SLICED_TYPE.sub(lambda match: match[1] + b"0" * len(match[2]), source)  # `a: float64[:, ::1]`
    return _PYTHON_2_EXEC.sub(rb"\1not ", _UNPACKED_VALUE.sub(rb"\1-", source))

"""Parse with tree-sitter, steering it past the valid code that its grammar misreads.

Repairs replace bytes one for one in a copy that only the parser sees, so offsets stay those of the source.
"""

import re
from typing import Any

import tree_sitter
import tree_sitter_python

# Not `tree_sitter.Node`: required fields are typed as optional, and checking each would slow the walk.
Syntax = Any

LANGUAGE = tree_sitter.Language(tree_sitter_python.language())

STRING = (
    r'"""(?:[^"\\]|\\[\s\S]|"(?!""))*+"""'
    r"|'''(?:[^'\\]|\\[\s\S]|'(?!''))*+'''"
    r'|"(?:[^"\\\n]|\\[\s\S])*+"'
    r"|'(?:[^'\\\n]|\\[\s\S])*+'"
)
_LAYOUT = re.compile(rf"{STRING}|#[^\n]*|\\\n|[][(){{}}\n]".encode())
_TYPE_AS_NAME = re.compile(rb"type(?=[ \t]*[(\[])")
_TYPE_PARAMETERS = re.compile(rb"(\b(?:def|class|type) +\w+ *)(\[(?:[^][\n]|\[[^][\n]*\])*+\])")
_STAR_IN_DISPLAY = re.compile(rb"((?:[,\[=]|\breturn|\byield|\bin) *)\*(?=[(\[{\"'])")
_PYTHON_2_EXEC = re.compile(rb"\bexec(?= +\w)")


def kind_id(name: str) -> int:
    return LANGUAGE.id_for_node_kind(name, True) or 0


def field_id(name: str) -> int:
    return LANGUAGE.field_id_for_name(name) or 0


def parse(source: bytes) -> Syntax:
    """The root of the syntax tree, which holds error nodes if the source is broken."""
    parser = tree_sitter.Parser(LANGUAGE)
    # `type(x).y = z` would be read, without complaint, as a type alias.
    masked = _TYPE_AS_NAME.sub(b"name", source)
    root = parser.parse(masked).root_node
    if root.has_error:
        repaired = parser.parse(_repair(masked)).root_node
        if not repaired.has_error:
            return repaired
    return root


def first_error(root: Syntax) -> int:
    """The offset of the first place that could not be parsed."""
    node = root
    while inner := next((child for child in node.children if child.has_error), None):
        node = inner
    return int(node.start_byte)


def _repair(source: bytes) -> bytes:
    """Join bracketed lines, whose indentation is free, and hide the forms that the grammar lacks."""
    depth = 0

    def join(match: re.Match[bytes]) -> bytes:
        nonlocal depth
        token = match[0]
        depth += (token in b"([{") - (token in b")]}")
        return b" " * len(token) if depth > 0 and token[:1] in b"#\\\n" else token

    joined = _LAYOUT.sub(join, source)
    without_defaults = _TYPE_PARAMETERS.sub(lambda match: match[1] + b" " * len(match[2]), joined)
    return _PYTHON_2_EXEC.sub(b"not ", _STAR_IN_DISPLAY.sub(rb"\1-", without_defaults))

"""What Python source says about itself: signatures, docstrings and comments.

Indexing reads these for every definition, so they are cut from the source by offset, without a second parse.
"""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress

from idiomary.languages import prose
from idiomary.languages.interface import Comment, Header
from idiomary.languages.python.interpreter import syntax_tree
from idiomary.languages.python.parsing import STRING

_DOCSTRING = re.compile(rf"[rRuU]?({STRING})".encode())
_OPENING = re.compile(rb"""[rRuU]?("{3}|'{3}|"|')""")
_HEADER_TOKEN = re.compile(rf"{STRING}|#[^\n]*|\\.|[][(){{}}:]".encode())
_DEFINITION = re.compile(
    rf"{STRING}|#[^\n]*|\b(?:async[\s\\]+)?(def|class)[\s\\]+".encode() + rb"([\w\x80-\xff]+)"
)
_BLANK_OR_COMMENT = re.compile(rb"(?>\s|#[^\n]*)*+")
_PARAMETER = re.compile(r"[(,]\s*\*{0,2}([^\W\d]\w*)\s*(?=[:=,)])")
_NOT_PARAMETERS = {"self", "cls", "None", "True", "False"}
# A summary ends with its sentence or its paragraph, or where a Google, NumPy or reST section begins.
# A role, such as :class:`Tree`, is no section even at the start of a line.
_SUMMARY_END = prose.summary_end(
    r"(?:^|\n)\s*(?:\n|[:@]\w+(?: |:(?![\w:]*`))|>>>|[A-Z][\w ]+(?::[ \t]*\n|\n\s*---)|(?:Args|Returns?):)"
)
_RESTATED_SIGNATURE = re.compile(r"\s*[\w.]+\([^\n]*\)(?: *->[^\n]*)?\n")
_ROLE = re.compile(r":[\w:]+:(?=`)|`+~?")
_COMMENTS = prose.Comments("#", r"noqa|type:|pylint|pyright|pragma|fmt:|[^\n]*(?: = |\w\([^\n]*\)\n)")


def docstring(source: bytes, start: int, end: int) -> str:
    """The text of a statement that is a plain string, with its escapes as they were written."""
    opening = _OPENING.match(source, start, end)
    if not opening or not source.endswith(opening[1], start, end):
        return ""
    return source[opening.end() : end - len(opening[1])].decode(errors="replace")


def summary(text: str) -> str:
    """A docstring's whole first sentence, on one line and without markup."""
    restated = _RESTATED_SIGNATURE.match(text)
    opening = text[restated.end() if restated else 0 :].lstrip()
    return " ".join(_ROLE.sub("", prose.first_sentence(opening, _SUMMARY_END)).split())


def parameters(header: str) -> list[str]:
    return [name for name in _PARAMETER.findall(header) if name not in _NOT_PARAMETERS]


def parameter_descriptions(text: str) -> dict[str, str]:
    """From a Google, NumPy, reST or Epydoc docstring. What is returned is described under `return`."""
    import docstring_parser  # too slow for indexing, which takes a docstring's words as they come

    try:
        parsed = docstring_parser.parse(text)
    except (docstring_parser.ParseError, IndexError, ValueError):
        return {}
    found = {each.arg_name.lstrip("*"): each.description for each in parsed.params}
    found["return"] = parsed.returns.description if parsed.returns else None
    return {name: " ".join(description.split()) for name, description in found.items() if description}


def signature(source: bytes, start: int) -> str:
    """The parameters and result of the function that starts here, as a caller sees them."""
    header = source[start : _header_end(source, start)].decode(errors="replace")
    with suppress(RecursionError):
        if tree := syntax_tree(header + "..."):
            return _unparsed(tree.body[0])
    return " ".join(header[header.find("(") : -1].split())


def _unparsed(function: ast.stmt) -> str:
    if not isinstance(function, ast.FunctionDef | ast.AsyncFunctionDef):
        return ""
    leading = function.args.posonlyargs or function.args.args
    if leading and leading[0].arg in ("self", "cls"):
        del leading[0]
    result = f" -> {ast.unparse(function.returns)}" if function.returns else ""
    return f"({ast.unparse(function.args)}){result}"


def docstring_of(source: bytes, start: int) -> str:
    """The docstring of the function or class that starts here."""
    return _first_string(source, _header_end(source, start))


def variable_docstring(source: bytes, start: int) -> str:
    """The language gives a variable none."""
    return ""


def module_docstring(source: bytes) -> str:
    return _first_string(source, 0)


def header(source: bytes, start: int) -> Header:
    """Of the definition whose decorators, if it has any, start here. In broken code it may have no name."""
    for token in _DEFINITION.finditer(source, start):
        if token[1]:
            return Header(token[2].decode(), token[1] == b"class", token.start(), token.start(2))
    return Header("", False, start, start)


def _first_string(source: bytes, start: int) -> str:
    gap = _BLANK_OR_COMMENT.match(source, start)
    string = gap and _DOCSTRING.match(source, gap.end())
    return docstring(source, *string.span()) if string else ""


def comments(source: bytes) -> Iterator[Comment]:
    return _COMMENTS.of(source)


def _header_end(source: bytes, start: int) -> int:
    depth = 0
    for token in _HEADER_TOKEN.finditer(source, start):
        depth += (token[0] in b"([{") - (token[0] in b")]}")
        if token[0] == b":" and not depth:
            return token.end()
    return start

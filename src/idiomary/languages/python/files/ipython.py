"""Rewrites an IPython cell as plain Python, line for line.

IPython's syntax is only special at the start of a logical line, so the cell is cut into logical lines
by following strings, brackets and backslashes. Shell text is never scanned: its quotes need not pair.
"""

import keyword
import posixpath
import re

from idiomary.languages.python.files.module_names import identifier

_CELL_MAGIC = re.compile(r"\s*%%(\w+)")
# The body of these cell magics is Python.
_PYTHON_CELLS = frozenset(
    {"time", "timeit", "capture", "prun", "debug", "memit", "px", "python", "python2", "python3", "pypy"}
)

_INDENT = re.compile(r"[ \t\f]*")
_TARGET = r"(?P<target>[\w.,*()\[\] \t]++=[ \t]*+)?"
# A magic that runs the rest of its line as Python, with its options.
_WRAPPER = re.compile(
    _TARGET + r"%%?(?:time|timeit|prun|memit)[ \t]++"
    r"(?>-[a-z]*[nrplsTDv][ \t]*+[^\s]++[ \t]*+|--?[a-z][\w-]*+(?>[ \t]++|(?=\n)))*+(?=[^\s#])"
)
_ESCAPE = re.compile(
    rf"""(?: [%!?,;/]
           | {_TARGET} (?:!|%[^\W\d])
           | (?:pip3?|conda)[ ]+(?:install|uninstall|list|show|freeze)\b  # magics typed without their %
           | (?:cd|ls)[ ]+[\w~/.-]++(?=[ ]*\n)
           | [^\n#'"?]++\?\??(?=[ \t]*\n)                                 # obj?
         ) (?>\\\n|[^\n])*+ \n?""",
    re.VERBOSE,
)
# `%run` with its options, and then a module or a file.
_RUN = re.compile(
    r"""%run[ \t]++(?>-[NlsTD][ \t]*+\S++[ \t]++|-(?!m)\w++[ \t]++)*+
        (?: -m[ \t]++(?P<module>[\w.]++) | (?P<quote>["']?)(?P<file>[\w./-]++)(?P=quote) ) (?!\S)""",
    re.VERBOSE,
)
_TOKEN = re.compile(
    r"""(?P<comment> \#[^\n]* )
      | (?P<code> \"\"\"(?>[^"\\]|\\.|"(?!""))*+\"\"\" | '''(?>[^'\\]|\\.|'(?!''))*+'''
                | (?!\"\"\")"(?>[^"\\\n]|\\.)*+"     | (?!''')'(?>[^'\\\n]|\\.)*+'
                | [^\s#"'()\[\]{}\\]+ )
      | \\\n | [^ \t]""",
    re.VERBOSE | re.DOTALL,
)
_CLOSERS = {"(": ")", "[": "]", "{": "}"}


class UnfinishedCell(Exception):
    """The cell would run on into the next one."""


def to_python(cell: str) -> str:
    """Return the cell's Python on the same lines, or nothing if the cell is in another language."""
    magic = _CELL_MAGIC.match(cell)
    if magic and magic[1] not in _PYTHON_CELLS:
        return ""
    cell = _dedent(cell if cell.endswith("\n") else cell + "\n")
    parts: list[str] = []
    position, awaits_body = 0, False
    while position < len(cell):
        indent = _INDENT.match(cell, position)
        assert indent is not None
        parts.append(indent[0])
        position = indent.end()
        if wrapper := _WRAPPER.match(cell, position):
            parts.append(wrapper["target"] or "")
            position = wrapper.end()
        if escape := _ESCAPE.match(cell, position):
            parts.append((_star_import(escape[0]) or "...") + "\n" * escape[0].count("\n"))
            position, awaits_body = escape.end(), False
            continue
        end, last = _logical_line(cell, position)
        if last:
            awaits_body = last.endswith(":") or cell[position] == "@"
        parts.append(cell[position:end])
        position = end
    if awaits_body:
        raise UnfinishedCell("its last statement has no body")
    return "".join(parts)


def _star_import(escape: str) -> str:
    """`%run` leaves all of a script's names behind, as this import would."""
    run = _RUN.match(escape)
    if not run or (run["file"] or "").startswith("/"):
        return ""
    if run["module"]:
        dots, words = "", run["module"].split(".")
    else:
        steps = posixpath.splitext(posixpath.normpath(run["file"]))[0].split("/")
        dots, words = "." * (1 + steps.count("..")), [identifier(step) for step in steps if step != ".."]
    can_be_written = words and all(word.isidentifier() and not keyword.iskeyword(word) for word in words)
    return f"from {dots}{'.'.join(words)} import *" if can_be_written else ""


def _dedent(cell: str) -> str:
    """IPython forgives an indented cell, which here would join the block that ends the one before."""
    first = re.search(r"^([ \t]*+)(?!%%)[^\s#]", cell, re.MULTILINE)
    if not first or not first[1]:
        return cell
    return "\n".join(line.removeprefix(first[1]) for line in cell.split("\n"))


def _logical_line(cell: str, start: int) -> tuple[int, str]:
    """Return where the logical line at `start` ends, and its last piece of code."""
    expected: list[str] = []
    last = ""
    for match in _TOKEN.finditer(cell, start):
        token = match[0]
        if match.lastgroup == "code":
            last = token
        elif token == "\n" and not expected:
            return match.end(), last
        elif token in _CLOSERS:
            expected.append(_CLOSERS[token])
        elif token in (")", "]", "}"):
            if not expected or expected.pop() != token:
                raise UnfinishedCell("unmatched bracket")
            last = token
        elif token in ("'", '"'):
            raise UnfinishedCell("unclosed string")
    raise UnfinishedCell("unclosed bracket" if expected else "it ends in a backslash")

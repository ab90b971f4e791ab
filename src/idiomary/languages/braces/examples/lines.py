"""Tidy the lines of an example: none blank, broken without need or very long, and one for each gap."""

import re
from collections.abc import Iterator

from idiomary.languages.braces.examples.drafts import GAP, Draft, Edit
from idiomary.sast.excerpts import END_MARK, MARK
from idiomary.sast.grammar import Syntax
from idiomary.sast.layout import INDENT, WIDTH, width

GAP_LINE = "// ..."
_TOO_LONG = WIDTH + 22  # the author's own lines are kept up to this
_GAPS = re.compile(rf"(?:{re.escape(GAP.decode())}[\s;]*)+")
_JOINABLE = re.compile(r".*(?:_statement|_declaration|arguments|argument_list|parameters|parameter_list)")
# Line breaks that mean something, or show a structure: those of a body, a gap, a template or JSX.
_STRUCTURE = re.compile(rb'\{[ \t]*\r?\n|/\*|`|"""|</|/>|^(?:case|default)\b')
_LINE_BREAK = re.compile(
    rb"(?:(?<=[(\[.])|(?<=\w<))\s*\n\s*|,?\s*\n\s*(?=[)\]]|>\S)|\s*\n\s*(?=\??\.\w)|(\s*\n\s*)"
)
# The line break before a brace that stands alone, or after one that a clause follows.
_BY_BRACE = re.compile(
    rf"(?<=[\w){END_MARK}])\s*\n\s*(?=\{{[ \t]*\r?\n)"
    rf"|(?<=\}})\s*\n\s*(?={MARK}?(?:else|catch|finally)[ \r\n{END_MARK}])"
)
_TOKEN = re.compile(
    r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`[^`]*`|"""
    r"""(?<=\w)<[\w ,.?]+>|([(\[{])|([)\]}])|((?:,| =| &&| \|\|) | (?=throws ))"""
)


def joins(draft: Draft, root: Syntax) -> Iterator[Edit]:
    """Undo the line breaks of what fits on one line, now that it stands nearer the margin."""
    text, pending = draft.text, [root]
    while pending:
        node = pending.pop()
        start, end = node.byte_range
        if text.find(b"\n", start, end) < 0:
            continue
        if _JOINABLE.fullmatch(node.type) and not _STRUCTURE.search(text[start:end]):
            breaks = [
                Edit(*each.span(), b" " if each[1] else b"")
                for each in _LINE_BREAK.finditer(text, start, end)
            ]
            line = text[text.rfind(b"\n", 0, start) + 1 : text.find(b"\n", end)]
            if len(line) - sum(each.end - each.start - len(each.text) for each in breaks) <= WIDTH:
                yield from breaks
                continue
        pending += node.named_children


def tidied(text: str) -> str:
    lines: list[str] = []
    for line in filter(None, map(str.rstrip, _BY_BRACE.sub(" ", text).split("\n"))):
        code = line.lstrip()
        indent = line[: -len(code)].expandtabs(len(INDENT))
        if _GAPS.fullmatch(code):
            code = GAP_LINE
        if not lines or code != GAP_LINE or lines[-1].lstrip() != GAP_LINE:
            lines += _wrapped(indent, code, indent + INDENT)
    return "\n".join(lines).removesuffix("\n" + GAP_LINE)


def _wrapped(indent: str, code: str, later_indent: str) -> Iterator[str]:
    """Break a very long line after a comma or an operator, where every language allows it."""
    while len(indent) + width(code) > _TOO_LONG:
        depth, places = 0, []
        for token in _TOKEN.finditer(code):
            depth += bool(token[1]) - bool(token[2])
            column = len(indent) + width(code[: token.end()])
            if column > _TOO_LONG:
                break
            if token[3] and column > WIDTH // 3:
                places.append((token[3] == " ", -depth, token.end()))
        if not places:
            break
        *_, at = max(places)
        yield indent + code[:at].rstrip()
        indent, code = later_indent, code[at:]
    yield indent + code

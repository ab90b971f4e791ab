"""What the command, the pages and the MCP tools all say about answers. A client loads this without NumPy."""

import re
from itertools import groupby

from idiomary.engine.answers import Idiom, InOneLanguage, Place, SimilarPlace, Use
from idiomary.engine.notation import notation_of

_MAX_LACKS = 5
_MAX_LINE = 160  # characters, of a signature or of an example's marked part
# Control characters, and the marks that reorder text. Each is replaced by one character, so spans stay right.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_WORD = re.compile(r""""[^"]*"|'[^']*'|\w+""")
_JOINED = re.compile(r"_[^][(){}_]*_|_[([{][^][(){}]*[])}]")


def printable(text: str) -> str:
    """Source code or a user's text, as it may be shown."""
    return _UNSAFE.sub("\N{REPLACEMENT CHARACTER}", text)


def clipped(line: str) -> str:
    return line if len(line) <= _MAX_LINE else line[:_MAX_LINE] + " ..."


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def cite(place: Place) -> str:
    cell = f"cell {place.cell}:" if place.cell else ""
    return f"{place.repository}/{place.path}:{cell}{place.line}".replace("\n", "\\n")


def role_of(use: Use) -> str:
    """Such as "possible call in Shop.open"."""
    kind = f"possible {use.kind}" if use.possible else use.kind
    return f"{kind} in {use.function}" if use.function else kind


def order_of(method: str) -> str:
    if method == "neural":
        return "The examples are in the order that the model's beam search ranks them."
    return "The first example is the commonest complete use. Each later one shows something new."


def language_note(answer: InOneLanguage, option: str) -> str:
    """Which language was chosen, if there was a choice. `option` is how a reader names another."""
    if not answer.other_languages:
        return ""
    others = " or ".join(f"{option}{name}" for name in answer.other_languages)
    return f"Answered in {notation_of(answer.language).title}. For another language, add {others}."


def fit_of(similar: SimilarPlace) -> str:
    """How a place differs from a snippet."""
    if not similar.lacks:
        return "contains it"
    rest = len(similar.lacks) - _MAX_LACKS
    return "lacks " + ", ".join(similar.lacks[:_MAX_LACKS]) + (f" and {rest} more" if rest > 0 else "")


def marked_part(idiom: Idiom) -> str:
    """For plain text: the lines that have marks, as one line, with an underscore for what is not marked."""
    marked = {position for span in idiom.shared for position in range(span.start, span.end)}
    lines: list[str] = []
    last_indent = 0
    for line in re.finditer(r"([ \t]*)(\S.*)", idiom.code):
        runs = groupby(range(*line.span(2)), marked.__contains__)
        pieces = [(is_marked, "".join(idiom.code[each] for each in run)) for is_marked, run in runs]
        if any(is_marked for is_marked, _ in pieces):
            if lines and lines[-1].endswith(":") and len(line[1]) <= last_indent:
                lines[-1] += " ..."  # or what follows a guard would read as its body
            lines.append("".join(text if is_marked else _blanked(text) for is_marked, text in pieces))
            last_indent = len(line[1])
    text = "; ".join(lines).replace(":; ", ": ").replace("(; ", "(").replace(",; ", ", ")
    text = re.sub(r"(?<=[;{]); |; (?=})", " ", text.replace("; .", "."))
    return clipped(text)


def _blanked(code: str) -> str:
    """Only the punctuation that joins it to the marks is kept."""
    code, changed = _WORD.sub("_", code), 1
    while changed:
        code, changed = _JOINED.subn("_", code)
    return code

"""What the command, the pages and the MCP tools all say about examples. A client loads this without NumPy."""

import re
from itertools import groupby

from idiomary.engine.answers import Idiom, InOneLanguage, SimilarPlace
from idiomary.engine.notation import notation_of

_MAX_LACKS = 5
_MAX_MARKED = 160  # characters
_WORD = re.compile(r""""[^"]*"|'[^']*'|\w+""")
_JOINED = re.compile(r"_[^][(){}_]*_|_[([{][^][(){}]*[])}]")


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
    return text if len(text) <= _MAX_MARKED else text[:_MAX_MARKED] + " ..."


def _blanked(code: str) -> str:
    """Only the punctuation that joins it to the marks is kept."""
    code, changed = _WORD.sub("_", code), 1
    while changed:
        code, changed = _JOINED.subn("_", code)
    return code

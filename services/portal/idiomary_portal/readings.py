"""How the search box's text is read: as the names of APIs, as a question, or as a task."""

from contextlib import suppress

from idiomary.engine.context.phrasing import REQUEST
from idiomary.engine.names.parsing import names_in
from idiomary.errors import InvalidRequest
from idiomary.languages import LANGUAGES

NAMES, QUESTION, TASK = "names", "question", "task"


def _as_names(query: str) -> list[str]:
    """Its names in the first language that can read it so, or none."""
    for language in LANGUAGES.values():
        with suppress(InvalidRequest):
            return names_in(query, language.conventions)
    return []


def are_names(query: str) -> bool:
    return bool(_as_names(query))


def reading_of(query: str) -> str:
    """Several words are a question unless each looks like code or is a builtin. Some are a task."""
    names = _as_names(query)
    words = names or query.split()
    plain = {name for name in names if name.isalpha() and name[1:] == name[1:].lower()}
    is_plain = not names or not any(plain <= each.conventions.builtins for each in LANGUAGES.values())
    if len(words) < 2 or not is_plain:
        return NAMES
    return TASK if REQUEST.match(query) else QUESTION

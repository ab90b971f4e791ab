"""The pages' addresses. All state is in the address, so every view can be shared."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import urlencode

from idiomary.engine.answers import Place
from idiomary.engine.names.parsing import names_in
from idiomary.errors import InvalidRequest
from idiomary.languages import DEFAULT

NAMES, QUESTION = "names", "question"


def are_names(query: str) -> bool:
    try:
        names_in(query)
    except InvalidRequest:
        return False
    return True


def reading_of(query: str) -> str:
    """Several words are a question unless each looks like code or is a builtin."""
    words = names_in(query) if are_names(query) else query.split()
    is_plain = not are_names(query) or any(
        word.isalpha() and word[1:] == word[1:].lower() and word not in DEFAULT.conventions.builtins
        for word in words
    )
    return QUESTION if len(words) > 1 and is_plain else NAMES


@dataclass(frozen=True)
class Links:
    repositories: Sequence[str]  # the filter, which follows the reader from page to page

    def to(self, path: str, /, **parameters: object) -> str:
        given = {name: value for name, value in ({"repo": self.repositories} | parameters).items() if value}
        return f"{path}?{urlencode(given, doseq=True, errors='replace')}".removesuffix("?")

    def search(self, query: str, reading: str = NAMES, **parameters: object) -> str:
        return self.to("/search", q=query, read=reading != reading_of(query) and reading, **parameters)

    def source(self, place: Place) -> str:
        address = self.to(
            "/source", repository=place.repository, path=place.path, cell=place.cell, line=place.line
        )
        return address + "#here"

    def toggled(self, repository: str) -> list[str]:
        return sorted({*self.repositories} ^ {repository})


def at_line(url: str, line: int) -> str:
    """Move a link to a file's first line, whichever way its host writes lines."""
    return re.sub(r"(#\D+)1$", rf"\g<1>{line}", url)

"""The pages' addresses. All state is in the address, so every view can be shared."""

import re
from dataclasses import dataclass
from urllib.parse import urlencode

from starlette.datastructures import QueryParams

from idiomary.engine.answers import Place, Use
from idiomary.engine.requests import Filters, SearchFilters
from idiomary_portal.readings import NAMES, reading_of

_ABOUT_APIS = ("/search", "/uses", "/growth", "/show")  # elsewhere, kinds of use mean nothing
_UNFILTERED = "all"


@dataclass(frozen=True)
class Links:
    """The filters, which follow the reader from page to page. Each is named like its parameter."""

    repo: list[str]
    glob: list[str]  # `path` is taken by the file that /source shows
    tests: list[str]  # ["no"] leaves them out
    kind: list[str]
    language: list[str]
    lang: list[str]  # that of one query's pages, where it fits several; a new query forgets it

    @classmethod
    def of(cls, parameters: QueryParams) -> "Links":
        return cls(**{name: sorted({*parameters.getlist(name)} - {""}) for name in cls.__annotations__})

    @property
    def filters(self) -> Filters:
        """Those that every query takes."""
        language = ["", *self.language, *self.lang][-1]
        return Filters(
            repositories=self.repo, paths=self.glob, no_tests="no" in self.tests, language=language
        )

    @property
    def search_filters(self) -> SearchFilters:
        return SearchFilters(self.repo, self.glob, "no" in self.tests, self.kind)

    @property
    def chosen(self) -> list[tuple[str, str]]:
        return [(name, value) for name, values in vars(self).items() if name != "lang" for value in values]

    @property
    def encoded(self) -> str:
        """As the value of one parameter, which is never empty."""
        return urlencode(self.chosen, errors="replace") or _UNFILTERED

    def to(self, path: str, /, **parameters: object) -> str:
        kept: dict[str, object] = vars(self) | ({} if path in _ABOUT_APIS else {"kind": [], "lang": []})
        given = {name: value for name, value in (kept | parameters).items() if value}
        return f"{path}?{urlencode(given, doseq=True, errors='replace')}".removesuffix("?")

    def search(self, query: str, reading: str = NAMES, **parameters: object) -> str:
        return self.to("/search", q=query, read=reading != reading_of(query) and reading, **parameters)

    def source(self, place: Place) -> str:
        line = place.name_line if isinstance(place, Use) else place.line
        address = self.to("/source", repository=place.repository, path=place.path, cell=place.cell, line=line)
        return address + "#here"

    def toggled(self, name: str, value: str) -> dict[str, list[str]]:
        """The parameter that adds a value to a filter, or takes it away."""
        return {name: sorted({*getattr(self, name)} ^ {value})}


def at_line(url: str, line: int) -> str:
    """Move a link to a file's first line, whichever way its host writes lines."""
    return re.sub(r"(#\D+)1$", rf"\g<1>{line}", url)

"""The languages that can be indexed. This is the only module that imports one by name."""

from idiomary.errors import InvalidRequest
from idiomary.languages.go.language import GO
from idiomary.languages.interface import Language
from idiomary.languages.java.language import JAVA
from idiomary.languages.python.language import PYTHON
from idiomary.languages.typescript.language import TYPESCRIPT
from idiomary.sources import Languages

__all__ = ["DEFAULT", "FILE_RULES", "LANGUAGES", "Language", "language_named"]

LANGUAGES = {language.name: language for language in (PYTHON, JAVA, TYPESCRIPT, GO)}
DEFAULT = PYTHON  # of an index that holds no file
FILE_RULES = Languages([language.files for language in LANGUAGES.values()])

_SYNONYMS = {"py": "python", "golang": "go"} | dict.fromkeys(["ts", "js", "javascript"], "typescript")


def language_named(name: str) -> Language:
    """As a user types it."""
    if language := LANGUAGES.get(_SYNONYMS.get(name.lower(), name.lower())):
        return language
    raise InvalidRequest(f"there is no language {name[:40]!r}; choose from {', '.join(LANGUAGES)}")

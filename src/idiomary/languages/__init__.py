"""The languages that can be indexed. This is the only module that imports one by name."""

from idiomary.languages.interface import Language
from idiomary.languages.python.language import PYTHON
from idiomary.sources import Languages

__all__ = ["DEFAULT", "FILE_RULES", "LANGUAGES", "Language"]

LANGUAGES = {language.name: language for language in (PYTHON,)}
DEFAULT = PYTHON  # A query that names no language is in this one.
FILE_RULES = Languages([language.files for language in LANGUAGES.values()])

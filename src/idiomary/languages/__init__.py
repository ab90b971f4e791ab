"""The languages that can be indexed. This is the only module that imports one by name."""

from idiomary.languages.interface import Language
from idiomary.languages.python.language import PYTHON

__all__ = ["DEFAULT", "LANGUAGES", "Language"]

LANGUAGES = {language.name: language for language in (PYTHON,)}
DEFAULT = PYTHON  # that of a query which names none

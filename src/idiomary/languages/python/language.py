"""Python, as a `Language`."""

from idiomary.languages.interface import Language
from idiomary.languages.python import documentation, snippets
from idiomary.languages.python.conventions import CONVENTIONS
from idiomary.languages.python.excerpts import cut
from idiomary.languages.python.files.rules import PythonFiles
from idiomary.languages.python.modules import analyse
from idiomary.languages.python.resolution import resolver

PYTHON = Language(
    name=PythonFiles.language,
    title="Python",
    version=3,
    files=PythonFiles(),
    conventions=CONVENTIONS,
    resolver=resolver,
    analyse=analyse,
    cut=cut,
    documentation=documentation,
    snippets=snippets,
)

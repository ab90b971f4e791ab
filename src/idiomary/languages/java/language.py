"""Java, as a `Language`."""

from idiomary.languages.braces.documentation import JAVADOC
from idiomary.languages.braces.examples.excerpts import Cutter
from idiomary.languages.braces.snippets import Snippets
from idiomary.languages.interface import Language
from idiomary.languages.java.conventions import CONVENTIONS
from idiomary.languages.java.files import JavaFiles
from idiomary.languages.java.modules import GRAMMAR, analyse
from idiomary.languages.java.resolution import resolver

_FRAMES = [("class Snippet { void snippet() {", "}}"), ("class Snippet {", "}")]

JAVA = Language(
    name=JavaFiles.language,
    title="Java",
    version=1,
    files=JavaFiles(),
    conventions=CONVENTIONS,
    resolver=resolver,
    analyse=analyse,
    cut=Cutter(GRAMMAR).cut,
    documentation=JAVADOC,
    snippets=Snippets(analyse, _FRAMES, lambda _, target: f"import {target};"),
)

"""Java, as a `Language`."""

from idiomary.languages.braces.documentation import JAVADOC
from idiomary.languages.braces.examples.excerpts import Cutter
from idiomary.languages.interface import Language
from idiomary.languages.java.conventions import CONVENTIONS
from idiomary.languages.java.files import JavaFiles
from idiomary.languages.java.modules import GRAMMAR, analyse
from idiomary.languages.java.resolution import resolver
from idiomary.languages.java.snippets import SNIPPETS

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
    snippets=SNIPPETS,
)

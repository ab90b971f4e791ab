"""TypeScript with JavaScript, as a `Language`."""

from functools import partial

from idiomary.languages.braces.documentation import JSDOC
from idiomary.languages.braces.examples.excerpts import Cutter
from idiomary.languages.braces.snippets import Snippets
from idiomary.languages.interface import Language
from idiomary.languages.typescript.analysis import analyse, dialect_of
from idiomary.languages.typescript.conventions import CONVENTIONS, import_statement
from idiomary.languages.typescript.files.rules import TypeScriptFiles
from idiomary.languages.typescript.resolution.members import RULES, Resolver

TYPESCRIPT = Language(
    name=TypeScriptFiles.language,
    title="TypeScript",
    version=1,
    files=TypeScriptFiles(),
    conventions=CONVENTIONS,
    resolver=partial(Resolver, rules=RULES),
    analyse=analyse,
    cut=Cutter(dialect_of(has_jsx=True), dialect_of(has_jsx=False)).cut,
    documentation=JSDOC,
    snippets=Snippets(analyse, [("", ""), ("class Snippet {", "}")], import_statement),
)

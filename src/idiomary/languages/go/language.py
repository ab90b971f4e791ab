"""Go, as a `Language`."""

from functools import partial

from idiomary.languages.braces.documentation import GODOC
from idiomary.languages.braces.examples.excerpts import Cutter
from idiomary.languages.braces.snippets import Snippets
from idiomary.languages.go.conventions import CONVENTIONS
from idiomary.languages.go.definitions import GRAMMAR, analyse
from idiomary.languages.go.files import GoFiles
from idiomary.languages.go.resolution import RULES, GoResolver
from idiomary.languages.interface import Language

GO = Language(
    name=GoFiles.language,
    title="Go",
    version=1,
    files=GoFiles(),
    conventions=CONVENTIONS,
    resolver=partial(GoResolver, rules=RULES),
    analyse=analyse,
    cut=Cutter(GRAMMAR).cut,
    documentation=GODOC,
    snippets=Snippets(
        analyse,
        frames=[("func snippet() {", "}"), ("", "")],
        import_statement='import {} "{}";'.format,
        preamble="package snippet;",
    ),
)

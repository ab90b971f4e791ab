"""Pasted lines become a file that parses, with each line one further down."""

import pytest

from idiomary.languages import LANGUAGES


@pytest.mark.parametrize(
    ("language", "code", "word"),
    [
        ("java", "import java.util.List;\nList.of(1);", "of"),
        ("java", "private int size() {\n  return Math.abs(1);\n}", "abs"),
        ("java", "package a;\n// why\nimport b.C;\nclass A { void a() { C.run(); } }", "run"),
        ("go", 'import (\n\t"os"\n)\nfile, err := os.Open("a")', "Open"),
        ("go", 'package main\n\nimport "os"\n\nfunc main() { os.Exit(1) }', "Exit"),
        ("typescript", 'import {\n  a,\n} from "b"\nconst c = await a()', "a"),
        ("typescript", "private size() {\n  return Math.abs(1)\n}", "abs"),
    ],
)
def test_a_snippet_is_framed(language, code, word):
    text = LANGUAGES[language].snippets.with_imports(code, {})
    analysis = LANGUAGES[language].analyse(text, "snippet", "")
    assert not analysis.error_line
    assert word in {call.word for call in analysis.calls}
    assert code.splitlines()[-1] in text.splitlines()[len(code.splitlines())]

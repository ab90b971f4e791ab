"""Files as people save them, and snippets as they paste them, give the clean answer or name the cause."""

import pytest

import idiomary
from idiomary.cli import main

GO = 'package shop\nimport "os"\nfunc open() {\n\tf, err := os.Open("a")\n\tif err != nil { return }\n}'
CODE = {
    "a.py": "import json\nwith open(p) as f:\n    json.load(f)",
    "a.go": GO,
    "a.ts": "JSON.parse(text);",
    "A.java": "class A { int a() { return Math.abs(1); } }",
}
PACKAGE = {"package.json": '{"name": "shop"}', "src/price.ts": "export function f() {}"}


@pytest.fixture
def read(write, tmp_path):
    """Index files exactly as they are. Gives the engine, and the reason for each file that is reported."""

    def read(files):
        engine = idiomary.open(tmp_path / "index")
        (change,) = engine.index(write(files), embeddings=False).repositories
        return engine, {problem.path: problem.reason for problem in change.status.problems}

    return read


def test_a_go_file_with_no_last_line_end_is_still_reported(read):
    engine, problems = read({"a.go": "// Jos\udce9\n" + GO})
    assert engine.uses("os.Open").total == 1 and "not UTF-8" in problems["a.go"]


def test_configuration_may_have_any_line_ends(read):
    options = '{\r// why\r"compilerOptions": {"baseUrl": "src"}}'
    engine, problems = read({**PACKAGE, "tsconfig.json": options, "a.ts": 'import {f} from "price"; f()'})
    assert (engine.uses("shop/price.f").total, problems) == (1, {})


@pytest.mark.parametrize("gap", ["\xa0", " // why\n", " /* a */ /* b */ "])
def test_an_import_is_followed_whatever_stands_before_its_specifier(gap, read):
    engine, _ = read({**PACKAGE, "a.ts": f'import {{f}} from{gap}"./src/price"; f()'})
    assert engine.uses("shop/price.f").total == 1


def test_a_script_may_begin_with_a_byte_order_mark(read):
    engine, _ = read({"tool": "\ufeff#!/usr/bin/env node\r\nJSON.parse(text)"})
    assert engine.uses("JSON.parse").total == 1


def test_a_suffix_in_capitals_is_reported(read):
    _, problems = read({"a.py": "", "B.JAVA": "", "c.Ipynb": "", "D.TXT": ""})
    assert problems == dict.fromkeys(["B.JAVA", "c.Ipynb"], "its suffix is not in lower case; rename it")


@pytest.mark.parametrize(
    ("clean", "pasted"),
    [
        ("JSON.parse(text);", "```ts\nJSON.parse(text);\n```\n"),
        (
            "with open(p) as f:\n  json.load(f)",
            ">>> with open(p) as f:\n...   json.load(f)\n...\n{'a': len(b)",
        ),
        ("with open(p) as f:\n  json.load(f)", "\xa0with open(p) as f:\n\xa0\xa0\xa0json.load(f)"),
        ('f, err := os.Open("a")\nif err != nil {}', 'f, err := os.Open("a")\nif\xa0err\xa0!= nil {}'),
        ("int a = Math.abs(1);", "\u200bint a = Math.abs(1);"),
    ],
    ids=["fence", "prompts", "indentation", "no-break spaces", "zero-width space"],
)
def test_what_copying_adds_to_a_snippet_changes_nothing(clean, pasted, indexed):
    engine = indexed(CODE)
    assert engine.like(clean).places and engine.like(pasted) == engine.like(clean)


def test_a_bad_line_is_shown_as_it_was_pasted_but_masked(indexed):
    answer = indexed(CODE).like('$ os.Open(password="hunter22x")\nos.Open("a")', language="go")
    assert answer.notice.endswith('missed: $ os.Open(password="REDACTED")')


def test_like_says_when_its_file_is_not_utf8(write, tmp_path, capsys):
    idiomary.open(tmp_path / "index").index(write(CODE))
    snippet = write({"b.go": 'os.Open("\udce9")'}, "pasted") / "b.go"
    assert main(["like", str(snippet), "--index", str(tmp_path / "index")]) == 0
    assert "not UTF-8" in capsys.readouterr().err

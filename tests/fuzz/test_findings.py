"""What the fuzzer found in whole queries. What it found in one part is tested with that part."""

import json
import subprocess
import sys

import pytest

import idiomary
from idiomary.errors import InvalidRequest

DEEP = {
    "sum": "len(json.load(f)" + " + 1" * 900 + ")",
    "calls": "len(" * 900 + "json.load(f)" + ")" * 900,
    "name": "len(json.load(json" + ".b" * 2900 + "))",
    "target": "a" + ".b()" * 900 + ".c = len(json.load(f))",
}


def test_deep_code_stops_no_query_in_a_process_that_has_parsed_nothing(write, tmp_path, command):
    files = {f"{name}.py": f"import json\n{code}\n" for name, code in DEEP.items()}
    files["plain.py"] = f"import json\ndef read_it(a={'-' * 900}1):\n    'Read it.'\n    len(json.load(f))\n"
    idiomary.open(tmp_path / "index").index(write(files))
    found = json.loads(command("search", "len", "json.load", "--json", "--index", tmp_path / "index").stdout)
    assert found["total_units"] == 5
    assert "len(json.load(f))" in [idiom["code"] for idiom in found["idioms"]]
    found = json.loads(command("ask", "read it", "--json", "--index", tmp_path / "index").stdout)
    assert found["matches"][0]["signature"] == f"read_it(a={'-' * 900}1)"


def test_a_huge_signature_does_not_crash_a_process_that_has_parsed(write, tmp_path, command):
    deep, too_deep = "1" + " + 1" * 900, "1" + "+1" * 115_000
    defaults = {"a.py": deep, "b.py": too_deep}
    source = write({path: f"def read_it(a={each}):\n    'Read it.'\n" for path, each in defaults.items()})
    done = command("ask", "read it", "--json", "--in", source, "--index", tmp_path / "index")
    assert [match["signature"] for match in json.loads(done.stdout)["matches"]] == [f"read_it(a={deep})"]
    (problem,) = idiomary.open(tmp_path / "index").status().repositories[0].problems
    assert (problem.path, problem.reason) == ("b.py", "nested more than 10,000 levels deep")


def test_a_piece_that_would_crash_pythons_parser_is_not_given_to_it():
    program = """if True:
        from idiomary.languages.python import interpreter, modules
        modules.analyse("", "main")
        assert interpreter.syntax_tree("1" + "+1" * 115_000) is None
    """
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.parametrize("odd", ["os.(a)", f"os.{'a' * 1000}(a)"], ids=["missing", "long"])
def test_a_name_that_no_query_could_hold_does_not_stop_mining(odd, indexed):
    text = "import json, os\n" + "".join(f"def {name}(a):\n    json.dumps(a, indent=2)\n" for name in "fgh")
    engine = indexed({"main.py": text, "odd.py": f"import os\n{odd}\n{odd}"})
    assert [mined.api for mined in engine.mine().idioms] == ["json.dumps"]


@pytest.mark.parametrize(
    "snippet",
    ["json.load(f)  # \udcff", "json.load(f)  # \0", "  # a\r  json.load(f)\r"],
    ids=["surrogate", "null", "carriage returns"],
)
def test_odd_characters_in_a_snippet_change_nothing(snippet, indexed):
    engine = indexed("import json\njson.load(f)")
    assert [(each.place.line, each.energy) for each in engine.like(snippet).places] == [(2, 0)]


def test_a_snippet_that_cannot_be_parsed_is_a_bad_request(indexed):
    with pytest.raises(InvalidRequest, match="levels deep"):
        indexed("len(a)").like("(" * 40_000 + "a" + ")" * 40_000)


def test_an_annotation_with_no_name_is_a_syntax_error_and_no_more(indexed):
    engine = indexed({"A.java": "public @@interface A {}\nclass B { int b = Math.abs(1); }"})
    assert engine.uses("Math.abs").total == 1
    assert [each.reason for each in engine.status().repositories[0].problems] == ["syntax error near line 1"]


def test_a_folder_may_have_a_numeral_in_its_name(indexed):
    code = "package area\nfunc Of() {}\nfunc use() { Of() }\n"
    engine = indexed({"go.mod": "module example.com/units\n", "m²/area.go": code})
    assert engine.uses("example.com/units/m².Of").total == 1

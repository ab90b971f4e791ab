import pytest

import idiomary
from idiomary.engine.requests import ReviewedFile

GO = """package p{n}
import ("os"; "sync")
type T struct {{ mu sync.Mutex }}
func (t *T) F(p string) error {{
{body}
}}
"""
JAVA = """import java.io.*;
class C{n} {{
  Reader kept;
  void f(String p) throws Exception {{
{body}
  }}
}}
"""
TYPESCRIPT = 'import {{ get }} from "net";\n// {n}\n\nasync function f(p) {{\n{body}\n}}\n'
OPEN = "f, err := os.Open(p)\nif err != nil { return err }\n"
OTHER_LANGUAGES = {
    ".go": (GO, OPEN + "defer f.Close()\nt.mu.Lock()\ndefer t.mu.Unlock()\nreturn nil"),
    ".java": (JAVA, "try (Reader r = new FileReader(p)) { return; }"),
    ".ts": (TYPESCRIPT, "await get(p, { timeout: 3 });"),
}


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    root = tmp_path_factory.mktemp("mixed")
    for suffix, (frame, body) in OTHER_LANGUAGES.items():
        for n in range(10):
            (root / f"code/p{n}").mkdir(parents=True, exist_ok=True)
            (root / f"code/p{n}/C{n}{suffix}").write_text(frame.format(n=n, body=f"{body}\nuse({n});"))
    engine = idiomary.open(root / "index")
    engine.index(root / "code")
    return engine


@pytest.mark.parametrize(
    ("suffix", "body", "expected"),
    [
        (".go", OPEN + "f.Sync()", ["close the result of `os.Open`"]),
        (".go", "f, _ := os.Open(p)\ndefer f.Close()", ["check the error from `os.Open`"]),
        (".go", "t.mu.Lock()", ["call `.Unlock()` as well as `sync.Mutex.Lock`"]),
        (".go", "t.mu.Lock() // idiomary: ignore", []),
        (".go", "f, err := os.Open(p)\nreturn use(f, err)", []),
        (".java", "Reader r = new FileReader(p);", ["close the result of `java.io.FileReader`"]),
        (".java", "kept = new FileReader(p);", []),
        (".ts", "get(p, { timeout: 1 });", ["await the result of `net.get`"]),
        (".ts", "await get(p, {});", ["pass `timeout` to `net.get`"]),
        (".ts", "get(p, p.options).then(use);", []),
    ],
)
def test_each_file_is_read_in_its_own_language(mixed, suffix, body, expected):
    answer = mixed.review([ReviewedFile(f"Mine{suffix}", OTHER_LANGUAGES[suffix][0].format(n=99, body=body))])
    assert [each.message for each in answer.findings] == [
        f"Does not {each}; 10 of 10 similar places do." for each in expected
    ]
    assert (answer.files, answer.problems) == (1, [])


def test_a_constructor_that_calls_another_has_nothing_to_close(mixed):
    text = "class Mine extends java.io.FileReader { Mine(String p) { super(p); } }"
    assert mixed.review([ReviewedFile("Mine.java", text)]).findings == []

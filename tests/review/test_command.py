import io
import json
import subprocess

import pytest
from habits import module

from idiomary.cli import main

BAD = module("return net.fetch(x)")


@pytest.fixture
def run(folder, tmp_path, monkeypatch, capsys):
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")

    def run(*arguments, stdin=b""):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        return main(["review", *arguments, "--index", str(folder / "index")]), *capsys.readouterr()

    return run


def git(*arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    return subprocess.run(["git", *identity, *arguments], check=True, capture_output=True).stdout


def places(output):
    return [(each["path"], each["line"]) for each in json.loads(output)["findings"]]


def test_an_ordinary_step_is_reported_on_request(run, write):
    write({"a.py": module("net.retry(x)")})
    assert (run()[0], run("--all-steps")[0]) == (0, 1)


def test_the_exit_status_tells_findings_from_errors(run, write):
    write({"app/bad.py": BAD, "good.py": module("net.retry(x, attempts=1)"), "vendor/b.py": BAD, "a.md": ""})
    status, output, errors = run()
    assert (status, errors) == (1, "1 finding in 2 files.\n")
    assert output.split("\n")[:2] == [
        "app/bad.py:3: Does not pass `timeout=` to `net.fetch`; 18 of 20 similar places do.",
        "    return net.fetch(x)",
    ]
    assert [run(*each)[0] for each in (["good.py"], ["app", "--exit-zero"], ["vendor/b.py"])] == [0, 0, 1]
    assert [run(*each)[0] for each in (["missing.py"], ["a.md"], ["--against", "main"])] == [2, 2, 2]


def test_sarif_names_the_rule_the_file_and_the_line(run, write):
    write({"my app/bad.py": BAD})
    log = json.loads(run("--sarif")[1])
    (result,) = log["runs"][0]["results"]
    assert result["ruleId"] in [rule["id"] for rule in log["runs"][0]["tool"]["driver"]["rules"]]
    assert "18 of 20 similar places do" in result["message"]["text"]
    where = {"artifactLocation": {"uri": "my%20app/bad.py"}, "region": {"startLine": 3}}
    assert (log["version"], result["locations"]) == ("2.1.0", [{"physicalLocation": where}])


def test_a_ref_or_its_diff_gives_only_the_new_findings(run, write, monkeypatch):
    good = module("return net.fetch(x, timeout=1)").replace("mine", "other")
    root = write({"old.py": BAD, "moved.py": BAD + "# moved\n" * 9, "app/caf\xe9.py": BAD + good})
    git("init", "-b", "main")
    git("add", ".")
    git("commit", "-m", "Start")
    assert run("--against", "main")[0] == run("-")[0] == 0
    git("mv", "moved.py", "app/there.py")
    write({"app/caf\xe9.py": (BAD + good.replace(", timeout=1", "")).replace("\n", "\r\n"), "new.py": BAD})
    expected = [("app/caf\xe9.py", 6), ("new.py", 3)]
    assert places(run("--against", "main", "--json")[1]) == expected
    git("add", ".")
    diff = git("diff", "main", "--color")
    assert places(run("-", "--json", stdin=diff.decode().encode("utf-16"))[1]) == expected
    monkeypatch.chdir(root / "app")
    assert places(run("-", "--json", stdin=diff)[1]) == expected
    assert "git knows no 'mian'" in run("--against", "mian")[2]


def test_a_diff_cannot_have_a_file_outside_the_project_read(run, write):
    write({"secret.py": BAD}, "outside")
    diff = b"--- a/../outside/secret.py\n+++ b/../outside/secret.py\n@@ -2,0 +3 @@\n+    net.retry(x)\n"
    status, output, errors = run("-", stdin=diff)
    assert (status, output) == (2, "")
    assert "Not reviewed" in errors

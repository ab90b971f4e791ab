import ast
import json
import re
import socket

import pytest

from idiomary.cli import main

SOURCE = 'import json\nwith open(path) as f:\n    data = json.load(f)\nprint("[bold]:smile:\x1b[2J\u202e")\n'
USE = "project/a.py:3: data = json.load(f)  # call\n"


@pytest.fixture
def run(write, tmp_path, capsys, monkeypatch):
    """Run a command in this process, on an index of SOURCE. Returns its status, output and errors."""
    for name in ("FORCE_COLOR", "NO_COLOR", "TTY_COMPATIBLE"):
        monkeypatch.delenv(name, raising=False)

    def run(*arguments):
        status = main([*map(str, arguments), "--index", str(tmp_path / "index")])
        return status, *capsys.readouterr()

    assert run("index", write({"a.py": SOURCE}))[0] == 0
    return run


def test_exit_statuses(run, tmp_path):
    statuses = {
        ("search", "json.load"): 0,
        ("uses", "json.load"): 0,
        ("status",): 0,
        ("show", "a"): 0,
        ("context", "load json"): 0,
        ("context", "load json", "--budget", "1"): 1,
        ("context", "load json", "--budget", "0"): 2,
        ("show", "json.load"): 1,
        ("uses", "json.load", "--path", "absent"): 1,
        ("uses", "json.load", "--kind", "import"): 2,
        ("compact",): 0,
        ("search", "json.lod"): 1,
        ("uses", "json.lod"): 1,
        ("search", "json.*"): 2,
        ("search", "json.load", "-k", "0"): 2,
        ("uses", "json.load", "--repo", "absent"): 2,
        ("index", tmp_path / "absent"): 2,
        ("remove", "absent"): 2,
    }
    for arguments, expected in statuses.items():
        status, output, errors = run(*arguments)
        assert (status, bool(output)) == (expected, expected == 0), arguments
        assert errors.count("\n") == (expected != 0), arguments


def test_search_json(run):
    answer = json.loads(run("search", "json.load", "--json")[1])
    idiom = answer["idioms"][0]
    assert (answer["total_uses"], idiom["support"], idiom["repository_count"]) == (1, 1, 1)
    assert idiom["imports"] == ["import json"]
    assert any("json.load(" in idiom["code"][span["start"] : span["end"]] for span in idiom["shared"])
    place = {"repository": "project", "path": "a.py", "line": 3, "cell": 0, "url": "", "language": "python"}
    behind = json.loads(run("uses", "json.load", "--idiom", idiom["id"], "--json")[1])
    use = place | {"kind": "call", "text": "data = json.load(f)", "function": ""}
    use |= {"name_line": 3, "name_column": 17, "possible": False}
    assert (behind["total"], behind["uses"], idiom["sources"]) == (1, [use], [place])


def test_an_unknown_name_still_gives_json_and_suggestions(run):
    answer = json.loads(run("search", "json.lod", "--json")[1])
    assert (answer["idioms"], answer["apis"][0]["suggestions"]) == ([], [{"name": "json.load", "uses": 1}])
    assert "Did you mean json.load" in run("search", "json.lod")[2]


def test_piped_output_is_plain(run):
    assert run("uses", "load")[1] == USE
    output = run("search", "json.load")[1]
    assert re.search(r"# project/a.py:3\n# counted: .*json\.load\(.*\nimport json\n", output)
    assert "\x1b" not in output


@pytest.mark.parametrize("on_terminal", [False, True])
def test_escapes_and_markup_print_as_text(on_terminal, run, write, monkeypatch):
    run("index", write({"[red]\x1b[2J.py": "len(a)\ndef f(:\n"}, "[bold]\x07odd"), "--name", "[bold]odd")
    if on_terminal:
        monkeypatch.setenv("FORCE_COLOR", "1")
        monkeypatch.setenv("TERM", "xterm")
    styled = "".join(run(*arguments)[1] for arguments in (["search", "print"], ["uses", "len"], ["status"]))
    output = re.sub(r"\x1b\[[\d;]*m", "", styled)
    assert (output != styled) == on_terminal
    assert "[bold]:smile:" in output
    assert "[bold]odd/[red]" in output
    assert not set(output) & set("\x1b\x07\u202e")


def test_a_file_name_that_is_not_utf8_stops_nothing(run, write):
    root = write({"caf\udce9.py": "len(a)\n"})
    assert run("index", root, "--json")[0] == 0
    assert "caf" in run("status")[1]


def test_credentials_are_neither_shown_nor_stored(run, command, tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        url = f"http://ann:hunter2@127.0.0.1:{unanswered.getsockname()[1]}/shop.git"
        status, output, errors = run("index", url, "--json")
    mistyped = command("status", url)
    assert status == mistyped.returncode == 2
    assert "shop.git" in errors
    assert "hunter2" not in output + errors + mistyped.stderr
    assert not any(b"hunter2" in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())


def test_in_indexes_a_source_and_looks_only_there(run, write):
    other = write({"b.py": "import json\njson.load(f)\n"}, "other")
    assert run("uses", "json.load", "--in", other)[1] == "other/b.py:2: json.load(f)  # call\n"
    assert run("uses", "json.load")[1] == "other/b.py:2: json.load(f)  # call\n" + USE


def test_uses_marks_what_is_possible_and_tells_what_filters_hide(run, write):
    code = "class Job:\n    def run(self): ...\ndef go(x):\n    (Job()\n     .run())\n    x.run()\n"
    run("index", write({"jobs.py": code, "test_jobs.py": "import jobs\njobs.go(1)\n"}, "other"))
    certain = "other/jobs.py:5: .run())  # call in go\n"
    _, output, errors = run("uses", "jobs.Job.run", "--repo", "oth*", "--kind", "call,override")
    assert (output, "1 more use is possible" in errors) == (certain, True)
    assert (
        run("uses", "jobs.Job.run", "--possible")[1]
        == certain + "other/jobs.py:6: x.run()  # possible call in go\n"
    )
    for command in ("uses", "search"):
        assert run(command, "jobs.go", "--no-tests") == (
            1,
            "",
            "jobs.go has 1 use, but none passes the filters.\n",
        )
    assert (
        run("show", "jobs.Job.run")[1]
        == "# jobs.Job.run, method\n# other/jobs.py:2\n# run()\n\ndef run(self): ...\n"
    )


@pytest.mark.parametrize("name", ["uses", "show"])
def test_listing_and_showing_start_without_numba(name, run, command, tmp_path):
    done = command(name, "json.load", "--index", tmp_path / "index", env={"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.split()[-1] for line in done.stderr.splitlines()}
    assert imported & {"numba", "numpy"} == {"numpy"}


def test_piped_idioms_can_be_pasted(run, write):
    snippet = write({"a.py": "json.load(f)\n"}, "snippet") / "a.py"
    for arguments in (["search", "json.load", "--explain"], ["like", snippet], ["ask", "load json"]):
        calls = [node for node in ast.walk(ast.parse(run(*arguments)[1])) if isinstance(node, ast.Call)]
        assert "json.load(f)" in map(ast.unparse, calls), arguments


def test_a_terminal_shows_the_same_text_with_the_pattern_bold(run, monkeypatch):
    piped = run("search", "json.load")[1]
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    styled = run("search", "json.load")[1]
    assert re.sub(r"\x1b\[[\d;]*m", "", styled) == re.sub("# counted: .*\n", "", piped).replace(
        "the part after `counted:`", "its bold part"
    )
    assert "\x1b[1mload" in styled
    assert re.search(r"\x1b\[2m[^\x1b]*data", styled)


def test_output_survives_a_narrow_encoding(run, command, write, tmp_path):
    run("index", write({"\u00e9.py": "len(a)\n"}))
    done = command("uses", "len", "--index", tmp_path / "index", env={"PYTHONIOENCODING": "ascii"})
    assert done.stdout == "project/\\xe9.py:1: len(a)  # call\n"


def test_a_client_imports_no_engine(command):
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unanswered.getsockname()[1]}"
        done = command("search", "len", "--server", address, env={"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.split()[-1] for line in done.stderr.splitlines()}
    assert imported & {"grpc", "numpy", "rich"} == {"grpc"}


def test_an_index_may_lie_in_a_bucket(s3, write, tmp_path, command):
    options = {"cwd": write([], "empty"), "env": {"XDG_CACHE_HOME": str(tmp_path / "caches")}}
    where = ["--index", s3.location()]
    assert command("index", write({"a.py": SOURCE}), "--no-embeddings", *where, **options).returncode == 0
    assert command("uses", "json.load", *where, **options).stdout == USE
    assert command("index", tmp_path / "project", "--index", "gs://shop/index", **options).returncode == 2
    assert not any(options["cwd"].iterdir())

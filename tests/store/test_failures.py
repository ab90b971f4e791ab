"""Whatever goes wrong, the last whole index stays, or the damage is named."""

import json
import shutil
import signal
import subprocess
import sys

import pytest

import idiomary
from idiomary import errors
from idiomary.engine.embedded import IndexingIncomplete
from idiomary.engine.indexing.updating import SourceSpec
from idiomary.sources import limits

# Dies at the nth time that the writer waits for the disk, which it does round every renaming.
KILLED_WRITER = """
import itertools, os, signal, sys
import idiomary
waits = itertools.count(1)
os.fsync = lambda _: next(waits) == int(sys.argv[3]) and os.kill(os.getpid(), signal.SIGKILL)
idiomary.open(sys.argv[1]).index(sys.argv[2])
"""


@pytest.fixture
def source(write):
    return write({"a.py": "len(a)\n"})


@pytest.fixture
def index(source, tmp_path):
    idiomary.open(tmp_path / "index").index(source)
    return tmp_path / "index"


def paths(index):
    return [use.path for use in idiomary.open(index).uses("len").uses]


def segment(index):
    return next(path for path in index.glob("segments/*") if ".links" not in path.name)


def flip_a_bit(path):
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)


@pytest.mark.parametrize("wait", [1, 2, 3, 4, 5])
def test_a_killed_writer_leaves_the_index_whole(wait, index, source, write):
    write({"b.py": "len(b)\n"})
    killed = subprocess.run([sys.executable, "-c", KILLED_WRITER, index, source, str(wait)], check=False)
    assert killed.returncode == -signal.SIGKILL
    assert paths(index) == ["a.py"]
    engine = idiomary.open(index)
    engine.index(source)
    assert paths(index) == ["a.py", "b.py"]
    assert {path.stem for path in index.glob("segments/*")} == {*engine.corpus().snapshot.manifest.files}


@pytest.mark.parametrize("wait", [1, 3])
def test_a_killed_first_run_can_be_repeated(wait, source, tmp_path):
    index = tmp_path / "index"
    killed = subprocess.run([sys.executable, "-c", KILLED_WRITER, index, source, str(wait)], check=False)
    assert killed.returncode == -signal.SIGKILL
    idiomary.open(index).index(source)
    assert paths(index) == ["a.py"]


@pytest.mark.parametrize(("room", "calls"), [(1024, 1), (12_000, 1), (50_000, 5000)])
def test_a_full_disk_leaves_the_index_whole(room, calls, index, source, write, command):
    write({"b.py": "len(b)\n" * calls})
    limited = ["sh", "-c", f'ulimit -f {room // 512} && exec "$@"', "sh"]
    # Under the limit, Python would leave truncated bytecode for later runs to fail on.
    done = command("index", source, "--index", index, under=limited, env={"PYTHONDONTWRITEBYTECODE": "1"})
    assert done.returncode == 2
    assert str(index) in done.stderr
    assert "Traceback" not in done.stderr
    assert paths(index) == ["a.py"]
    assert idiomary.open(index).index(source).repositories[0].parsed == 1


def test_a_second_writer_is_refused_while_readers_go_on(index, source, write, command):
    write({"b.py": "len(b)\n"})
    seen = []

    def meanwhile(_name, done, _total):
        if done == 1:
            seen.extend([command("remove", "project", "--index", index), paths(index)])
            with pytest.raises(errors.IndexBusy):
                idiomary.open(index).index(source)

    idiomary.open(index).index(source, progress=meanwhile)
    refused, read = seen
    assert (refused.returncode, read, paths(index)) == (2, ["a.py"], ["a.py", "b.py"])
    assert "another process is writing" in refused.stderr


@pytest.mark.parametrize(
    "damage",
    [
        lambda index: flip_a_bit(segment(index)),
        lambda index: segment(index).write_bytes(b""),
        lambda index: segment(index).unlink(),
        lambda index: shutil.rmtree(index / "segments"),
        lambda index: flip_a_bit(index / "manifest.json"),
        lambda index: (index / "manifest.json").write_text(""),
        lambda index: (index / "manifest.json").write_text("[]"),
        lambda index: (index / "manifest.json").unlink(),
    ],
)
def test_damage_is_named(damage, index, source):
    damage(index)
    engine = idiomary.open(index)
    for action in (lambda: engine.search("len"), engine.status, lambda: engine.index(source)):
        with pytest.raises(errors.IndexDamaged, match="is damaged"):
            action()


def test_a_newer_format_is_named_and_left_alone(index, source):
    manifest = index / "manifest.json"
    manifest.write_text(newer := json.dumps(json.loads(manifest.read_text()) | {"format": 999}))
    for action in (lambda: paths(index), lambda: idiomary.open(index).index(source)):
        with pytest.raises(errors.IndexTooNew, match="upgrade"):
            action()
    assert manifest.read_text() == newer


def test_a_missing_index_is_named_and_not_made(tmp_path):
    engine = idiomary.open(tmp_path / "absent")
    for action in (lambda: engine.search("len"), engine.status, engine.compact, lambda: engine.remove("a")):
        with pytest.raises(errors.NotFound, match="there is no index"):
            action()
    assert not (tmp_path / "absent").exists()


def test_a_folder_of_other_files_is_not_made_an_index(source):
    with pytest.raises(errors.InvalidRequest, match="holds other files"):
        idiomary.open(source).index(source)
    assert [path.name for path in source.iterdir()] == ["a.py"]


def test_a_copied_index_works(index, tmp_path):
    assert paths(shutil.copytree(index, tmp_path / "copy")) == ["a.py"]


@pytest.mark.parametrize("lose", [shutil.rmtree, lambda source: (source / "a.py").unlink()])
def test_a_missing_source_keeps_its_repository_and_stops_no_other(lose, index, source, write):
    lose(source)
    with pytest.raises(IndexingIncomplete, match="project") as raised:
        idiomary.open(index).index([source, write({"b.py": "len(b)\n"}, "second")])
    assert [change.status.name for change in raised.value.response.repositories] == ["second"]
    assert paths(index) == ["a.py", "b.py"]


def test_two_sources_never_share_a_name_silently(index, write):
    engine, other = idiomary.open(index), write({"b.py": "len(b)\n"}, "elsewhere/project")
    with pytest.raises(IndexingIncomplete, match="belongs to"):
        engine.index(other)
    assert paths(index) == ["a.py"]
    engine.index(other, replace=True)
    engine.index(SourceSpec(other, "renamed"))
    assert paths(index) == ["b.py", "b.py"]


def test_bad_files_are_reported_and_stop_nothing(index, source, write):
    write(
        {
            "binary.py": "\0\1\2",
            "broken.py": "len(a)\ndef f(:\n",
            "deep.py": "(" * 50_000 + "a" + ")" * 50_000,
            "empty.ipynb": "",
            "huge.py": "#" * (limits.MAX_FILE_BYTES + 1),
            "latin.py": "'\udce9'",
        }
    )
    engine = idiomary.open(index)
    for _ in range(2):  # the report outlasts a run in which nothing changed
        engine.index(source)
        problems = engine.status().repositories[0].problems
        assert [(each.path, each.partly_read, each.reason.split()[:2]) for each in problems] == [
            ("binary.py", False, ["holds", "null"]),
            ("broken.py", True, ["syntax", "error"]),
            ("deep.py", False, ["nested", "more"]),
            ("empty.ipynb", False, ["is", "not"]),
            ("huge.py", False, ["too", "large:"]),
            ("latin.py", False, ["cannot", "be"]),
        ]
    assert paths(index) == ["a.py", "broken.py"]


def test_removing_a_repository_removes_its_source(index):
    engine = idiomary.open(index)
    engine.remove("project")
    assert (engine.status().repositories, list(index.glob("segments/*"))) == ([], [])
    assert engine.search("len").total_uses == engine.uses("df.groupby").total == 0

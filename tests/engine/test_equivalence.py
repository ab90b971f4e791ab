"""An answer depends on the code in scope alone: not on the history of the index, or on the process."""

import random

import programs
import pytest

import idiomary
from idiomary.engine.indexing import updating
from idiomary.idioms.guided import matcher
from idiomary.idioms.patterns import matching
from idiomary.store import writer

QUERIES = [
    *("json.load", "os.path.join json.dump", ".read", "a.read", "join", "j.load"),
    *("json.lod", "getcw", "fetch", "fetc", "kit.fetch", "sqlite3.Connection.close"),
]
# These change how names resolve in other files.
EXTRAS = {
    "kit/__init__.py": "from kit.net import fetch\n",
    "kit/net.py": "import sqlite3\ndef fetch() -> sqlite3.Connection: pass\n",
    "client.py": "import kit\nkit.fetch().close()\n",
    "alias.py": "import json as j\nj.load(a)\n",
}


def answers(engine, **scope):
    return [
        (engine.search(query, method="exact", **scope), engine.uses(query, limit=1000, **scope))
        for query in QUERIES
    ]


@pytest.mark.parametrize(("seed", "segment_nodes"), [(0, 50), (1, 600), (2, writer.SEGMENT_NODES)])
def test_an_updated_index_answers_as_a_fresh_one(seed, segment_nodes, write, tmp_path, monkeypatch):
    rng = random.Random(seed)
    monkeypatch.setattr(writer, "SEGMENT_NODES", segment_nodes)
    roots = [write(programs.repository(rng) | EXTRAS, name) for name in ("one", "two", "three")]
    engine = idiomary.open(tmp_path / "updated")
    for root in rng.sample(roots, 3):
        engine.index(root)
    for turn in range(12):
        root = rng.choice(roots)
        rng.choice(sorted(root.rglob("*.py"))).unlink()
        write({f"m{rng.randrange(6)}.py": programs.module(rng)}, root.name)
        engine.index(root)
        if turn == 5:
            engine.compact()
        if turn == 8:
            engine.remove(roots.pop(0).name)
        if turn % 4 == 3:
            fresh = idiomary.open(tmp_path / f"fresh{turn}")
            fresh.index(roots)
            assert answers(engine) == answers(fresh)
            assert engine.search("json.load", method="exact").idioms


@pytest.mark.parametrize("chosen", [["one"], ["two"], ["one", "three"], ["two", "three"]], ids=" ".join)
def test_a_limited_query_answers_as_an_index_of_those_repositories(chosen, indexed):
    rng = random.Random(0)
    repositories = {name: programs.repository(rng) for name in ("one", "two", "three")}
    repositories["one"] |= {"client.py": EXTRAS["client.py"]}
    repositories["three"] |= EXTRAS
    whole, part = indexed(**repositories), indexed(**{name: repositories[name] for name in chosen})
    assert answers(whole, visible=chosen) == answers(part) != answers(whole)


def test_threads_change_nothing(indexed, monkeypatch):
    monkeypatch.setattr(writer, "SEGMENT_NODES", 50)
    monkeypatch.setattr(updating, "_BATCH_BYTES", 500)
    engine = indexed(programs.repository(random.Random(0)))
    assert engine.status().segments > 2

    def ask():
        return [engine.search(query) for query in QUERIES], engine.like("json.load(a)")

    alone = ask()
    monkeypatch.setattr(matching, "_THREADED_PAIRS", 0)
    monkeypatch.setattr(matcher, "_THREADED_SITES", 0)
    assert ask() == alone


def test_the_order_of_a_querys_names_does_not_matter(indexed):
    engine = indexed(programs.repository(random.Random(0)))
    assert engine.search("json.load os.getcwd").idioms == engine.search("os.getcwd json.load").idioms != []


def test_hash_seeds_change_nothing(write, command, tmp_path):
    root = write(programs.repository(random.Random(0)) | EXTRAS)
    outputs = [
        command(
            "search", "load", "join", "--json", "--in", root, "--index", tmp_path / seed,
            env={"PYTHONHASHSEED": seed},
        ).stdout
        for seed in ("1", "2")
    ]  # fmt: skip
    assert '"code"' in outputs[0]
    assert outputs[0] == outputs[1]


def test_updates_do_not_make_the_index_creep(write, tmp_path):
    rng = random.Random(0)
    files = {f"m{number}.py": programs.module(rng) for number in range(200)}
    root, engine = write(files), idiomary.open(tmp_path / "index")
    engine.index(root)

    def stored():
        return sum(len(segment.nodes) for segment in engine.corpus().segments)

    fresh = stored()
    for turn in range(60):
        write({path: f"{files[path]}# {turn}\n" for path in rng.sample(sorted(files), 5)})
        engine.index(root)
        assert stored() <= 1.12 * fresh
        assert engine.status().segments <= 8


def test_only_changed_files_are_parsed(write, tmp_path):
    root, engine = write(programs.repository(random.Random(0))), idiomary.open(tmp_path / "index")
    engine.index(root)
    write({"m0.py": "len(a)\n", "m1.py": (root / "m1.py").read_text("utf-8")})
    (root / "m2.py").unlink()
    (change,) = engine.index(root).repositories
    assert (change.parsed, change.removed, change.status.files) == (1, 1, 3)

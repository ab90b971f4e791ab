"""What an engine keeps, and lets go of, from one snapshot to the next."""

import gc
import shutil
import weakref

import pytest

import idiomary
from idiomary.store import corpus, index

CODE = '''
import json
def read(path):
    """Read the settings."""
    with open(path) as file:
        return json.load(file)
'''


@pytest.fixture
def project(write):
    return write({"settings.py": CODE})


@pytest.fixture
def engine(project, tmp_path):
    engine = idiomary.open(tmp_path / "index")
    engine.index(project)
    return engine


def query_everything(engine):
    for method in ("exact", "neural"):
        engine.search("json.load", method=method)
    engine.search("json.laod")
    engine.like("json.load(x)")
    engine.ask("read the settings")
    engine.complete("js")
    engine.profile("open")
    engine.mine()
    engine.status()


def test_an_old_snapshot_is_freed_without_the_garbage_collector(engine, project):
    query_everything(engine)  # compiling and importing make cycles of their own
    (project / "settings.py").write_text(CODE + "print(1)\n")
    engine.index(project)
    gc.disable()
    try:
        query_everything(engine)
        old = weakref.ref(engine.corpus().segments[0])
        (project / "settings.py").write_text(CODE + "print(2)\n")
        engine.index(project)
        query_everything(engine)
        assert old() is None
    finally:
        gc.enable()


def test_reading_unchanged_code_keeps_what_queries_learned_but_shows_the_new_origin(
    engine, project, tmp_path
):
    before = engine.corpus()
    query_everything(engine)
    engine.index(shutil.copytree(project, tmp_path / "moved" / "project"), replace=True)
    assert engine.corpus() is before
    assert engine.status().repositories[0].location == str(tmp_path / "moved" / "project")


def test_a_copied_index_is_checksummed_only_until_it_is_written_to(engine, project, tmp_path, monkeypatch):
    copy = shutil.copytree(tmp_path / "index", tmp_path / "copy")
    idiomary.open(copy).index(project)
    monkeypatch.setattr(index, "_checksum_as_of", lambda *_: pytest.fail("a segment was read whole"))
    assert idiomary.open(copy).uses("json.load").total == 1


def test_unknown_names_are_not_remembered_without_end(engine, monkeypatch):
    monkeypatch.setattr(corpus, "_MAX_REMEMBERED", 100)
    for number in range(200):
        assert engine.uses(f"no{number}.such.name").total == 0
    assert len(engine.corpus().modules._outlines) < 200
    assert engine.uses("json.load").total == 1


def test_a_full_resolver_is_freed_though_questions_used_it(engine, monkeypatch):
    before = engine.ask("load json")
    full = weakref.ref(engine.corpus().resolver)
    monkeypatch.setattr(corpus, "_MAX_REMEMBERED", 0)
    engine.uses("json.load")
    assert full() is None
    assert engine.ask("load json") == before

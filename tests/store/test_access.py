"""An index holds source code, so no one else can read it until its owner says so."""

import os
import stat
import subprocess
from contextlib import contextmanager

import pytest
from idiomary_indexer.journal import Journal

import idiomary
from idiomary.engine.embedded import Engine
from idiomary.store.opening import open_index
from tests.store.released import own_model


@contextmanager
def umask(mask):
    before = os.umask(mask)
    try:
        yield
    finally:
        os.umask(before)


def modes(*paths):
    return {stat.S_IMODE(path.stat().st_mode) for path in paths}


@pytest.mark.parametrize("exists", [False, True])
def test_a_new_index_is_private(exists, write, tmp_path):
    index = tmp_path / "index"
    with umask(0):
        if exists:
            index.mkdir()
        idiomary.open(index).index(write({"a.py": "len(a)\n"}))
    assert modes(index, *index.rglob("*")) == {0o700, 0o600}


@pytest.mark.parametrize(("granted", "expected"), [("g+rX", {0o750, 0o640}), ("a+rX", {0o755, 0o644})])
def test_access_that_was_granted_outlasts_updates(granted, expected, write, tmp_path):
    engine = idiomary.open(index := tmp_path / "index")
    engine.index(write({"a.py": "len(a)\n"}), embeddings=False)
    subprocess.run(["chmod", "-R", granted, index], check=True)
    with umask(0o077):
        engine.index(write({"a.py": "len(b)\n"}), embeddings=True)
    assert modes(index, *index.rglob("*")) == expected


def test_a_folder_made_for_a_group_stays_open_to_it(write, tmp_path):
    (index := tmp_path / "index").mkdir()
    index.chmod(0o2775)
    idiomary.open(index).index(write({"a.py": "len(a)\n"}))
    assert modes(index, *index.glob("segments"), *index.glob("models")) == {0o2770}
    assert modes(index / "manifest.json", *index.glob("*/*")) == {0o660}


def test_a_buckets_copies_are_private_in_an_open_cache(s3, write, tmp_path):
    location = s3.location()
    with umask(0):
        for name in ("writer", "reader"):
            (tmp_path / name).mkdir()
        Engine(open_index(location, cache=tmp_path / "writer")).index(write({"a.py": "len(a)\n"}))
        open_index(location, cache=tmp_path / "reader").snapshot()
    assert modes(*tmp_path.glob("writer/**/*"), *tmp_path.glob("reader/**/*")) == {0o700, 0o600}


def test_a_trained_model_and_the_indexers_state_are_private(tmp_path):
    with umask(0):
        own_model().save(tmp_path / "model")
        Journal(tmp_path / "state").write("added.json", b"{}")
    assert modes(*tmp_path.rglob("*")) == {0o700, 0o600}

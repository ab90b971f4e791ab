"""An index on a shared volume or in a bucket, as several machines see it."""

import itertools
import os
import pickle
import time
from pathlib import Path

import pytest
from servers import free_port

import idiomary
from idiomary import errors
from idiomary.engine.embedded import Engine
from idiomary.neural.model import Model
from idiomary.store.opening import open_index


@pytest.fixture(params=["volume", "bucket"])
def location(request, tmp_path):
    return request.getfixturevalue("s3").location() if request.param == "bucket" else tmp_path / "index"


in_a_bucket = pytest.mark.parametrize("location", ["bucket"], indirect=True)


@pytest.fixture
def machine(location, tmp_path):
    """The index as a new machine opens it."""
    caches = (tmp_path / f"cache{number}" for number in itertools.count())
    return lambda **options: open_index(location, **{"cache": next(caches), "shared": True, **options})


@pytest.fixture
def publish(write):
    """Replace the whole repository, and so its segment, whose name is returned."""

    def publish(directory, text, **options):
        Engine(directory).index(write({"a.py": text}), **{"embeddings": False, **options})
        (name,) = directory.snapshot().by_name
        return name

    return publish


def stored(directory):
    """The segments, without their links."""
    return {Path(key).stem for key in directory.storage.sizes("segments") if ".links" not in key}


def test_another_machine_answers_as_a_local_index_does(machine, write, tmp_path):
    source = write({f"m{n}.py": f"import json\nwith open(p{n}) as f:\n    json.load(f)\n" for n in range(3)})
    local, remote = idiomary.open(tmp_path / "local"), Engine(machine())
    local.index(source)
    Engine(machine()).index(source)
    assert remote.search("json.load").idioms
    for api in ("json.load", "json.lod"):
        assert remote.search(api) == local.search(api)
    assert remote.status().repositories[0].name == "project"


def test_a_reader_follows_the_writer_and_reopens_only_what_is_new(machine, publish, write):
    writer, reader = machine(), machine()
    publish(writer, "len(a)\n")
    first = reader.snapshot()
    assert reader.snapshot() is first
    Engine(writer).index(write({"b.py": "len(b)\n"}, "second"))
    assert Engine(reader).uses("len").total == 2
    assert reader.snapshot().segments[0] is first.segments[0]


def test_the_previous_snapshot_can_be_opened_by_name(machine, publish):
    old = publish(writer := machine(), "len(a)\n", embeddings=True)
    model = writer.snapshot().manifest.model
    assert publish(writer, "max(a)\n") != old
    assert machine().segment(old).words() == {"len"}
    assert Model.load(machine().model_path(model)).name == model


def test_unknown_and_malformed_names_are_refused(machine, publish):
    publish(directory := machine(), "len(a)\n")
    for by_name in (directory.segment, directory.model_path):
        with pytest.raises(errors.NotFound):
            by_name("0" * 32)
        with pytest.raises(errors.InvalidRequest):
            by_name("../manifest")


def test_a_retired_segment_goes_after_its_grace_period(machine, publish):
    writer = machine(grace=1)
    old, new = publish(writer, "len(a)\n"), publish(writer, "max(a)\n")
    assert stored(writer) == {old, new}
    time.sleep(1.1)
    Engine(writer).compact()
    assert (stored(writer), len(writer.storage.sizes("segments"))) == ({new}, 2)


def test_a_local_folder_deletes_at_once(publish, tmp_path):
    directory = open_index(tmp_path / "index")
    publish(directory, "len(a)\n")
    corpus = pickle.dumps(Engine(directory).corpus())
    assert {publish(directory, "max(a)\n")} == stored(directory)
    with pytest.raises(errors.Unavailable, match="changed"):
        pickle.loads(corpus)


def test_of_two_writers_only_one_succeeds(machine, publish, write):
    publish(machine(), "len(a)\n")
    outcomes = {}

    def attempt(name, progress=None):
        try:
            Engine(machine()).index(write({"a.py": f"len({name})\n"}, name), progress=progress)
            outcomes[name] = True
        except errors.IndexBusy:
            outcomes[name] = False

    attempt("first", lambda *_: "second" in outcomes or attempt("second"))
    (winner,) = (name for name, won in outcomes.items() if won)
    assert {use.repository for use in Engine(machine()).uses("len").uses} == {"project", winner}
    attempt("third")
    assert Engine(machine()).uses("len").total == 3


@in_a_bucket
def test_a_sweep_spares_what_another_writer_has_yet_to_publish(machine, publish):
    name = publish(directory := machine(), "len(a)\n")
    with directory.storage.draft() as draft:
        draft.write_bytes(b"on its way")
        directory.storage.install(draft, "segments/new.arrow")
    machine().sweep()
    assert stored(directory) == {name, "new"}


def test_a_corpus_travels_by_reference_and_keeps_its_snapshot_and_scope(machine, publish, write):
    publish(directory := machine(), "len(a)\n" * 5000)
    Engine(directory).index(write({"b.py": "max(b)\n"}, "hidden"))
    sent = pickle.dumps(Engine(directory).corpus(["project"]))
    Engine(directory).remove("project")
    assert len(sent) < 3000
    assert pickle.loads(sent) is pickle.loads(sent)
    assert pickle.loads(sent).words() == {"len"}
    assert pickle.loads(sent).word("len").counts.tolist() == [5000]


@in_a_bucket
def test_credentials_do_not_travel(machine, publish, s3):
    publish(directory := machine(), "len(a)\n")
    assert s3.environment["AWS_SECRET_ACCESS_KEY"].encode() not in pickle.dumps(Engine(directory).corpus())


@in_a_bucket
def test_the_cache_keeps_only_what_is_open_once_it_is_full(machine, publish, tmp_path):
    writer, reader = machine(), machine(cache=tmp_path / "small", cache_bytes=1)
    names = []
    for number in range(4):
        names.append(publish(writer, f"len(a{number})\n"))
        reader.snapshot()
    assert {path.stem for path in tmp_path.glob("small/segments/*")} & {*names} == set(names[-2:])
    assert reader.segment(names[0]).source(0) == b"len(a0)\n"


@in_a_bucket
def test_damaged_copies_are_fetched_again_and_a_damaged_original_is_named(machine, publish, tmp_path):
    name = publish(machine(cache=tmp_path / "kept"), "len(a)\n", embeddings=True)
    for path in tmp_path.glob("kept/*/*"):
        path.write_bytes(b"damaged")
    directory = machine(cache=tmp_path / "kept")
    assert Engine(directory).search("len").idioms
    with directory.storage.draft() as draft:
        draft.write_bytes(b"damaged")
        directory.storage.install(draft, f"segments/{name}.arrow")
    with pytest.raises(errors.IndexDamaged, match="fails its checksum"):
        machine().snapshot()


@in_a_bucket
def test_a_file_of_many_parts_arrives_whole(machine):
    storage, data = machine().storage, os.urandom(12 * 2**20)
    with storage.draft() as draft:
        draft.write_bytes(data)
        storage.install(draft, "segments/large.arrow")
    with machine().storage.local("segments/large.arrow") as path:
        assert path.read_bytes() == data


def test_a_missing_index_is_named(machine):
    with pytest.raises(errors.NotFound, match="there is no index"):
        machine().snapshot()


def test_what_is_wrong_with_a_bucket_is_named(s3, publish, monkeypatch, tmp_path):
    def fails(kind, message, location):
        with pytest.raises(kind, match=message):
            publish(open_index(location, cache=tmp_path / "cache"), "len(a)\n")

    fails(errors.Unavailable, "cannot reach", f"s3://indexes/a?endpoint=http://127.0.0.1:{free_port()}")
    fails(errors.StorageError, "does not exist", f"s3://absent/a?endpoint={s3.endpoint}")
    fails(errors.InvalidRequest, "has the form", f"{s3.location()}&secret=a")
    fails(errors.InvalidRequest, "in a folder or", s3.endpoint)
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "wrong")
    fails(errors.StorageError, "refuses these credentials", s3.location())
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    fails(errors.InvalidRequest, "needs credentials", s3.location())

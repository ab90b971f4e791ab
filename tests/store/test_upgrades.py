"""An index that an earlier release wrote opens whole, with its sources gone, and answers as a fresh one."""

import json
import pickle
import shutil
import signal
import subprocess
import sys
import tarfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

import idiomary
from idiomary import errors
from idiomary.engine.embedded import Engine
from idiomary.engine.indexing import upgrading
from idiomary.languages import LANGUAGES
from idiomary.neural import model
from idiomary.store import manifest
from idiomary.store.opening import open_index
from idiomary.store.storage.bucket import Bucket
from tests.install.conftest import UNPRIVILEGED
from tests.services.launching import Service
from tests.store import released

KILLED_READER = """
import itertools, os, signal, sys
import idiomary
waits = itertools.count(1)
os.fsync = lambda _: next(waits) == int(sys.argv[2]) and os.kill(os.getpid(), signal.SIGKILL)
idiomary.open(sys.argv[1]).status()
"""


@pytest.fixture(autouse=True)
def caches(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "caches"))
    return tmp_path / "caches"


@pytest.fixture
def version():
    return 1


@pytest.fixture
def old(version, tmp_path):
    with tarfile.open(released.archive_of(version)) as archive:
        archive.extractall(tmp_path, filter="tar")
    return tmp_path / "own-model"


@pytest.fixture
def plain(old):
    return old.with_name("no-embeddings")


@pytest.fixture(scope="module")
def fresh(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fresh")
    engine = idiomary.open(folder / "index")
    engine.index(released.write_sources(folder), embeddings=False)
    released.own_model().save(folder / "model")
    engine.embed(folder / "model")
    return engine


@pytest.fixture
def bucket(old, s3):
    storage = open_index(s3.location()).storage
    for path in [*old.glob("*/*"), old / "manifest.json"]:
        with storage.draft() as draft:
            shutil.copyfile(path, draft)
            storage.install(draft, path.relative_to(old).as_posix())
    return storage.location


def answers(engine):
    status = engine.status(verify=True)
    return [
        status.model,
        [replace(each, location="", indexed_at="") for each in status.repositories],
        [engine.uses(api) for api in ("json.load", "shop.reading.read_prices", "min", "max")],
        [engine.source(*path.split("/", 1)) for path in ("shop/latin.py", "lab/sales.ipynb")],
        engine.search("json.load"),
        engine.like("json.load(open(path))"),
        engine.ask("read the prices"),
    ]


def stored(index):
    return json.loads((index / "manifest.json").read_text())


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("version", range(1, manifest.FORMAT))
def test_a_released_index_answers_as_a_fresh_one(version, old, fresh):
    before, engine = stored(old), idiomary.open(old)
    assert (before["format"], len(before["segments"][0]["dead"])) == (version, 2)
    assert answers(engine) == answers(fresh)
    problems = {each.path: each for status in engine.status().repositories for each in status.problems}
    assert sorted(problems) == ["binary.py", "broken.py", "huge.py", "sales.ipynb"]
    assert problems["sales.ipynb"].reason == "cell 3 left out: its type is unknown; syntax error in cell 5"
    after = stored(old)
    assert (after["format"], after["repositories"].keys()) == (manifest.FORMAT, {"shop", "lab"})
    assert not (old / "catalog.sqlite").exists()
    assert after["model"] == released.own_model().name
    assert {path.stem for path in old.glob("segments/*")} == {
        after["segments"][0][key] for key in ("name", "links")
    }
    assert not [path for path in [old, *old.rglob("*")] if path.stat().st_mode & 0o077]


def test_each_file_records_its_language_and_analyser(plain):
    (segment,) = idiomary.open(plain).corpus().segments
    assert set(segment.texts.field("language").to_pylist()) == {"python"}
    assert set(segment.files["analyser"]) == {LANGUAGES["python"].version}


def test_an_index_without_embeddings_stays_so(plain):
    assert (idiomary.open(plain).status().model, list(plain.glob("models/*"))) == ("", [])


def test_a_lost_model_gives_way_to_the_shipped_one(old):
    shutil.rmtree(old / "models")
    assert idiomary.open(old).status().model == model.Model.load(model.SHIPPED).name


def test_the_next_update_reads_upgraded_files_from_their_source_once(plain, tmp_path):
    engine, sources = idiomary.open(plain), released.write_sources(tmp_path)
    for expected in ([8, 2], [0, 0]):
        assert [each.parsed for each in engine.index(sources, replace=True).repositories] == expected


@pytest.mark.parametrize("raised", ["format", "analyser", "policy"])
def test_any_later_version_upgrades_again_and_is_then_too_new(raised, old, fresh, monkeypatch):
    before, generation = idiomary.open(old).status().model, stored(old)["generation"]
    with monkeypatch.context() as later:
        if raised == "analyser":
            later.setattr(LANGUAGES["python"], "version", 99)
        elif raised == "policy":
            later.setattr(model, "POLICY", 99)
            later.setattr(upgrading, "POLICY", 99)
        else:
            earlier = replace(manifest.Manifest.decode((old / "manifest.json").read_bytes()), format=1)
            (old / "manifest.json").write_bytes(earlier.encode())
        name, *rest = answers(idiomary.open(old))
    assert (stored(old)["generation"], name != before) == (generation + 1, raised == "policy")
    assert rest == answers(fresh)[1:]
    if raised != "format":
        with pytest.raises(errors.IndexTooNew, match="upgrade Idiomary"):
            idiomary.open(old).status()


def test_a_new_language_needs_no_upgrade(plain, monkeypatch):
    idiomary.open(plain).status()
    before = contents(plain)
    monkeypatch.setitem(LANGUAGES, "later", replace(LANGUAGES["python"], name="later"))
    assert idiomary.open(plain).uses("json.load").total > 0
    assert contents(plain) == before


def test_an_old_segment_is_never_mapped_or_trusted(plain):
    with pytest.raises(errors.IndexOutdated):
        open_index(plain).snapshot()  # as a matcher does
    segment = next(plain.glob("segments/*"))
    segment.write_bytes(segment.read_bytes()[:-1])
    with pytest.raises(errors.IndexDamaged, match="fails its checksum"):
        idiomary.open(plain).status()
    assert stored(plain)["format"] == 1


@pytest.mark.parametrize("wait", [1, 2, 3])
def test_a_killed_upgrade_leaves_the_old_index_whole(wait, plain, fresh):
    before = contents(plain)
    killed = subprocess.run([sys.executable, "-c", KILLED_READER, plain, str(wait)], check=False)
    assert killed.returncode == -signal.SIGKILL
    assert before.items() <= contents(plain).items()
    assert idiomary.open(plain).uses("json.load") == fresh.uses("json.load")


def test_commands_that_open_it_at_once_upgrade_it_once_and_say_so(plain, command):
    generation = stored(plain)["generation"]
    with ThreadPoolExecutor(3) as pool:
        runs = list(pool.map(lambda _: command("status", "--json", "--index", plain), range(3)))
    assert [len(json.loads(run.stdout)["repositories"]) for run in runs] == [2, 2, 2]
    assert sum(f"upgrading the index at {plain}: 0 of 10 files" in run.stderr for run in runs) == 1
    assert stored(plain)["generation"] == generation + 1


def test_a_server_upgrades_and_logs_it(old, fresh):
    with Service(index=old) as server:
        assert server.logged("upgrading the index")["total"] == 10
        assert idiomary.connect(server.address).search("json.load") == fresh.search("json.load")


def test_a_reader_that_cannot_write_keeps_a_private_copy(old, caches, fresh, command):
    def read():
        done = command("like", "-", "--json", "--index", old, under=UNPRIVILEGED, input="json.load(f)")
        assert done.returncode == 0, done.stderr
        return done

    subprocess.run(["chmod", "-R", "a-w", old], check=True)
    before, first, second = contents(old), read(), read()
    assert ("private copy" in first.stderr, second.stderr, second.stdout) == (True, "", first.stdout)
    assert contents(old) == before
    assert (caches / "idiomary/upgraded").stat().st_mode & 0o077 == 0
    refused = command("remove", "lab", "--index", old, under=UNPRIVILEGED)
    assert (refused.returncode, "cannot write the index" in refused.stderr) == (2, True)

    subprocess.run(["chmod", "-R", "u+w", old], check=True)
    reader = idiomary.open(old)
    assert answers(reader) == answers(fresh)
    assert pickle.loads(pickle.dumps(reader.corpus())).words() == fresh.corpus().words()
    idiomary.open(old).remove("lab")
    assert [each.name for each in reader.status().repositories] == ["shop"]
    assert not list(caches.glob("idiomary/upgraded/*"))


def test_machines_that_open_a_bucket_at_once_publish_one_upgrade(bucket, old, fresh, tmp_path):
    engines = [Engine(open_index(bucket, cache=tmp_path / f"cache{number}")) for number in range(3)]
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(answers, engines)) == [answers(fresh)] * 3
    upgraded = open_index(bucket).snapshot().manifest
    assert upgraded.generation == stored(old)["generation"] + 1
    assert upgraded.retired.keys() == {each["name"] for each in stored(old)["segments"]}


def test_a_reader_that_cannot_write_to_a_bucket_keeps_a_private_copy(bucket, fresh, monkeypatch):
    attempts = []

    def refuse(*arguments):
        attempts.append(arguments)
        raise errors.StorageError("the bucket refuses these credentials")

    monkeypatch.setattr(Bucket, "install", refuse)
    for _ in range(2):
        assert answers(idiomary.open(bucket)) == answers(fresh)
    assert (len(attempts), open_index(bucket).manifest()[1].format) == (1, 1)


def test_a_file_past_a_limit_is_reported_and_kept_for_a_later_analyser(write, tmp_path, monkeypatch):
    source = write({"dense.py": "x = [" + "len(a), " * 20 + "]\n", "plain.py": "print(1)\n"})
    with monkeypatch.context() as strict:
        strict.setattr("idiomary.sast.grammar.MAX_SYNTAX_NODES", 50)
        (change,) = idiomary.open(tmp_path / "index").index(source, embeddings=False).repositories
    (problem,) = change.status.problems
    assert (problem.path, problem.reason[:9], change.status.calls) == ("dense.py", "too dense", 1)
    monkeypatch.setattr(LANGUAGES["python"], "version", 99)
    assert idiomary.open(tmp_path / "index").uses("len").total == 20
